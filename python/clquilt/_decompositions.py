"""Factorizations and solvers on Values of one floating type, whose shapes are checked.

Each returns new arrays. Only those that say so take batches.
"""

import re
from collections.abc import Callable
from math import prod
from typing import Any, TypeVar

import numpy as np

from . import (
    _assignment,
    _core,
    _dtypes,
    _elementwise,
    _memory,
    _product,
    _reductions,
    _values,
)
from ._calls import WORK_PER_ELEMENT, call
from ._core import Reducer, Strided
from ._dtypes import STORED_AS, DType, Shape
from ._values import Value, of_elements

_T = TypeVar("_T")

# How much longer than a factorization the spectral routines take, at most.
_SPECTRAL = 50


def _run(function: Callable[..., _T], factor: float, *arguments: Any) -> _T:
    """Call a routine whose work is `factor` times that of a product of its operands."""
    shapes = [each.shape for each in arguments if isinstance(each, Value)]
    work = sum(map(prod, shapes)) * (factor * min(shapes[0][-2:]) + WORK_PER_ELEMENT)
    native = [
        _memory.regular(each.stored()) if isinstance(each, Value) else each
        for each in arguments
    ]
    try:
        return call(function, work, True, *native)
    except np.linalg.LinAlgError as error:
        # The message starts with a name from the C++ API, such as potrf.
        raise np.linalg.LinAlgError(re.sub(r"^\w+: ", "", str(error))) from None


def zeros_like(model: Value, shape: Shape, dtype: DType | None = None) -> Value:
    """In column order, which suits the factorizations, and placed like the model."""
    dtype = dtype or model.dtype
    home = model.home()
    elements = _memory.allocate(
        home and home.ordered(True), STORED_AS[dtype], shape, True
    )
    return Value(shape, dtype, elements)


def filled_like(
    model: Value, shape: Shape, source: _elementwise.Operand, dtype: DType | None = None
) -> Value:
    result = zeros_like(model, shape, dtype)
    _assignment.assign(result, source)
    return result


def _identity(model: Value, rows: int, cols: int) -> Value:
    is_diagonal = _elementwise.equal(_elementwise.diagonal_offsets(rows, cols), 0)
    return filled_like(model, (rows, cols), is_diagonal)


def _triangle(a: Value, lower: bool) -> Value:
    """A copy of a, with zeros in the other triangle. One kernel serves both sides."""
    offsets = _elementwise.diagonal_offsets(*a.shape[-2:])
    outward = _elementwise.multiply(offsets, 1 if lower else -1)
    is_kept = _elementwise.less_equal(outward, 0)
    return filled_like(a, a.shape, _elementwise.where(is_kept, a, 0))


def adjoint(a: Value) -> Value:
    turned = a.transposed()
    return _elementwise.conjugate(turned) if a.dtype.kind == "c" else turned


def _for_values(a: Value, count: int) -> Value:
    return zeros_like(a, (count,), _dtypes.real_part(a.dtype))


def _solution_shape(a: Value, b: Value) -> Shape:
    return _elementwise.broadcast(a.shape[:-2], b.shape[:-2]) + b.shape[-2:]


def _by_columns(solver: Callable[[Value], Value], b: Value) -> Value:
    """Solve for a vector as for a matrix of one column."""
    if len(b.shape) > 1:
        return solver(b)
    return solver(b.select((..., None))).select((..., 0))


def solve(a: Value, b: Value) -> Value:
    """Also for batches."""

    def solver(b: Value) -> Value:
        shape = _solution_shape(a, b)
        return (
            zeros_like(b, shape)
            if 0 in shape
            else of_elements(_run(_core.solve, 2, a, b))
        )

    return _by_columns(solver, b)


def solve_triangular(a: Value, b: Value, lower: bool, unit_diagonal: bool) -> Value:
    """Also for batches."""

    def solver(b: Value) -> Value:
        x = filled_like(b if b.home() else a, _solution_shape(a, b), b)
        if 0 not in x.shape:
            _run(_core.trsm, 1, a, x, lower, unit_diagonal)
        return x

    return _by_columns(solver, b)


def inverse(a: Value) -> Value:
    """Also for batches."""
    return (
        zeros_like(a, a.shape)
        if 0 in a.shape
        else of_elements(_run(_core.inverse, 2, a))
    )


def cholesky(a: Value, upper: bool) -> Value:
    """Also for batches."""
    # The upper factor of a is the transpose of the lower factor of its transpose.
    factor = _triangle(a.transposed() if upper else a, lower=True)
    if 0 not in a.shape:
        _run(_core.potrf, 1, factor)
    return factor.transposed() if upper else factor


