"""The class Array."""

from collections.abc import Callable, Iterator
from math import prod
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, TypeAlias

import numpy as np
import numpy.typing as npt

from . import (
    _assignment,
    _dtypes,
    _elementwise,
    _placements,
    _printing,
    _product,
    _reductions,
    _values,
)
from ._core import Reducer
from ._dtypes import DType, HostArray, Shape
from ._elementwise import NUMBER_TYPES, Operand
from ._placements import Placement
from ._reductions import Axes
from ._values import Value

ArrayLike: TypeAlias = "Array | npt.ArrayLike"
_Operation: TypeAlias = Callable[..., Value]
_Method: TypeAlias = Callable[["Array", ArrayLike], "Array"]

_OPERAND_TYPES = (float, int, complex, list, tuple, range)
_ON_HOST = "or move the array to the host with np.asarray(x)"


def wrap(value: Value) -> "Array":
    array = object.__new__(Array)
    array._value = value
    return array


def input_of(x: ArrayLike) -> _product.Input:
    """The value of an Array, or anything else as a host array."""
    return x._value if isinstance(x, Array) else _values.host_array(x)


def operand_of(x: Any, beside: Any = None) -> Operand:
    """An argument of an element-wise operation, whose other argument is `beside`.

    A host array is copied now, and placed like that other argument.
    """
    if isinstance(x, Array):
        return x._value
    if type(x) in NUMBER_TYPES:
        number: Operand = x
        return number
    array = _values.host_array(x)
    dtype = array.dtype
    if dtype.kind in "iu" and isinstance(beside, Array):
        # Widening to int64 first would turn int8 + float32 into float64.
        dtype = np.promote_types(dtype, beside.dtype)
    dtype = _dtypes.widened(dtype)
    if not array.ndim:
        return _elementwise.astype(array.item(), dtype)
    source = _values.borrowed(array, dtype)
    home = beside._value.home() if isinstance(beside, Array) else None
    return _values.copied(source, home, source.stored().is_column_major)


def _is_foreign(x: object) -> bool:
    """Whether an operator should leave the operation to x."""
    return not isinstance(x, _OPERAND_TYPES) and not hasattr(x, "__array__")


def _operator(operation: _Operation) -> _Method:
    def method(self: "Array", other: ArrayLike) -> Any:
        if type(other) is Array:
            return wrap(operation(self._value, other._value))
        if _is_foreign(other):
            return NotImplemented
        return wrap(operation(self._value, operand_of(other, self)))

    return method


def _reflected(operation: _Operation) -> _Method:
    def method(self: "Array", other: ArrayLike) -> Any:
        if _is_foreign(other):
            return NotImplemented
        return wrap(operation(operand_of(other, self), self._value))

    return method


def _in_place(operation: _Operation) -> _Method:
    def method(self: "Array", other: ArrayLike) -> "Array":
        _assignment.update(self._value, operation, operand_of(other, self))
        return self

    return method


def _no_remainders(self: "Array", other: ArrayLike) -> NoReturn:
    raise TypeError(
        f"a clquilt.Array has no // or %; use clquilt.floor(x / y), {_ON_HOST}"
    )


