"""The functions of clquilt.linalg: their argument checks, and the kind of their results."""

import operator
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.linalg import LinAlgError

from . import _decompositions, _dtypes, _norms, _product
from ._array import ArrayLike, input_of, wrap
from ._decompositions import for_each_matrix
from ._dtypes import FLOAT16, FLOAT64
from ._reductions import Axes
from ._values import Value


class EighResult(NamedTuple):
    eigenvalues: Any
    eigenvectors: Any


class QRResult(NamedTuple):
    Q: Any
    R: Any


class SlogdetResult(NamedTuple):
    sign: Any
    logabsdet: Any


class SVDResult(NamedTuple):
    U: Any
    S: Any
    Vh: Any


_Finish = Callable[[Value], Any]


def _to_host(value: Value) -> Any:
    array = value.download()
    return array if array.ndim else array[()]


def _to_array(value: Value) -> Any:
    value.stored()  # it may have read a borrowed array
    return wrap(value)


def _prepare(*arguments: ArrayLike) -> tuple[list[Value], _Finish]:
    """The arguments in their common type, and what makes a result of their kind."""
    inputs = [input_of(each) for each in arguments]
    types = [each.dtype if each.dtype.kind in "fc" else FLOAT64 for each in inputs]
    dtype = _dtypes.supported(np.result_type(*types))
    finish = _to_array if any(isinstance(each, Value) for each in inputs) else _to_host
    return [_product.converted(each, dtype) for each in inputs], finish


def _matrices(
    name: str, *arguments: ArrayLike, square: bool = False
) -> tuple[list[Value], _Finish]:
    """The same, where the first argument is a matrix or a batch."""
    values, finish = _prepare(*arguments)
    shape = values[0].shape
    if len(shape) < 2:
        raise LinAlgError(f"{name}: a has the shape {shape}, but must be a matrix")
    if square and shape[-1] != shape[-2]:
        raise LinAlgError(f"{name}: a has the shape {shape}, but must be square")
    if values[0].dtype == FLOAT16:
        raise TypeError(f"{name} does not take float16; use astype(np.float32)")
    return values, finish


def _check_right_sides(name: str, a: Value, b: Value) -> None:
    if b.shape[-2:][:1] != a.shape[-2:-1]:
        message = (
            f"{name}: a has the shape {a.shape}, so b needs {a.shape[-2]} rows, but its "
            f"shape is {b.shape}"
        )
        if b.shape == a.shape[:-1]:
            message += "; for a batch of vectors, pass b[..., None]"
        raise ValueError(message)


def _is_lower(uplo: str) -> bool:
    if uplo not in ("L", "U", "l", "u"):
        raise ValueError(f"UPLO must be 'L' or 'U', not {uplo!r}")
    return uplo.upper() == "L"


def solve(a: ArrayLike, b: ArrayLike) -> Any:
    """The x of a @ x = b, by LU. b is a vector if it has 1 dimension.

    Raises LinAlgError at a pivot of exactly 0. Rounding may hide that a is singular, and
    x is then huge.
    """
    (left, right), finish = _matrices("solve", a, b, square=True)
    _check_right_sides("solve", left, right)
    return finish(_decompositions.solve(left, right))


def solve_triangular(
    a: ArrayLike,
    b: ArrayLike,
    trans: Literal[0, 1, 2, "N", "T", "C"] = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
) -> Any:
    """The x of a @ x = b, where only one triangle of a is read.

    The arguments are those of scipy.linalg.solve_triangular: `trans` "T" or "C" solves
    with the transpose or the conjugate transpose. As in BLAS, a zero on the diagonal
    gives infinities or NaN.
    """
    if trans not in (0, 1, 2, "N", "T", "C"):
        raise ValueError(
            f"solve_triangular: trans must be 'N', 'T' or 'C', not {trans!r}"
        )
    (left, right), finish = _matrices("solve_triangular", a, b, square=True)
    _check_right_sides("solve_triangular", left, right)
    if trans not in (0, "N"):
        left = left.transposed() if trans in (1, "T") else _decompositions.adjoint(left)
        lower = not lower
    return finish(
        _decompositions.solve_triangular(left, right, bool(lower), bool(unit_diagonal))
    )


def inv(a: ArrayLike) -> Any:
    """The inverse, by LU. It raises LinAlgError where `solve` does."""
    (value,), finish = _matrices("inv", a, square=True)
    return finish(_decompositions.inverse(value))


def cholesky(a: ArrayLike, /, *, upper: bool = False) -> Any:
    """The lower L of a = L @ L.conj().T, or the upper U of a = U.conj().T @ U.

    It reads only that triangle of a. Raises LinAlgError unless a is positive definite.
    """
    (value,), finish = _matrices("cholesky", a, square=True)
    return finish(_decompositions.cholesky(value, upper))


def qr(a: ArrayLike, mode: Literal["reduced", "complete", "r"] = "reduced") -> Any:
    """(Q, R) with a = Q @ R, orthonormal columns in Q, and an upper triangular R.

    Q has min(rows, columns) columns, or with "complete" is square. "r" gives R alone.
    """
    if mode not in ("reduced", "complete", "r"):
        raise ValueError(f"qr: mode must be 'reduced', 'complete' or 'r', not {mode!r}")
    (value,), finish = _matrices("qr", a)
    rows, cols = value.shape[-2:]
    q_cols = {"reduced": min(rows, cols), "complete": rows, "r": None}[mode]
    parts = map(finish, for_each_matrix(_decompositions.qr, value, q_cols))
    return next(parts) if mode == "r" else QRResult(*parts)


