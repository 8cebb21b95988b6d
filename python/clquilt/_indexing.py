"""NumPy's basic indexing: integers, slices, None and the ellipsis."""

import operator
from typing import Any

import numpy as np

from ._core import Strided
from ._memory import check_dimensions


def _integer(item: Any) -> int:
    is_condition = isinstance(item, bool) or getattr(item, "dtype", None) == np.bool_
    if not is_condition:
        try:
            return operator.index(item)
        except TypeError:
            pass
    raise IndexError(
        "a clquilt.Array takes only integers, slices, None and ... as indices, not "
        f"{type(item).__name__}; use clquilt.where for a mask, or index np.asarray(x)"
    )


def select(array: Strided, key: Any) -> Strided:
    """The view array[key]."""
    items = list(key) if isinstance(key, tuple) else [key]
    ellipses = [place for place, item in enumerate(items) if item is ...]
    if len(ellipses) > 1:
        raise IndexError("an index may hold only one ...")
    ndim = len(array.shape)
    indexed = sum(item is not None and item is not ... for item in items)
    if indexed > ndim:
        raise IndexError(
            f"there are {indexed} indices for an array of {ndim} dimensions"
        )
    place = ellipses[0] if ellipses else len(items)
    items[place : place + 1] = [slice(None)] * (ndim - indexed)

    offset = array.offset
    shape: list[int] = []
    strides: list[int] = []
    axes = enumerate(zip(array.shape, array.strides, strict=True))
    for item in items:
        if item is None:
            shape.append(1)
            strides.append(0)
            continue
        axis, (extent, stride) = next(axes)
        if isinstance(item, slice):
            chosen = range(extent)[item]
            offset += chosen.start * stride
            shape.append(len(chosen))
            strides.append(chosen.step * stride if len(chosen) > 1 else 0)
        else:
            index = _integer(item)
            if not -extent <= index < extent:
                raise IndexError(
                    f"index {index} is out of range for axis {axis}, of size {extent}"
                )
            offset += index % extent * stride
    check_dimensions(len(shape))
    return array.view(offset, shape, strides)
