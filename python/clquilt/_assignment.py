"""Writes into an existing array, as if the right side had been computed first."""

from collections.abc import Callable

import numpy as np

from . import _core, _elementwise, _memory, _values
from ._calls import WORK_PER_ELEMENT, call_in_place
from ._core import Strided
from ._dtypes import DType, Shape
from ._elementwise import Operand
from ._values import Value


def check_cast(source: DType, target: DType) -> None:
    if not np.can_cast(source, target, "same_kind"):
        raise TypeError(
            f"a result of the type {source} cannot be stored in an array of {target}; "
            "convert with astype"
        )


def _fitted(source: Operand, shape: Shape) -> Operand:
    if not isinstance(source, Value) or source.shape == shape:
        return source
    given = source.shape
    while len(source.shape) > len(shape) and source.shape[0] == 1:
        source = source.select(0)
    pairs = zip(source.shape[::-1], shape[::-1], strict=False)
    if len(source.shape) > len(shape) or any(a not in (1, b) for a, b in pairs):
        raise ValueError(f"a value of shape {given} does not broadcast to {shape}")
    return source


def _is_same_view(a: Strided, b: Strided) -> bool:
    return a is b or (a.storage, a.offset, a.shape, a.strides) == (
        b.storage,
        b.offset,
        b.shape,
        b.strides,
    )


def _write(target: Value, elements: Strided, formula: _values.Formula) -> None:
    """No expression but this formula reads the target's storage."""
    term, inputs, _ = formula
    storage, work = elements.storage, WORK_PER_ELEMENT * elements.size
    may_overlap = any(
        each.storage == storage and not _is_same_view(each, elements) for each in inputs
    )
    if elements.is_regular and not may_overlap:
        term = _values.storable(term, target.dtype)
        call_in_place(_core.evaluate, work, _values.reads_host(inputs), term, elements)
    else:
        result = _memory.allocate(elements.home, elements.type, target.shape)
        _values.evaluate(formula, target.dtype, result)
        call_in_place(_memory.copy_on, work, False, result, elements)


def assign(target: Value, source: Operand) -> None:
    """target[...] = source."""
    elements = target.stored()
    source = _fitted(source, target.shape)
    given = source.elements if isinstance(source, Value) else None
    # `x[key] += y` ends by assigning the view to itself.
    if not elements.size or (given and _is_same_view(given, elements)):
        return
    _values.compute_deferred(elements.storage)
    is_plain = isinstance(source, Value) and (
        (source.shape, source.dtype) == (target.shape, target.dtype)
    )
    if is_plain and given and given.storage != elements.storage:
        work = WORK_PER_ELEMENT * elements.size
        call_in_place(_memory.copy_on, work, given.is_borrowed, given, elements)
    else:
        _write(target, elements, _elementwise.formula_of(source, target.dtype))


def update(target: Value, operation: Callable[..., Value], operand: Operand) -> None:
    """target = operation(target, operand), in place and as one kernel."""
    elements = target.stored()
    _values.compute_deferred(elements.storage)
    result = operation(target, operand)
    if result.shape != target.shape:
        raise ValueError(
            f"a result of shape {result.shape} does not fit an array of {target.shape}"
        )
    check_cast(result.dtype, target.dtype)
    if elements.size:
        _write(target, elements, _elementwise.formula_of(result, target.dtype))
