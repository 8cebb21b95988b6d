"""The norms of numpy.linalg.norm, on Values of a floating type."""

from math import inf, prod
from typing import Literal, TypeAlias

from . import _core, _decompositions, _dtypes, _elementwise, _memory, _reductions
from ._calls import WORK_PER_ELEMENT, call
from ._core import Reducer
from ._dtypes import Shape
from ._reductions import Axes, reduce
from ._values import Value

Order: TypeAlias = float | Literal["fro", "nuc"] | None


def _euclidean(x: Value, axes: Shape) -> Value:
    if (
        x.elements is None
        or not len(axes) == len(x.shape) < 3
        or x.dtype.itemsize == 2
        or 0 in x.shape
    ):
        squares = _elementwise.square(_elementwise.absolute(x))
        return _elementwise.sqrt(reduce(Reducer.sum, squares, axes))
    result = _decompositions.zeros_like(x, (), _dtypes.real_part(x.dtype))
    elements = _memory.regular(x.elements)
    work = WORK_PER_ELEMENT * prod(x.shape)
    call(_core.euclidean_norm, work, elements.is_borrowed, elements, result.stored())
    return result


def _largest(x: Value, axis: int) -> Value:
    """The norm of no elements is 0."""
    return reduce(Reducer.max if x.shape[axis] else Reducer.sum, x, axis)


def _of_vectors(x: Value, order: Order, axis: int) -> Value:
    if isinstance(order, str):
        raise ValueError(f"norm: ord={order!r} is no norm of vectors")
    if order is None or order == 2:
        return _euclidean(x, (axis,))
    sizes = _elementwise.absolute(x)
    if order == inf:
        return _largest(sizes, axis)
    if order == -inf:
        return reduce(Reducer.min, sizes, axis)
    if order == 0:
        ones = _elementwise.astype(_elementwise.astype(x, _dtypes.BOOL), sizes.dtype)
        return reduce(Reducer.sum, ones, axis)
    if order == 1:
        return reduce(Reducer.sum, sizes, axis)
    total = reduce(Reducer.sum, _elementwise.power(sizes, float(order)), axis)
    return _elementwise.power(total, 1 / float(order))


def _of_matrices(x: Value, order: Order, axes: Shape) -> Value:
    if order in (None, "fro"):
        return _euclidean(x, axes)
    if order in (2, -2, "nuc"):
        if x.dtype.itemsize == 2:
            raise TypeError(f"norm: ord={order!r} does not take float16; use astype")
        others = tuple(axis for axis in range(len(x.shape)) if axis not in axes)
        batch = x.permuted(others + axes)
        (values,) = _decompositions.for_each_matrix(_decompositions.svdvals, batch)
        return _of_vectors(values, {2: inf, -2: -inf, "nuc": 1}[order], -1)
    if order not in (1, -1, inf, -inf):
        raise ValueError(f"norm: ord={order!r} is no norm of matrices")
    summed, kept = axes if order in (1, -1) else axes[::-1]
    sums = _of_vectors(x, 1, summed)
    return _of_vectors(sums, inf if order in (1, inf) else -inf, kept - (kept > summed))


def norm(x: Value, order: Order, axis: Axes, keepdims: bool) -> Value:
    ndim = len(x.shape)
    axes = _reductions.normalized(axis, ndim)
    if axis is None and order is None:
        result = _euclidean(x, axes)
    elif len(axes) == 1:
        result = _of_vectors(x, order, axes[0])
    elif len(axes) == 2:
        result = _of_matrices(x, order, axes)
    else:
        raise ValueError(f"norm: a norm has 1 or 2 axes, not {len(axes)}; pass axis")
    return _reductions.with_axes_kept(result, axes, ndim) if keepdims else result
