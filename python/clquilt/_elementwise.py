"""Element-wise operations on Values, with NumPy's broadcasting and result types."""

import warnings
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from . import _core, _dtypes, _values
from ._core import Operator, Term
from ._dtypes import BOOL, COMPLEX128, FLOAT16, FLOAT64, INT64, STORED_AS, DType, Shape
from ._values import Formula, Inputs, Value

Number: TypeAlias = bool | int | float | complex
Operand: TypeAlias = Value | Number

# A longer expression is computed in parts. That bounds the memory that it keeps alive,
# and the number of kernels that a loop such as `x = x * y + z` builds.
_MAX_INPUTS = 8
_MAX_OPERATIONS = 32

NUMBER_TYPES: dict[type, DType] = {
    bool: BOOL,
    int: INT64,
    float: FLOAT64,
    complex: COMPLEX128,
}


def dtype_of(x: Operand) -> DType:
    return x.dtype if isinstance(x, Value) else NUMBER_TYPES[type(x)]


def _common_type(a: Operand, b: Operand) -> DType:
    if isinstance(a, Value):
        if not isinstance(b, Value):
            return _dtypes.with_number(a.dtype, NUMBER_TYPES[type(b)])
        return a.dtype if a.dtype is b.dtype else np.promote_types(a.dtype, b.dtype)
    if isinstance(b, Value):
        return _common_type(b, a)
    return np.promote_types(dtype_of(a), dtype_of(b))


def broadcast(a: Shape, b: Shape) -> Shape:
    if a == b or not b:
        return a
    try:
        return np.broadcast_shapes(a, b) if a else b
    except ValueError:
        raise ValueError(f"the shapes {a} and {b} do not broadcast") from None


def _converted(term: Term, source: DType, target: DType) -> Term:
    if target == BOOL:
        return term if source == BOOL else _values.is_nonzero(term, source)
    if source.kind == "c" and target.kind != "c":
        message = f"converting {source} to {target} drops the imaginary parts"
        warnings.warn(message, np.exceptions.ComplexWarning, stacklevel=2)
        term = _core.unary(Operator.real_part, term)
    return term.cast(STORED_AS[target])


def _number(x: Number, dtype: DType) -> Term:
    kind = dtype.kind
    if kind == "c" or (kind == "f" and dtype != FLOAT16):
        return _core.number(STORED_AS[dtype], complex(x))
    if kind == "b":
        return _values.is_nonzero(_core.integer(bool(x)), INT64)
    rounded = dtype.type(x).item()  # an int that is too large raises OverflowError
    return (
        _core.integer(rounded)
        if kind == "i"
        else _core.number(STORED_AS[dtype], rounded)
    )


def formula_of(x: Operand, dtype: DType) -> Formula:
    if not isinstance(x, Value):
        return _number(x, dtype), (), 0
    formula = x.formula or x.as_formula()
    if formula[2] >= _MAX_OPERATIONS or len(formula[1]) >= _MAX_INPUTS:
        x.stored()
        formula = x.as_formula()
    if x.dtype is dtype or x.dtype == dtype:
        return formula
    return _converted(formula[0], x.dtype, dtype), formula[1], formula[2] + 1


def _result(
    shape: Shape, dtype: DType, term: Term, inputs: Inputs, operations: int
) -> Value:
    # The kernel computes float16 in float32, but NumPy rounds after each operation.
    if dtype.itemsize == 2:
        term = term.cast(STORED_AS[dtype])
    return _values.defer(shape, dtype, (term, inputs, operations + 1))


def _shape_of(x: Operand) -> Shape:
    return x.shape if isinstance(x, Value) else ()


def _joined(first: Inputs, second: Inputs) -> Inputs:
    for each in second:
        if each not in first:
            first += (each,)
    return first


def _unary(operation: Operator, x: Operand, dtype: DType, result: DType) -> Value:
    term, inputs, operations = formula_of(x, dtype)
    return _result(
        _shape_of(x), result, _core.unary(operation, term), inputs, operations
    )


def _binary(
    operation: Operator, a: Operand, b: Operand, dtype: DType, result: DType
) -> Value:
    shape = broadcast(_shape_of(a), _shape_of(b))
    left, left_inputs, left_operations = formula_of(a, dtype)
    right, right_inputs, right_operations = formula_of(b, dtype)
    term = _core.binary(operation, left, right)
    inputs = _joined(left_inputs, right_inputs)
    return _result(shape, result, term, inputs, left_operations + right_operations)


