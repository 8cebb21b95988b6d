"""Makes, borrows and copies elements, whatever their strides."""

from itertools import permutations
from math import prod

import numpy as np

from . import _core
from ._calls import WORK_PER_ELEMENT, call
from ._core import ElementType, Home, Strided
from ._dtypes import DTYPE_OF, HostArray, Shape
from ._streams import current


def check_dimensions(ndim: int) -> None:
    if ndim > 3:
        raise ValueError(
            f"clquilt takes at most 3 dimensions, not {ndim}; reshape the leading "
            "axes into one with NumPy first"
        )


def allocate(
    home: Home | None, element: ElementType, shape: Shape, column_major: bool = False
) -> Strided:
    """Zeros. With no home they go to the first device, or if too large to the host."""
    if home is not None:
        return call(_core.allocate, 0, False, home, element, shape)
    stream = current()
    if 2 * prod(shape) * DTYPE_OF[element].itemsize <= stream.options.devices[0].memory:
        try:
            return allocate(stream.home.ordered(column_major), element, shape)
        except MemoryError:
            pass
    return allocate(_core.context().pinned().ordered(column_major), element, shape)


def borrow_in_place(element: ElementType, array: HostArray) -> Strided | None:
    if array.dtype != DTYPE_OF[element] or not array.flags.aligned:
        return None
    return _core.borrow(element, array)


def borrow(element: ElementType, array: HostArray) -> Strided:
    """The host array itself if the library can read it, and else a copy on the host."""
    borrowed = borrow_in_place(element, array)
    if borrowed is None:
        order = "F" if array.ndim == 2 and array.flags.f_contiguous else "C"
        packed = np.array(array, DTYPE_OF[element], order=order)  # type: ignore[call-overload]
        borrowed = _core.borrow(element, packed)
        assert borrowed is not None
    return borrowed


def permuted(array: Strided, axes: Shape) -> Strided:
    shape, strides = array.shape, array.strides
    return array.view(
        array.offset, [shape[i] for i in axes], [strides[i] for i in axes]
    )


def _joined(array: Strided) -> Strided | None:
    """A batch as one tall matrix, if its members follow each other without gaps."""
    (count, rows, cols), (step, down, across) = array.shape, array.strides
    if rows == 1:
        down = step
    elif count > 1 and (step != rows * down or abs(down) < array.column_stride):
        return None
    return array.view(array.offset, (count * rows, cols), (down, across))


def _regular_pairs(source: Strided, target: Strided) -> list[tuple[Strided, Strided]]:
    """Cuts two arrays of one shape alike, into few views that the library has."""
    shape = source.shape
    if len(shape) < 3 and source.is_regular and target.is_regular:
        return [(source, target)]
    missing = 3 - len(shape)
    shape = (1,) * missing + shape
    pair = [
        x.view(x.offset, shape, (0,) * missing + x.strides) for x in (source, target)
    ]
    turned = [[permuted(x, axes) for x in pair] for axes in permutations(range(3))]
    # One matrix is a plain transfer, where a batch needs a kernel.
    for first, second in [[_joined(x) for x in each] for each in turned[:2]] + turned:
        if first and second and first.is_regular and second.is_regular:
            return [(first, second)]

    axis = min((i for i in range(3) if shape[i] > 1), key=lambda i: shape[i])
    slab = shape[:axis] + (1,) + shape[axis + 1 :]
    return [
        regular
        for index in range(shape[axis])
        for regular in _regular_pairs(
            *(x.view(x.offset + index * x.strides[axis], slab, x.strides) for x in pair)
        )
    ]


def copy_on(stream: _core.Stream, source: Strided, target: Strided) -> None:
    """Copy between arrays of one type and shape, which share no element."""
    if source.size:
        for pair in _regular_pairs(source, target):
            _core.copy(stream, *pair)


def copy(source: Strided, target: Strided) -> Strided:
    """The same, for a new target."""
    waits = source.is_borrowed or target.is_borrowed
    call(copy_on, WORK_PER_ELEMENT * source.size, waits, source, target)
    return target


def regular(array: Strided) -> Strided:
    """The array itself if the library has a view of it, and else a packed copy."""
    if array.is_regular:
        return array
    return copy(array, allocate(array.home, array.type, array.shape))


def download(array: Strided) -> HostArray:
    shape, dtype = array.shape, DTYPE_OF[array.type]
    if array.is_column_major:
        result = np.empty((*shape[:-2], shape[-1], shape[-2]), dtype).swapaxes(-1, -2)
    else:
        result = np.empty(shape, dtype)
    copy(regular(array), borrow(array.type, result))
    return result