def qr(a: Value, q_cols: int | None) -> tuple[Value, ...]:
    """q and r, or with no `q_cols` r alone."""
    rows, cols = a.shape
    steps = min(rows, cols)
    r_rows = steps if q_cols is None else q_cols
    if steps == 0:
        r = zeros_like(a, (r_rows, cols))
        return (r,) if q_cols is None else (_identity(a, rows, q_cols), r)
    everything = slice(None)
    work = zeros_like(a, (rows, max(cols, r_rows)))
    factors, tau = work.select((everything, slice(cols))), zeros_like(a, (steps,))
    _assignment.assign(factors, a)
    _run(_core.geqrf, 4, factors, tau)
    r = _triangle(factors.select(slice(r_rows)), lower=False)
    if q_cols is None:
        return (r,)
    q = work.select((everything, slice(q_cols)))
    _run(_core.orgqr, 4, q, tau)
    return q, r


def _scalar(model: Value, number: complex, dtype: DType) -> Value:
    with np.errstate(over="ignore"):
        array = np.array(number if dtype.kind == "c" else number.real, dtype)
    return filled_like(model, (), _values.borrowed(array, dtype), dtype)


def det(a: Value) -> tuple[Value]:
    return (_scalar(a, 1 if 0 in a.shape else _run(_core.det, 1, a), a.dtype),)


def slogdet(a: Value) -> tuple[Value, Value]:
    sign, log_abs = (1, 0) if 0 in a.shape else _run(_core.slogdet, 1, a)
    return _scalar(a, sign, a.dtype), _scalar(a, log_abs, _dtypes.real_part(a.dtype))


def eigh(a: Value, lower: bool) -> tuple[Value, ...]:
    if 0 in a.shape:
        return _for_values(a, 0), zeros_like(a, a.shape)
    return tuple(map(of_elements, _run(_core.eigh, _SPECTRAL, a, lower)))


def eigvalsh(a: Value, lower: bool) -> tuple[Value]:
    if 0 in a.shape:
        return (_for_values(a, 0),)
    return (of_elements(_run(_core.eigvalsh, _SPECTRAL, a, lower)),)


def _singular_system(
    parts: tuple[Strided, Strided, Strided],
) -> tuple[Value, Value, Value]:
    u, s, v = map(of_elements, parts)
    return u, s, adjoint(v)


def svd(a: Value, full: bool) -> tuple[Value, Value, Value]:
    rows, cols = a.shape
    if rows and cols:
        factor = _SPECTRAL * (max(rows, cols) / min(rows, cols) if full else 1)
        return _singular_system(_run(_core.svd, factor, a, full))
    u = _identity(a, rows, rows if full else 0)
    return u, _for_values(a, 0), _identity(a, cols if full else 0, cols)


def svdvals(a: Value) -> tuple[Value]:
    if 0 in a.shape:
        return (_for_values(a, 0),)
    return (of_elements(_run(_core.svdvals, _SPECTRAL, a)),)


def truncated_svd(
    a: Value, rank: int, oversampling: int, iterations: int, seed: int
) -> tuple[Value, Value, Value]:
    if rank == 0:
        rows, cols = a.shape
        return zeros_like(a, (rows, 0)), _for_values(a, 0), zeros_like(a, (0, cols))
    options = rank, oversampling, iterations, seed
    return _singular_system(_run(_core.truncated_svd, _SPECTRAL, a, *options))


def pinv(a: Value, cutoff: float | None) -> tuple[Value]:
    if 0 in a.shape:
        return (zeros_like(a, a.shape[::-1]),)
    return (of_elements(_run(_core.pinv, _SPECTRAL, a, cutoff)),)


def least_squares(a: Value, b: Value, cutoff: float | None) -> tuple[Value, Value, int]:
    """The shortest solution, its squared residuals as NumPy gives them, and the rank."""
    rows, cols = a.shape
    sides = b if len(b.shape) == 2 else b.select((..., None))
    if 0 in a.shape:
        x, rank = zeros_like(b, (cols, sides.shape[1])), 0
    else:
        # With no right side there is still a rank.
        given = sides if sides.shape[1] else zeros_like(a, (rows, 1))
        solution, rank = _run(_core.minimum_norm, _SPECTRAL, a, given, cutoff)
        x = of_elements(solution).select((..., slice(sides.shape[1])))
    if rank == cols < rows:
        error = _elementwise.subtract(_product.Product(a, x).compute(), sides)
        squares = _elementwise.square(_elementwise.absolute(error))
        residuals = _reductions.reduce(Reducer.sum, squares, 0)
    else:
        residuals = _for_values(a, 0)
    return x if len(b.shape) == 2 else x.select((..., 0)), residuals, rank


def for_each_matrix(
    routine: Callable[..., tuple[Value, ...]], a: Value, *options: Any
) -> tuple[Value, ...]:
    """Give a routine for matrices a matrix, or each one of a batch in turn."""
    if len(a.shape) == 2:
        return routine(a, *options)
    count = a.shape[0]
    # An empty batch still needs the shapes of a matrix's results.
    parts = routine(a.select(0) if count else _identity(a, *a.shape[1:]), *options)
    results = tuple(zeros_like(a, (count, *part.shape), part.dtype) for part in parts)
    for index in range(count):
        if index:
            parts = routine(a.select(index), *options)
        for result, part in zip(results, parts, strict=True):
            _assignment.assign(result.select(index), part)
    return results
