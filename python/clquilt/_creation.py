"""The functions that make an Array."""

import operator
from collections.abc import Iterable, Sequence

import numpy.typing as npt

from . import _dtypes, _elementwise, _memory, _placements, _values
from ._array import Array, ArrayLike, input_of, wrap
from ._core import Home
from ._dtypes import STORED_AS, Shape
from ._placements import Placement
from ._streams import current
from ._values import Value


def _home(placement: Placement | None, column_major: bool = False) -> Home:
    if placement is None:
        return current().home.ordered(column_major)
    return _placements.home_of(placement, column_major)


def _checked_shape(shape: int | Sequence[int]) -> Shape:
    extents = tuple(
        map(operator.index, shape if isinstance(shape, Iterable) else [shape])
    )
    _memory.check_dimensions(len(extents))
    if not all(0 <= extent < 2**63 for extent in extents):
        raise ValueError(f"the shape {extents} has a negative or an oversized extent")
    return extents


def asarray(
    a: ArrayLike,
    dtype: npt.DTypeLike | None = None,
    *,
    placement: Placement | None = None,
) -> Array:
    """Copy a NumPy array, a list or a number to the devices.

    It goes to `placement`, or else to the first device of the current stream. Narrower
    integers become int64. An Array is returned as it is, unless it needs another type
    or placement.
    """
    source = input_of(a)
    target = (
        _dtypes.widened(source.dtype) if dtype is None else _dtypes.supported(dtype)
    )
    if isinstance(a, Array):
        a = a.astype(target, copy=False)
        if placement is None or placement == a.placement:
            return a
        source = input_of(a)
    value = source if isinstance(source, Value) else _values.borrowed(source, target)
    return wrap(_values.copied(value, _home(placement, value.stored().is_column_major)))


def zeros(
    shape: int | Sequence[int],
    dtype: npt.DTypeLike = float,
    *,
    placement: Placement | None = None,
) -> Array:
    """An array of zeros."""
    extents, target = _checked_shape(shape), _dtypes.supported(dtype)
    elements = _memory.allocate(_home(placement), STORED_AS[target], extents)
    return wrap(Value(extents, target, elements))


def ones(
    shape: int | Sequence[int],
    dtype: npt.DTypeLike = float,
    *,
    placement: Placement | None = None,
) -> Array:
    """An array of ones."""
    result = zeros(shape, dtype, placement=placement)
    result[...] = 1
    return result


def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: npt.DTypeLike = float,
    *,
    placement: Placement | None = None,
) -> Array:
    """An N x M matrix with ones on diagonal k, which counts from the main one upward.

    With no placement, it takes no memory in a sum such as `a + 0.1 * eye(n)`.
    """
    rows, cols = _checked_shape((N, N if M is None else M))
    # This keeps the current stream's device for a result that is computed later.
    empty = zeros(0)._value.stored()
    offsets = _elementwise.diagonal_offsets(rows, cols, inputs=(empty,))
    is_one = _elementwise.equal(offsets, operator.index(k))
    value = _elementwise.astype(is_one, _dtypes.supported(dtype))
    return wrap(value if placement is None else _values.copied(value, _home(placement)))