def lstsq(
    a: ArrayLike, b: ArrayLike, rcond: float | None = None
) -> tuple[Any, Any, int, Any]:
    """(x, residuals, rank, s), where x is the shortest that makes a @ x - b shortest.

    s holds the singular values of a. Those up to `rcond` times the largest count as 0;
    the default is max(rows, columns) times the type's epsilon. `residuals` holds the
    squared length of each column of a @ x - b, and is empty unless a is tall and has
    full rank.
    """
    (left, right), finish = _matrices("lstsq", a, b)
    if (
        len(left.shape) != 2
        or right.shape[:1] != left.shape[:1]
        or len(right.shape) > 2
    ):
        raise LinAlgError(
            "lstsq needs a matrix a, and a vector or a matrix b of as many rows, but the "
            f"shapes are {left.shape} and {right.shape}"
        )
    if rcond is not None:
        rcond = float(np.finfo(left.dtype).eps if rcond < 0 else rcond)
    x, residuals, rank = _decompositions.least_squares(left, right, rcond)
    return finish(x), finish(residuals), rank, finish(*_decompositions.svdvals(left))


def eigh(a: ArrayLike, UPLO: Literal["L", "U"] = "L") -> EighResult:
    """(eigenvalues, eigenvectors) of the Hermitian matrix in that triangle of a.

    The values ascend, and the vectors are orthonormal columns.
    """
    (value,), finish = _matrices("eigh", a, square=True)
    parts = for_each_matrix(_decompositions.eigh, value, _is_lower(UPLO))
    return EighResult(*map(finish, parts))


def eigvalsh(a: ArrayLike, UPLO: Literal["L", "U"] = "L") -> Any:
    """The eigenvalues of the Hermitian matrix in that triangle of a, ascending."""
    (value,), finish = _matrices("eigvalsh", a, square=True)
    return finish(*for_each_matrix(_decompositions.eigvalsh, value, _is_lower(UPLO)))


def svd(a: ArrayLike, full_matrices: bool = True, compute_uv: bool = True) -> Any:
    """(U, S, Vh) with a = U @ diag(S) @ Vh, and S descending.

    U and Vh are square, or with `full_matrices=False` have a column and a row for each
    singular value. With `compute_uv=False` it returns S alone.
    """
    if not compute_uv:
        return svdvals(a)
    (value,), finish = _matrices("svd", a)
    parts = for_each_matrix(_decompositions.svd, value, bool(full_matrices))
    return SVDResult(*map(finish, parts))


def svdvals(x: ArrayLike, /) -> Any:
    """The singular values, descending."""
    (value,), finish = _matrices("svdvals", x)
    return finish(*for_each_matrix(_decompositions.svdvals, value))


def truncated_svd(
    a: ArrayLike,
    rank: int,
    *,
    oversampling: int = 10,
    iterations: int = 2,
    seed: int = 0,
) -> SVDResult:
    """An estimate of (U, S, Vh) for the `rank` largest singular values.

    It multiplies a by `rank + oversampling` random vectors, which `seed` chooses, so a
    may be larger than the devices. More `iterations` help if the values fall slowly.
    """
    (value,), finish = _matrices("truncated_svd", a)
    options = [operator.index(each) for each in (rank, oversampling, iterations, seed)]
    if not 0 <= rank <= min(value.shape[-2:]):
        raise ValueError(
            f"truncated_svd: rank is {rank}, but for the shape {value.shape} it must be "
            f"from 0 to {min(value.shape[-2:])}"
        )
    if not 0 <= seed < 2**64:
        raise ValueError(
            f"truncated_svd: seed is {seed}, but must be from 0 to 2**64 - 1"
        )
    parts = for_each_matrix(_decompositions.truncated_svd, value, *options)
    return SVDResult(*map(finish, parts))


def pinv(a: ArrayLike, rcond: float | None = None) -> Any:
    """The pseudo-inverse.

    Singular values up to `rcond` times the largest count as 0. The default is
    max(rows, columns) times the type's epsilon, where NumPy's is 1e-15.
    """
    (value,), finish = _matrices("pinv", a)
    cutoff = None if rcond is None else float(rcond)
    return finish(*for_each_matrix(_decompositions.pinv, value, cutoff))


def det(a: ArrayLike) -> Any:
    """The determinant."""
    (value,), finish = _matrices("det", a, square=True)
    return finish(*for_each_matrix(_decompositions.det, value))


def slogdet(a: ArrayLike) -> SlogdetResult:
    """(sign, logabsdet), where the determinant is sign * exp(logabsdet).

    A pivot of exactly 0 in LU gives (0, -inf).
    """
    (value,), finish = _matrices("slogdet", a, square=True)
    return SlogdetResult(*map(finish, for_each_matrix(_decompositions.slogdet, value)))


def norm(
    x: ArrayLike, ord: _norms.Order = None, axis: Axes = None, keepdims: bool = False
) -> Any:
    """A norm of vectors along one axis, or of matrices along two.

    `ord` is as in numpy.linalg.norm. By default it is the square root of the sum of all
    squared magnitudes.
    """
    (value,), finish = _prepare(x)
    return finish(_norms.norm(value, ord, axis, keepdims))