class Array:
    """An array of 0 to 3 dimensions on OpenCL devices. With 3, it is a batch of matrices.

    `asarray`, `zeros`, `ones` and `eye` make one, and `np.asarray` copies it to the
    host. Operators, indices and methods work as in NumPy. They return before the devices
    have finished, and whatever reads a result waits for it.
    """

    __slots__ = ("_value", "__weakref__")
    _value: Value

    def __init__(self, *_arguments: NoReturn) -> None:
        raise TypeError("make an Array with clquilt.asarray, zeros, ones or eye")

    @property
    def shape(self) -> Shape:
        """The extent of each axis."""
        return self._value.shape

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self._value.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return prod(self._value.shape)

    @property
    def dtype(self) -> DType:
        """bool, int64, float16, float32, float64, complex64 or complex128."""
        return self._value.dtype

    @property
    def placement(self) -> Placement:
        """Where the elements live: a `Device`, `spread()` or `pinned()`."""
        home = self._value.stored().home
        assert home is not None
        return _placements.placement_of(home)

    @property
    def T(self) -> "Array":
        """A view with the axes in reverse order."""
        return wrap(self._value.permuted(tuple(range(self.ndim))[::-1]))

    @property
    def mT(self) -> "Array":
        """A view with each matrix transposed."""
        if self.ndim < 2:
            raise ValueError(
                f"mT needs 2 or 3 dimensions, but the shape is {self.shape}"
            )
        return wrap(self._value.transposed())

    def astype(self, dtype: npt.DTypeLike, *, copy: bool = True) -> "Array":
        """The values in another type. With `copy=False` it may return this array."""
        target = _dtypes.supported(dtype)
        if not copy and target == self.dtype:
            return self
        return wrap(_elementwise.astype(self._value, target))

    def copy(self) -> "Array":
        """The same values in new storage, with the same placement."""
        return wrap(_values.copied(self._value, self._value.home()))

    def conj(self) -> "Array":
        """The complex conjugate."""
        return wrap(_elementwise.conjugate(self._value))

    def item(self) -> Any:
        """The only element, as a Python number."""
        if self.size != 1:
            raise ValueError(f"item needs one element, but the shape is {self.shape}")
        return self._value.download().item()

    def sum(self, axis: Axes = None, *, keepdims: bool = False) -> "Array":
        """The sum along those axes, or of all elements."""
        return wrap(_reductions.reduce(Reducer.sum, self._value, axis, keepdims))

    def mean(self, axis: Axes = None, *, keepdims: bool = False) -> "Array":
        """The mean along those axes, or of all elements."""
        return wrap(_reductions.reduce(Reducer.mean, self._value, axis, keepdims))

    def min(self, axis: Axes = None, *, keepdims: bool = False) -> "Array":
        """The smallest element along those axes, or NaN if there is one."""
        return wrap(_reductions.reduce(Reducer.min, self._value, axis, keepdims))

    def max(self, axis: Axes = None, *, keepdims: bool = False) -> "Array":
        """The largest element along those axes, or NaN if there is one."""
        return wrap(_reductions.reduce(Reducer.max, self._value, axis, keepdims))

    def argmin(self, axis: int | None = None, *, keepdims: bool = False) -> "Array":
        """The index of the first smallest element. With no axis, it counts in C order."""
        return wrap(_reductions.reduce(Reducer.argmin, self._value, axis, keepdims))

    def argmax(self, axis: int | None = None, *, keepdims: bool = False) -> "Array":
        """The index of the first largest element. With no axis, it counts in C order."""
        return wrap(_reductions.reduce(Reducer.argmax, self._value, axis, keepdims))

    def any(self, axis: Axes = None, *, keepdims: bool = False) -> "Array":
        """Whether an element along those axes is not 0."""
        return wrap(_reductions.count_nonzero(self._value, axis, keepdims)) > 0

    def all(self, axis: Axes = None, *, keepdims: bool = False) -> "Array":
        """Whether no element along those axes is 0."""
        is_zero = _elementwise.logical_not(self._value)
        return wrap(_reductions.count_nonzero(is_zero, axis, keepdims)) < 1

    def __getitem__(self, key: Any) -> "Array":
        view = self._value.select(key)
        # NumPy gives a scalar here, which later writes to the array leave alone.
        has_ellipsis = key is ... or (
            isinstance(key, tuple) and any(i is ... for i in key)
        )
        if not view.shape and not has_ellipsis:
            return wrap(_values.copied(view, view.home()))
        return wrap(view)

    def __setitem__(self, key: Any, source: ArrayLike) -> None:
        if isinstance(source, Array):
            given = source._value
        elif type(source) in NUMBER_TYPES:
            given = _elementwise.astype(self.dtype.type(source).item(), self.dtype)
        else:
            given = _values.borrowed(_values.host_array(source), self.dtype)
        _assignment.assign(self._value.select(key), given)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array of 0 dimensions has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator["Array"]:
        return (self[index] for index in range(len(self)))

    def __contains__(self, x: ArrayLike) -> bool:
        return bool((self == x).any())

    def __matmul__(self, other: ArrayLike) -> "Array":
        return wrap(_product.on_devices(self._value, input_of(other)))

    def __rmatmul__(self, other: ArrayLike) -> "Array":
        return wrap(_product.on_devices(input_of(other), self._value))

    def __imatmul__(self, other: ArrayLike) -> "Array":
        _product.into_value(self._value, input_of(other), self._value)
        return self

    __add__ = _operator(_elementwise.add)
    __radd__ = _reflected(_elementwise.add)
    __iadd__ = _in_place(_elementwise.add)
    __sub__ = _operator(_elementwise.subtract)
    __rsub__ = _reflected(_elementwise.subtract)
    __isub__ = _in_place(_elementwise.subtract)
    __mul__ = _operator(_elementwise.multiply)
    __rmul__ = _reflected(_elementwise.multiply)
    __imul__ = _in_place(_elementwise.multiply)
    __truediv__ = _operator(_elementwise.divide)
    __rtruediv__ = _reflected(_elementwise.divide)
    __itruediv__ = _in_place(_elementwise.divide)
    __pow__ = _operator(_elementwise.power)
    __rpow__ = _reflected(_elementwise.power)
    __ipow__ = _in_place(_elementwise.power)
    __and__ = __rand__ = _operator(_elementwise.bitwise_and)
    __iand__ = _in_place(_elementwise.bitwise_and)
    __or__ = __ror__ = _operator(_elementwise.bitwise_or)
    __ior__ = _in_place(_elementwise.bitwise_or)
    __xor__ = __rxor__ = _operator(_elementwise.bitwise_xor)
    __ixor__ = _in_place(_elementwise.bitwise_xor)
    __lt__ = _operator(_elementwise.less)
    __le__ = _operator(_elementwise.less_equal)
    __gt__ = _operator(_elementwise.greater)
    __ge__ = _operator(_elementwise.greater_equal)
    __eq__: ClassVar[_Method] = _operator(_elementwise.equal)  # type: ignore[assignment]
    __ne__: ClassVar[_Method] = _operator(_elementwise.not_equal)  # type: ignore[assignment]
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = _no_remainders

    def __neg__(self) -> "Array":
        return wrap(_elementwise.negative(self._value))

    def __pos__(self) -> "Array":
        return self.astype(self.dtype)

    def __abs__(self) -> "Array":
        return wrap(_elementwise.absolute(self._value))

    def __invert__(self) -> "Array":
        return wrap(_elementwise.invert(self._value))

    def _scalar(self) -> Any:
        if self.shape:
            raise TypeError(f"an array of shape {self.shape} is not a number")
        return self.item()

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(
                f"an array of shape {self.shape} is neither true nor false; use any() or all()"
            )
        return bool(self.item())

    def __int__(self) -> int:
        return int(self._scalar())

    def __float__(self) -> float:
        return float(self._scalar())

    def __complex__(self) -> complex:
        return complex(self._scalar())

    def __index__(self) -> int:
        if self.dtype.kind != "i":
            raise TypeError(f"an index needs integers, not {self.dtype}")
        return int(self)

    def __repr__(self) -> str:
        return _printing.represent(self._value)

    def __str__(self) -> str:
        if not self.shape:
            return str(self._value.download())
        return _printing.elements_text(self._value)

    def __format__(self, specification: str) -> str:
        return format(self._scalar(), specification) if specification else str(self)

    def __copy__(self) -> "Array":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "Array":
        return self.copy()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a clquilt.Array cannot be pickled; pickle np.asarray(x)")

    def __array__(
        self, dtype: npt.DTypeLike | None = None, copy: bool | None = None
    ) -> HostArray:
        if copy is False:
            raise ValueError("a clquilt.Array reaches NumPy only as a copy")
        result = self._value.download()
        return result if dtype is None else result.astype(dtype, copy=False)

    # Without these two, NumPy would copy the array to the host and compute there.

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any
    ) -> "Array":
        name = ufunc.__name__
        if method == "__call__" and not options:
            if name == "matmul":
                return wrap(_product.on_devices(*map(input_of, inputs)))
            if name in _elementwise.UFUNCS:
                operands = (operand_of(x, self) for x in inputs)
                return wrap(_elementwise.UFUNCS[name](*operands))
        name += "" if method == "__call__" else f".{method}"
        name += f" with {', '.join(options)}" if options else ""
        raise TypeError(
            f"numpy.{name} does not take a clquilt.Array; use clquilt's functions, {_ON_HOST}"
        )

    def __array_function__(self, function: Any, *_arguments: Any) -> NoReturn:
        raise TypeError(
            f"{function.__module__}.{function.__name__} does not take a clquilt.Array; "
            f"use clquilt's function or the array's method, {_ON_HOST}"
        )

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> NoReturn:
            advice = ""
            if name in ("real", "imag"):
                advice = f"; use clquilt.{name}(x)"
            elif hasattr(np.ndarray, name):
                advice = f"; use np.asarray(x).{name}, on the host"
            raise AttributeError(f"a clquilt.Array has no attribute {name!r}{advice}")
