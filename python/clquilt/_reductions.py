"""Sums and extremes of Values, along any axes."""

import operator
import warnings
from math import prod
from typing import TypeAlias

import numpy as np

from . import _core, _elementwise, _memory, _values
from ._calls import WORK_PER_ELEMENT, call
from ._core import Reducer
from ._dtypes import BOOL, FLOAT16, FLOAT32, FLOAT64, INT64, STORED_AS, DType, Shape
from ._values import Value

Axes: TypeAlias = int | tuple[int, ...] | None


def normalized(axis: Axes, ndim: int) -> Shape:
    """The axes, counted from 0."""
    if axis is None:
        return tuple(range(ndim))
    axes = tuple(map(operator.index, axis if isinstance(axis, tuple) else (axis,)))
    for each in axes:
        if not -ndim <= each < ndim:
            raise np.exceptions.AxisError(each, ndim)
    axes = tuple(each % ndim for each in axes)
    if len(set(axes)) < len(axes):
        raise ValueError(f"axis={axis} names an axis twice")
    return axes


def with_axes_kept(result: Value, axes: Shape, ndim: int) -> Value:
    return result.select(tuple(None if i in axes else slice(None) for i in range(ndim)))


def _reduce_once(reducer: Reducer, x: Value, axis: int | None, dtype: DType) -> Value:
    """`axis` counts from the end."""
    if axis == -3:
        return _reduce_once(reducer, x.permuted((1, 0, 2)), -2, dtype)
    shape = () if axis is None else x.shape[:axis] + x.shape[axis:][1:]
    term, inputs, _ = x.as_formula()
    home = _values.home_like(inputs)
    result = _memory.allocate(home and home.ordered(False), STORED_AS[dtype], shape)
    work = WORK_PER_ELEMENT * prod(x.shape)
    call(_core.reduce, work, _values.reads_host(inputs), reducer, axis, term, result)
    return Value(shape, dtype, result)


def _of_nothing(reducer: Reducer, x: Value, axes: Shape, dtype: DType) -> Value:
    shape = tuple(extent for i, extent in enumerate(x.shape) if i not in axes)
    result = Value(shape, dtype, _values.allocate_like(x.as_formula()[1], dtype, shape))
    if reducer is Reducer.sum or all(x.shape[axis] for axis in axes):
        return result
    if reducer is not Reducer.mean:
        raise ValueError(f"there is no {reducer.name} of no elements")
    warnings.warn("the mean of no elements is NaN", RuntimeWarning, stacklevel=2)
    return _elementwise.multiply(result, float("nan"))


def reduce(
    reducer: Reducer, x: Value, axis: Axes = None, keepdims: bool = False
) -> Value:
    ndim = len(x.shape)
    axes = normalized(axis, ndim)
    gives_index = reducer in (Reducer.argmin, Reducer.argmax)
    is_extreme = reducer in (Reducer.min, Reducer.max)
    if gives_index and isinstance(axis, tuple):
        raise TypeError(f"{reducer.name} takes one axis or None, not {axis}")
    if x.dtype.kind == "c" and (gives_index or is_extreme):
        raise TypeError(
            f"{reducer.name} does not take the type {x.dtype}; take abs, real or imag first"
        )
    if x.dtype == BOOL and is_extreme:
        extreme = reduce(reducer, _elementwise.astype(x, INT64), axis, keepdims)
        return _elementwise.astype(extreme, BOOL)
    if reducer is Reducer.mean and x.dtype.kind in "bi":
        x = _elementwise.astype(x, FLOAT64)
    elif x.dtype == BOOL:
        x = _elementwise.astype(x, INT64)

    dtype = INT64 if gives_index else x.dtype
    if 0 in x.shape:
        result = _of_nothing(reducer, x, axes, dtype)
    elif len(axes) == ndim:
        result = _reduce_once(reducer, x, None, dtype)
    elif len(axes) == 2:
        # Partial results in float16 would lose digits, or overflow.
        wide = FLOAT32 if dtype == FLOAT16 else dtype
        first, last = sorted(axes)
        partial = _reduce_once(reducer, x, last - ndim, wide)
        result = _reduce_once(reducer, partial, first - 2, dtype)
    elif axes:
        result = _reduce_once(reducer, x, axes[0] - ndim, dtype)
    else:
        result = _elementwise.astype(x, dtype)
    return with_axes_kept(result, axes, ndim) if keepdims else result


def count_nonzero(x: Value, axis: Axes, keepdims: bool = False) -> Value:
    return reduce(Reducer.sum, _elementwise.astype(x, BOOL), axis, keepdims)