def _refuse(name: str, dtype: DType, advice: str) -> TypeError:
    return TypeError(f"{name} does not take the type {dtype}; {advice}")


def _check_ordered(name: str, dtype: DType) -> None:
    if dtype.kind == "c":
        raise _refuse(name, dtype, "take abs, real or imag first")


def astype(x: Operand, dtype: DType) -> Value:
    """A new value, also if the type is the same."""
    term, inputs, operations = formula_of(x, dtype)
    return _values.defer(_shape_of(x), dtype, (term, inputs, operations + 1))


def add(a: Operand, b: Operand) -> Value:
    dtype = _common_type(a, b)
    operation = Operator.logical_or if dtype.kind == "b" else Operator.add
    return _binary(operation, a, b, dtype, dtype)


def subtract(a: Operand, b: Operand) -> Value:
    dtype = _common_type(a, b)
    if dtype.kind == "b":
        raise _refuse("subtract", dtype, "use ^")
    return _binary(Operator.subtract, a, b, dtype, dtype)


def multiply(a: Operand, b: Operand) -> Value:
    dtype = _common_type(a, b)
    operation = Operator.logical_and if dtype.kind == "b" else Operator.multiply
    return _binary(operation, a, b, dtype, dtype)


def divide(a: Operand, b: Operand) -> Value:
    dtype = _common_type(a, b)
    if dtype.kind in "bi":
        dtype = FLOAT64
    return _binary(Operator.divide, a, b, dtype, dtype)


def negative(x: Operand) -> Value:
    dtype = dtype_of(x)
    if dtype.kind == "b":
        raise _refuse("negative", dtype, "use ~")
    return _unary(Operator.negate, x, dtype, dtype)


def square(x: Operand) -> Value:
    dtype = INT64 if dtype_of(x) == BOOL else dtype_of(x)
    return _binary(Operator.multiply, x, x, dtype, dtype)


