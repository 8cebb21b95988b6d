"""The matrix product of Values and host arrays, with the rules of numpy.matmul."""

from collections.abc import Callable
from functools import lru_cache
from math import prod
from typing import TypeAlias

import numpy as np

from . import (
    _assignment,
    _core,
    _dtypes,
    _elementwise,
    _memory,
    _reductions,
    _values,
)
from ._calls import WORK_PER_ELEMENT, call, call_in_place
from ._core import Reducer, Strided
from ._dtypes import FLOAT64, STORED_AS, DType, HostArray, Shape
from ._values import Value

Input: TypeAlias = Value | HostArray


def converted(x: Input, dtype: DType) -> Value:
    """x in that type. It may be x itself, or borrow it."""
    if isinstance(x, Value):
        return x if x.dtype == dtype else _elementwise.astype(x, dtype)
    return _values.borrowed(x, dtype)


def _elements(x: Input, dtype: DType) -> Strided:
    if isinstance(x, Value):
        return _memory.regular(converted(x, dtype).stored())
    return _memory.borrow(STORED_AS[dtype], x)


def _result_shape(a: Shape, b: Shape) -> Shape:
    if not a or not b:
        raise ValueError("matmul takes no scalar; multiply by one with *")
    if a[-1] != b[-2:][0]:
        raise ValueError(
            f"matmul: the shapes {a} and {b} do not match, since the inner extents are "
            f"{a[-1]} and {b[-2:][0]}"
        )
    cols = b[-1:] if len(b) > 1 else ()
    return _elementwise.broadcast(a[:-2], b[:-2]) + a[-2:-1] + cols


def _largest_magnitude(x: Input) -> int:
    if 0 in x.shape:
        return 0
    if isinstance(x, Value):
        ends = (
            _reductions.reduce(end, x).download() for end in (Reducer.min, Reducer.max)
        )
        return max(abs(int(end)) for end in ends)
    return max(abs(int(x.min())), abs(int(x.max())))


def _types(a: Input, b: Input) -> tuple[DType, DType]:
    """The type of the result, and the one that it is computed in."""
    dtype = np.promote_types(a.dtype, b.dtype)
    if dtype.kind in "fc":
        return dtype, dtype if dtype in STORED_AS else _dtypes.supported(dtype)
    if a.shape[-1] * _largest_magnitude(a) * _largest_magnitude(b) > 2**53:
        raise OverflowError(
            "matmul multiplies integers in float64, where these sums may not be exact; "
            "convert with astype(float) to accept rounding"
        )
    return dtype, FLOAT64


@lru_cache  # spares a small product about a microsecond
def _shape_and_work(a: Shape, b: Shape) -> tuple[Shape, int]:
    """The work is 0 if an operand is empty. In a thin product, most of it is movement."""
    shape = _result_shape(a, b)
    operations = 2 * a[-1] * prod(shape)
    moved = prod(a) + prod(b) + prod(shape)
    return shape, operations and operations + WORK_PER_ELEMENT * moved


class Product:
    """Two checked operands, in a form that the library takes."""

    __slots__ = ("shape", "dtype", "working", "work", "a", "b")

    def __init__(self, a: Input, b: Input) -> None:
        self.shape, self.work = _shape_and_work(a.shape, b.shape)
        self.dtype, self.working = _types(a, b)
        self.a, self.b = _elements(a, self.working), _elements(b, self.working)

    def allocate(self) -> Strided:
        return _values.allocate_like((self.a, self.b), self.working, self.shape)

    def write(self, c: Strided, run: Callable[..., None] = call) -> None:
        """With an empty operand, it leaves c as it is."""
        if self.work:
            waits = c.is_borrowed or self.a.is_borrowed or self.b.is_borrowed
            run(_core.multiply, self.work, waits, self.a, self.b, c)

    def compute(self) -> Value:
        c = self.allocate()
        self.write(c)
        result = Value(self.shape, self.working, c)
        if self.dtype == self.working:
            return result
        return _elementwise.astype(result, _dtypes.widened(self.dtype))

    def check_output(self, out: Input) -> None:
        if out.shape != self.shape:
            raise ValueError(
                f"matmul: out has the shape {out.shape}, but the result has {self.shape}"
            )
        _assignment.check_cast(self.dtype, out.dtype)

    def can_write(self, c: Strided, dtype: DType) -> bool:
        """Whether the library can put the result straight into the user's array."""
        # There each row of c is a member of a batch, and not any row can be one.
        is_batch_of_rows = len(self.shape) == 2 and 3 in (
            len(self.a.shape),
            len(self.b.shape),
        )
        is_fit = dtype == self.dtype == self.working and c.is_regular
        return is_fit and self.work > 0 and not is_batch_of_rows


def on_devices(a: Input, b: Input) -> Value:
    """The result is placed like the larger Value. No Value is borrowed."""
    if isinstance(a, Value) and isinstance(b, Value):
        # The common case, in as few steps as possible.
        left, right, dtype = a.elements, b.elements, a.dtype
        if left and right and dtype is b.dtype and dtype.kind in "fc":
            shape, work = _shape_and_work(a.shape, b.shape)
            if work and left.is_regular and right.is_regular:
                c = call(_core.product, work, False, left, right, shape)
                return Value(shape, dtype, c)
    return Product(a, b).compute()


def into_value(a: Input, b: Input, out: Value) -> None:
    product = Product(a, b)
    product.check_output(out)
    c = out.stored()
    storage = c.storage
    if (
        product.can_write(c, out.dtype)
        and product.a.storage != storage != product.b.storage
    ):
        _values.compute_deferred(storage)
        product.write(c, call_in_place)
    else:
        _assignment.assign(out, product.compute())


def on_host(a: Input, b: Input, out: HostArray | None) -> HostArray:
    """The result goes straight to host memory, a tile at a time."""
    product = Product(a, b)
    element = STORED_AS[product.working]
    if out is not None:
        product.check_output(out)
        if not out.flags.writeable:
            raise ValueError("matmul: out is read-only")
        c = _memory.borrow_in_place(element, out)
        hosts = [x for x in (a, b) if not isinstance(x, Value)]
        may_overlap = any(np.may_share_memory(out, x) for x in hosts)
        if c and product.can_write(c, out.dtype) and not may_overlap:
            product.write(c)
            return out

    result = (np.empty if product.work else np.zeros)(product.shape, product.working)
    product.write(_memory.borrow(element, result))
    if product.dtype is not product.working:
        if product.dtype.kind in "iu":
            result = result.astype(np.int64)  # from there, a narrower type wraps around
        result = result.astype(product.dtype, copy=False)
    if out is None:
        return result
    out[...] = result
    return out


def plan(a: Input, b: Input) -> tuple[list[int], float, str]:
    product = Product(a, b)
    if max(len(a.shape), len(b.shape)) > 2 or 0 in a.shape + b.shape:
        raise ValueError(
            f"plan_matmul takes matrices and vectors with elements, not {a.shape} and "
            f"{b.shape}"
        )
    if isinstance(a, Value) or isinstance(b, Value):
        c = product.allocate()
    else:
        host = np.empty(product.shape, product.working)
        c = _memory.borrow(STORED_AS[product.working], host)
    return call(_core.plan, 0, False, product.a, product.b, c)
