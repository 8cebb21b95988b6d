"""What an Array holds: stored elements, or an expression that is not computed yet.

Element-wise operations only build an expression, so that a chain of them becomes one
kernel. It is computed when its elements are needed, or before one of its inputs changes.
"""

import weakref
from math import prod
from typing import Any

import numpy as np

from . import _core, _indexing, _memory
from ._calls import WORK_PER_ELEMENT, call
from ._core import Home, Operator, Strided, Term
from ._dtypes import BOOL, DTYPE_OF, FLOAT32, STORED_AS, DType, HostArray, Shape

Inputs = tuple[Strided, ...]
# An expression, the arrays that it reads, and the number of its operations.
Formula = tuple[Term, Inputs, int]

_deferred: set["weakref.ref[Value]"] = set()
# Each write searches that set. To keep it short, a write that finds more values there
# than this also computes the small ones.
_MAX_SEARCHED = 100
_SMALL_SIZE = 2**16


class Value:
    """A shape and a type, with `elements`, a `formula`, or both.

    With both, the formula only reads the elements. Values of borrowed host arrays exist
    only during a call: no Array holds one, or an expression of one.
    """

    __slots__ = ("shape", "dtype", "elements", "formula", "__weakref__")

    def __init__(
        self,
        shape: Shape,
        dtype: DType,
        elements: Strided | None,
        formula: Formula | None = None,
    ) -> None:
        self.shape = shape
        self.dtype = dtype
        self.elements = elements
        self.formula = formula

    def stored(self) -> Strided:
        """The elements, which are computed now if they have not been."""
        if self.elements is None:
            formula = self.as_formula()
            result = allocate_like(formula[1], self.dtype, self.shape)
            evaluate(formula, self.dtype, result)
            # Another thread may have been faster, and have handed out a view.
            if self.elements is None:
                self.elements, self.formula = result, None
                _deferred.discard(weakref.ref(self))
        return self.elements

    def as_formula(self) -> Formula:
        formula, elements = self.formula, self.elements
        if formula is not None:
            return formula
        assert elements is not None
        regular = _memory.regular(elements)
        if not regular.size:
            return zero(self.dtype), (regular,), 0
        term = _core.input(regular)
        if self.dtype == BOOL:
            term = is_nonzero(term, FLOAT32)
        formula = term, (regular,), 0
        if regular is elements:
            self.formula = formula
        return formula

    def home(self) -> Home | None:
        """Where the elements are, or would be computed. None if nothing decides that."""
        return home_like((self.elements,) if self.elements else self.as_formula()[1])

    def view(self, elements: Strided) -> "Value":
        return Value(elements.shape, self.dtype, elements)

    def select(self, key: Any) -> "Value":
        return self.view(_indexing.select(self.stored(), key))

    def permuted(self, axes: Shape) -> "Value":
        return self.view(_memory.permuted(self.stored(), axes))

    def transposed(self) -> "Value":
        """With the last two axes exchanged."""
        return self.permuted((1, 0) if len(self.shape) == 2 else (0, 2, 1))

    def download(self) -> HostArray:
        return _memory.download(self.stored()).astype(self.dtype, copy=False)


def of_elements(elements: Strided) -> Value:
    return Value(elements.shape, DTYPE_OF[elements.type], elements)


def defer(shape: Shape, dtype: DType, formula: Formula) -> Value:
    value = Value(shape, dtype, None, formula)
    _deferred.add(weakref.ref(value, _deferred.discard))
    return value


def compute_deferred(reading: int | None = None) -> None:
    """Compute the expressions that read that storage, or all of them."""
    is_crowded = len(_deferred) > _MAX_SEARCHED
    for reference in _deferred.copy():
        value = reference()
        formula = value and value.formula
        if value and formula:
            if (
                reading is None
                or (is_crowded and prod(value.shape) <= _SMALL_SIZE)
                or any(each.storage == reading for each in formula[1])
            ):
                value.stored()


def zero(dtype: DType) -> Term:
    if dtype == BOOL:
        return is_nonzero(zero(FLOAT32), FLOAT32)
    return _core.number(STORED_AS[dtype], 0)


def is_nonzero(term: Term, dtype: DType) -> Term:
    is_zero = _core.binary(Operator.equal, term, zero(dtype))
    return _core.unary(Operator.logical_not, is_zero)


def home_like(inputs: Inputs) -> Home | None:
    """That of the largest input that is not borrowed."""
    largest, most = None, -1
    for each in inputs:
        size = each.size
        if size > most and not each.is_borrowed:
            largest, most = each, size
    return None if largest is None else largest.home


def allocate_like(inputs: Inputs, dtype: DType, shape: Shape) -> Strided:
    return _memory.allocate(home_like(inputs), STORED_AS[dtype], shape)


def reads_host(inputs: Inputs) -> bool:
    for each in inputs:
        if each.is_borrowed:
            return True
    return False


def storable(term: Term, dtype: DType) -> Term:
    return term.cast(STORED_AS[BOOL]) if dtype == BOOL else term


def evaluate(formula: Formula, dtype: DType, target: Strided) -> None:
    """Compute an expression into a new array."""
    term, inputs, _ = formula
    size = target.size
    if size:
        work = WORK_PER_ELEMENT * size
        call(_core.evaluate, work, reads_host(inputs), storable(term, dtype), target)


def host_array(source: object) -> HostArray:
    array = np.asarray(source)
    if array.dtype.kind not in "buifc":
        raise TypeError(
            f"clquilt computes with numbers, not with the type {array.dtype}"
        )
    if isinstance(source, np.ma.MaskedArray):
        raise TypeError("clquilt would ignore the mask; pass x.filled(value) or x.data")
    _memory.check_dimensions(array.ndim)
    return array


def borrowed(array: HostArray, dtype: DType) -> Value:
    """A host array in that type, for the length of one call."""
    if dtype == BOOL:
        array = array.astype(BOOL, copy=False)
    return Value(array.shape, dtype, _memory.borrow(STORED_AS[dtype], array))


def copied(value: Value, home: Home | None, column_major: bool = False) -> Value:
    """The value in new storage."""
    target = _memory.allocate(home, STORED_AS[value.dtype], value.shape, column_major)
    if value.elements is None:
        evaluate(value.as_formula(), value.dtype, target)
    else:
        _memory.copy(value.elements, target)
    return value.view(target)
