"""The public matrix product, and its plan."""

from dataclasses import dataclass, field
from typing import Any, TypeVar, overload

import numpy as np
import numpy.typing as npt

from . import _devices, _product
from ._array import Array, ArrayLike, input_of, wrap
from ._devices import Device
from ._dtypes import HostArray
from ._values import Value

_Out = TypeVar("_Out", Array, HostArray)


@overload
def matmul(a: ArrayLike, b: ArrayLike, /, out: _Out) -> _Out: ...
@overload
def matmul(a: Array, b: ArrayLike, /, out: None = None) -> Array: ...  # type: ignore[overload-overlap]
@overload
def matmul(a: ArrayLike, b: Array, /, out: None = None) -> Array: ...  # type: ignore[overload-overlap]
@overload
def matmul(a: npt.ArrayLike, b: npt.ArrayLike, /, out: None = None) -> HostArray: ...
def matmul(a: ArrayLike, b: ArrayLike, /, out: Any = None) -> Any:
    """The matrix product, with the rules of numpy.matmul.

    If an operand is an Array, so is the result. Otherwise the result is a NumPy array,
    and the operands pass through the devices a tile at a time, so they may be larger
    than any device. Arrays in C or Fortran order and memory maps are not copied first.
    `out` takes the result, and may be a memory map too.

    Integers are multiplied in float64. That raises OverflowError if the largest
    elements could give a sum above 2**53.
    """
    left, right = input_of(a), input_of(b)
    if out is None:
        if isinstance(left, Value) or isinstance(right, Value):
            return wrap(_product.on_devices(left, right))
        result = _product.on_host(left, right, None)
        return result if result.ndim else result[()]
    if not isinstance(out, Array | np.ndarray):
        raise TypeError(f"matmul: out must be an array, not {type(out).__name__}")
    target = input_of(out)
    if isinstance(target, Value):
        _product.into_value(left, right, target)
    else:
        _product.on_host(left, right, target)
    return out


@dataclass(frozen=True)
class Plan:
    """How a product would run. Printing it gives the tiles, bytes and routes."""

    devices: tuple[Device, ...]
    estimated_seconds: float
    _text: str = field(repr=False)

    def __str__(self) -> str:
        return self._text.rstrip("\n")


def plan_matmul(a: ArrayLike, b: ArrayLike, /) -> Plan:
    """The plan for the product of two matrices on the current stream."""
    indices, seconds, text = _product.plan(input_of(a), input_of(b))
    return Plan(tuple(_devices.devices()[index] for index in indices), seconds, text)
