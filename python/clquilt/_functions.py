"""The public element-wise functions."""

from collections.abc import Callable
from typing import TypeVar

from . import _elementwise
from ._array import Array, ArrayLike, operand_of, wrap
from ._values import Value

_F = TypeVar("_F", bound=Callable[..., Array])


def _named(function: _F, name: str, summary: str) -> _F:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"{summary}, element by element. The result is an Array."
    return function


def _unary(
    name: str, operation: Callable[..., Value], summary: str
) -> Callable[[ArrayLike], Array]:
    def function(x: ArrayLike, /) -> Array:
        return wrap(operation(operand_of(x)))

    return _named(function, name, summary)


def _binary(
    name: str, operation: Callable[..., Value], summary: str
) -> Callable[[ArrayLike, ArrayLike], Array]:
    def function(x1: ArrayLike, x2: ArrayLike, /) -> Array:
        return wrap(operation(operand_of(x1, x2), operand_of(x2, x1)))

    return _named(function, name, summary)


abs = _unary("abs", _elementwise.absolute, "The absolute value")
conj = _unary("conj", _elementwise.conjugate, "The complex conjugate")
cos = _unary("cos", _elementwise.cos, "The cosine")
erf = _unary("erf", _elementwise.erf, "The error function")
exp = _unary("exp", _elementwise.exp, "e to the power x")
expm1 = _unary("expm1", _elementwise.expm1, "exp(x) - 1, accurate also for a small x")
floor = _unary("floor", _elementwise.floor, "The largest whole number up to x")
imag = _unary("imag", _elementwise.imag, "The imaginary part")
isnan = _unary("isnan", _elementwise.isnan, "Whether x is NaN")
log = _unary("log", _elementwise.log, "The natural logarithm")
log1p = _unary("log1p", _elementwise.log1p, "log(1 + x), accurate also for a small x")
real = _unary("real", _elementwise.real, "The real part")
sin = _unary("sin", _elementwise.sin, "The sine")
sqrt = _unary("sqrt", _elementwise.sqrt, "The square root")
square = _unary("square", _elementwise.square, "x * x")
tanh = _unary("tanh", _elementwise.tanh, "The hyperbolic tangent")
maximum = _binary("maximum", _elementwise.maximum, "The larger, or NaN if either is")
minimum = _binary("minimum", _elementwise.minimum, "The smaller, or NaN if either is")
power = _binary("power", _elementwise.power, "x1 to the power x2")


def where(condition: ArrayLike, x: ArrayLike, y: ArrayLike, /) -> Array:
    """x where the condition holds, and y elsewhere. The result is an Array."""
    choices = operand_of(x, y), operand_of(y, x)
    return wrap(_elementwise.where(operand_of(condition), *choices))
