"""The element types, and NumPy 2's rules for promoting them."""

from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from ._core import ElementType

DType: TypeAlias = np.dtype[Any]
HostArray: TypeAlias = npt.NDArray[Any]
Shape: TypeAlias = tuple[int, ...]

BOOL: DType = np.dtype(np.bool_)
INT64: DType = np.dtype(np.int64)
FLOAT16: DType = np.dtype(np.float16)
FLOAT32: DType = np.dtype(np.float32)
FLOAT64: DType = np.dtype(np.float64)
COMPLEX64: DType = np.dtype(np.complex64)
COMPLEX128: DType = np.dtype(np.complex128)

DTYPE_OF: dict[ElementType, DType] = {each: np.dtype(each.name) for each in ElementType}
# The library cannot store a condition, so a bool is kept as a float 0 or 1.
STORED_AS: dict[DType, ElementType] = {
    **{dtype: element for element, dtype in DTYPE_OF.items()},
    BOOL: ElementType.float32,
}

_RANK = {"b": 0, "u": 1, "i": 1, "f": 2, "c": 3}


def supported(dtype: npt.DTypeLike) -> DType:
    """That type, if an Array can have it."""
    result: DType = np.dtype(dtype).newbyteorder("=")
    if result not in STORED_AS:
        raise TypeError(
            f"clquilt has no type {result}; use bool, int64, float16, float32, "
            "float64, complex64 or complex128"
        )
    return np.dtype(result.name)


def widened(dtype: DType) -> DType:
    """The type that holds such values in an Array."""
    if dtype in STORED_AS:
        return dtype
    fits = dtype.kind in "iu" and np.can_cast(dtype, INT64)
    return INT64 if fits else supported(dtype)


def with_number(dtype: DType, number: DType) -> DType:
    """The common type with a Python number, whose own precision does not count."""
    if _RANK[number.kind] <= _RANK[dtype.kind]:
        return dtype
    return np.promote_types(dtype, COMPLEX64 if dtype.kind == "f" else number)


def floating(dtype: DType) -> DType:
    """The type of a function such as sqrt."""
    return dtype if dtype.kind in "fc" else np.promote_types(dtype, FLOAT16)


def real_part(dtype: DType) -> DType:
    if dtype.kind != "c":
        return dtype
    return FLOAT32 if dtype == COMPLEX64 else FLOAT64