def _integer_power(base: Operand, exponent: Operand) -> Value:
    if not isinstance(exponent, int):
        raise TypeError(
            "a power of integers needs a Python int as its exponent; otherwise convert "
            "with astype(float)"
        )
    if exponent < 0:
        raise ValueError("an integer has no negative power; convert with astype(float)")
    if exponent == 0:
        return add(multiply(base, 0), 1)
    if exponent == 1:
        return astype(base, INT64)
    squared = square(_integer_power(base, exponent // 2))
    return multiply(squared, base) if exponent % 2 else squared


def power(base: Operand, exponent: Operand) -> Value:
    dtype = _common_type(base, exponent)
    if dtype.kind in "bi":
        return _integer_power(base, exponent)
    if not isinstance(exponent, Value) and exponent == 2:
        return _binary(Operator.multiply, base, base, dtype, dtype)
    if not isinstance(exponent, Value) and exponent == 0.5:
        return _unary(Operator.sqrt, base, dtype, dtype)
    return _binary(Operator.pow, base, exponent, dtype, dtype)


def _comparison(operation: Operator, a: Operand, b: Operand) -> Value:
    dtype = _common_type(a, b)
    if operation is not Operator.equal:
        _check_ordered("a comparison by size", dtype)
    return _binary(operation, a, b, INT64 if dtype == BOOL else dtype, BOOL)


def less(a: Operand, b: Operand) -> Value:
    return _comparison(Operator.less, a, b)


def less_equal(a: Operand, b: Operand) -> Value:
    return _comparison(Operator.less_equal, a, b)


def greater(a: Operand, b: Operand) -> Value:
    return less(b, a)


def greater_equal(a: Operand, b: Operand) -> Value:
    return less_equal(b, a)


def equal(a: Operand, b: Operand) -> Value:
    return _comparison(Operator.equal, a, b)


def not_equal(a: Operand, b: Operand) -> Value:
    return logical_not(equal(a, b))


def logical_and(a: Operand, b: Operand) -> Value:
    return _binary(Operator.logical_and, a, b, BOOL, BOOL)


def logical_or(a: Operand, b: Operand) -> Value:
    return _binary(Operator.logical_or, a, b, BOOL, BOOL)


def logical_not(x: Operand) -> Value:
    return _unary(Operator.logical_not, x, BOOL, BOOL)


def _on_conditions(
    symbol: str, operation: Callable[..., Value]
) -> Callable[..., Value]:
    def checked(*operands: Operand) -> Value:
        for dtype in map(dtype_of, operands):
            if dtype != BOOL:
                raise _refuse(symbol, dtype, "it takes only bool, such as x != 0")
        return operation(*operands)

    return checked


bitwise_and = _on_conditions("&", logical_and)
bitwise_or = _on_conditions("|", logical_or)
bitwise_xor = _on_conditions("^", not_equal)
invert = _on_conditions("~", logical_not)


def _extreme(
    name: str, of_numbers: Operator, of_conditions: Operator, a: Operand, b: Operand
) -> Value:
    dtype = _common_type(a, b)
    _check_ordered(name, dtype)
    return _binary(of_conditions if dtype == BOOL else of_numbers, a, b, dtype, dtype)


def minimum(a: Operand, b: Operand) -> Value:
    return _extreme("minimum", Operator.min, Operator.logical_and, a, b)


def maximum(a: Operand, b: Operand) -> Value:
    return _extreme("maximum", Operator.max, Operator.logical_or, a, b)


def where(condition: Operand, a: Operand, b: Operand) -> Value:
    dtype = _common_type(a, b)
    if dtype == BOOL:
        otherwise = logical_and(logical_not(condition), b)
        return logical_or(logical_and(condition, a), otherwise)
    shape = broadcast(_shape_of(condition), broadcast(_shape_of(a), _shape_of(b)))
    parts = formula_of(condition, BOOL), formula_of(a, dtype), formula_of(b, dtype)
    term = _core.where(*(part[0] for part in parts))
    inputs = _joined(parts[0][1], parts[1][1] + parts[2][1])
    return _result(shape, dtype, term, inputs, sum(part[2] for part in parts))


def absolute(x: Operand) -> Value:
    dtype = dtype_of(x)
    if dtype == BOOL:
        return astype(x, dtype)
    return _unary(Operator.abs, x, dtype, _dtypes.real_part(dtype))


def real(x: Operand) -> Value:
    dtype = dtype_of(x)
    if dtype.kind != "c":
        return astype(x, dtype)
    return _unary(Operator.real_part, x, dtype, _dtypes.real_part(dtype))


def imag(x: Operand) -> Value:
    dtype = dtype_of(x)
    if dtype.kind != "c":
        return astype(less(x, x), dtype)  # zeros of that shape
    return _unary(Operator.imaginary_part, x, dtype, _dtypes.real_part(dtype))


def conjugate(x: Operand) -> Value:
    dtype = dtype_of(x)
    return (
        _unary(Operator.conj, x, dtype, dtype)
        if dtype.kind == "c"
        else astype(x, dtype)
    )


def isnan(x: Operand) -> Value:
    dtype = dtype_of(x)
    return _unary(Operator.isnan, x, dtype, BOOL) if dtype.kind in "fc" else less(x, x)


def _floating(operation: Operator) -> Callable[[Operand], Value]:
    def function(x: Operand) -> Value:
        dtype = _dtypes.floating(dtype_of(x))
        return _unary(operation, x, dtype, dtype)

    return function


sqrt = _floating(Operator.sqrt)
exp = _floating(Operator.exp)
expm1 = _floating(Operator.expm1)
log = _floating(Operator.log)
log1p = _floating(Operator.log1p)
sin = _floating(Operator.sin)
cos = _floating(Operator.cos)
tanh = _floating(Operator.tanh)


def erf(x: Operand) -> Value:
    _check_ordered("erf", dtype_of(x))
    return _floating(Operator.erf)(x)


def floor(x: Operand) -> Value:
    dtype = dtype_of(x)
    _check_ordered("floor", dtype)
    return (
        _unary(Operator.floor, x, dtype, dtype)
        if dtype.kind == "f"
        else astype(x, dtype)
    )


def diagonal_offsets(rows: int, cols: int, *, inputs: Inputs = ()) -> Value:
    """Column less row, for each element. It reads nothing: `inputs` only place it."""
    term = _core.binary(Operator.subtract, _core.col_index(cols), _core.row_index(rows))
    return _values.defer((rows, cols), INT64, (term, inputs, 1))


# By the names of NumPy's ufuncs.
UFUNCS: dict[str, Callable[..., Value]] = {
    name: globals()[name]
    for name in """absolute add bitwise_and bitwise_or bitwise_xor conjugate cos divide
    equal erf exp expm1 floor greater greater_equal invert isnan less less_equal log
    log1p logical_and logical_not logical_or maximum minimum multiply negative not_equal
    power sin sqrt square subtract tanh""".split()
}
