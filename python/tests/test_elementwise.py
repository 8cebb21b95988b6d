"""Operators and functions. Each new expression builds a kernel, so the cases share them."""

import itertools
import math
import operator
from collections.abc import Callable

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes

import clquilt as cq
from cases import (
    TYPES,
    anywhere,
    assert_close,
    assert_same,
    normal,
    on_devices,
    whole_numbers,
)


@given(
    mutually_broadcastable_shapes(num_shapes=2, max_dims=3, min_side=0, max_side=5),
    st.data(),
)
def test_operands_broadcast_in_any_layout(shapes: tuple, data: st.DataObject) -> None:
    a, b = (
        whole_numbers(shape, float, seed)
        for seed, shape in enumerate(shapes.input_shapes)
    )
    x, y = data.draw(on_devices(a)), data.draw(anywhere(b))
    assert_same(y - x, b - a)


def outcome(function: Callable, *operands: object) -> object:
    try:
        return function(*operands).dtype
    except TypeError:
        return TypeError


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="other rules")
def test_result_types_are_numpys() -> None:
    """A result has its type before it is computed, so this builds no kernel."""
    arrays = [(cq.zeros(1, dtype), np.ones(1, dtype)) for dtype in TYPES]
    others = [(each, each) for each in (True, 2, 2.0, 2j, np.float32(2), np.float64(2))]
    operations = [
        (each, each)
        for each in (
            operator.add,
            operator.sub,
            operator.mul,
            operator.truediv,
            operator.eq,
            operator.ne,
        )
    ]
    operations.append(
        (lambda *both: cq.where(True, *both), lambda *both: np.where(True, *both))
    )
    for (ours, numpys), (x, a), (y, b) in itertools.product(
        operations, arrays, arrays + others
    ):
        assert outcome(ours, x, y) == outcome(numpys, a, b), (ours, a, b)
        assert outcome(ours, y, x) == outcome(numpys, b, a), (ours, b, a)
    names = "abs cos exp expm1 floor imag isnan log log1p real sin sqrt tanh".split()
    for name, (x, a) in itertools.product(names, arrays):
        assert outcome(getattr(cq, name), x) == outcome(getattr(np, name), a), (name, a)
    assert (cq.zeros(1, np.float32) + np.int8([1])).dtype == np.float32


def mixed(xp: object, a: object, b: object, i: object, m: object) -> list:
    """Exact expressions, which together use every operator."""
    comparisons = [
        a < b,
        a <= b,
        a > b,
        a >= b,
        a == b,
        a != b,
        m & (a > 0),
        m | (a > 0),
        m ^ (a > 0),
        ~m,
        m + (a > 0),
        m * (a > 0),
        m < (a > 0),
        xp.isnan(a),
        xp.where(m, a > 0, b > 0),
        xp.minimum(m, a > 0),
        xp.maximum(m, a > 0),
        a.astype(bool),
    ]
    return [
        sum(each * 2**place for place, each in enumerate(comparisons)),
        xp.where(m, xp.maximum(a, b) * -a, abs(xp.minimum(a, b)) / 4)
        + xp.floor(a / 2)
        + (1 - a) ** 2
        + 8 / (abs(i) * 0 + 2)
        + xp.square(b)
        + xp.imag(a),
        i**5 - i**0 + xp.where(m, -i, xp.maximum(i, 1)) + (b / 2).astype(np.int64),
    ]


def test_operators_give_numpys_values() -> None:
    a, b = whole_numbers((2, 200), float)
    a[:3] = np.nan, np.inf, -0.0
    operands = (
        a,
        b.astype(np.float32),
        whole_numbers((200,), int, 1),
        whole_numbers((200,), bool, 2),
    )
    with np.errstate(invalid="ignore"):
        expected = mixed(np, *operands)
    for ours, numpys in zip(
        mixed(cq, *map(cq.asarray, operands)), expected, strict=True
    ):
        assert_same(ours, numpys)


def test_real_functions() -> None:
    """Row i of the result is function i. OpenCL allows the worst of them 16 ulp."""
    a = np.linspace(0.1, 3, 50)
    x = cq.asarray(a)
    names = "cos exp expm1 log log1p sin sqrt tanh".split()
    results = [getattr(cq, name)(x) for name in names] + [
        cq.erf(x),
        cq.power(x, x),
        x**0.5,
    ]
    expected = [getattr(np, name)(a) for name in names] + [
        np.vectorize(math.erf)(a),
        a**a,
        a**0.5,
    ]
    row, table = cq.asarray(np.arange(len(results), dtype=float)[:, None]), 0.0
    for index, result in enumerate(results):
        table = cq.where(row == index, result, table)
    np.testing.assert_allclose(
        np.asarray(table), expected, rtol=16 * np.finfo(float).eps
    )


def test_complex_functions() -> None:
    a = normal((30,), np.complex64)

    def formula(xp: object, z: object) -> object:
        return z.conj() * 2j / (abs(z) + 1) + xp.real(z) - 3 * xp.imag(z) + xp.conj(z)

    assert_close(formula(cq, cq.asarray(a)), formula(np, a), 8)


def test_float16_is_rounded_after_each_operation() -> None:
    a = normal((500,), np.float16)
    assert_same((cq.asarray(a) + 100.1) * 3 - 300, (a + np.float16(100.1)) * 3 - 300)


def test_dropping_imaginary_parts_warns() -> None:
    with pytest.warns(np.exceptions.ComplexWarning):
        real = cq.asarray([1 + 2j]).astype(float)
    assert_same(real, [1.0])


def launches_of(function: Callable) -> int:
    """Of its second run, since PoCL builds a kernel by launching it."""
    for _ in range(2):
        cq.wait()
        before = cq.statistics().launches
        _result = function()
        cq.wait()
    return cq.statistics().launches - before


def test_a_chain_of_operations_is_one_kernel() -> None:
    x, y = cq.ones(9), cq.ones(9)
    assert launches_of(lambda: (x + y) * x - y) == 1
    assert launches_of(lambda: operator.iadd(x, y)) == 1


def test_values_are_those_at_the_time_of_the_call() -> None:
    x, host = cq.ones((2, 2)), np.ones((2, 2))
    results = [x + host]
    host[...] = 10
    results.append(x + host)
    x[0] = 2
    results.append(x.T + x.T)
    x += x
    results.append(x + x)
    cq.matmul(host, host, out=x)
    expected = (
        [[2, 2], [2, 2]],
        [[11, 11], [11, 11]],
        [[4, 2], [4, 2]],
        [[8, 8], [4, 4]],
    )
    for result, values in zip(results, expected, strict=True):
        assert_same(result, np.array(values, float))


def test_writing_to_a_result_leaves_what_was_made_from_it() -> None:
    x = cq.ones(2)
    first = x + x
    second = first + x
    first[...] = 0
    assert_same(second, [3.0, 3.0])
    assert_same(x, [1.0, 1.0])


def test_a_long_loop_keeps_few_arrays_alive() -> None:
    total = cq.zeros(1000)
    cq.wait()
    before = cq.statistics().devices[0].live_bytes
    for _ in range(700):
        total = total + cq.asarray(np.ones(1000))
    assert cq.statistics().devices[0].live_bytes - before < 700 * 8000 // 4
    assert_same(total, np.full(1000, 700.0))


def test_numpys_ufuncs_stay_on_the_devices() -> None:
    x = cq.ones(2)
    for result in np.add(x, x), np.ones(2) + x:
        assert isinstance(result, cq.Array)
        assert_same(result, [2.0, 2.0])


def test_an_operator_defers_to_a_foreign_operand() -> None:
    class Other:
        def __radd__(self, other: object) -> str:
            return "theirs"

    assert cq.ones(2) + Other() == "theirs"


@pytest.mark.parametrize(
    ("code", "error", "message"),
    [
        ("x + cq.zeros(2)", ValueError, r"\(3,\) and \(2,\) do not broadcast"),
        ("x += cq.zeros((2, 3))", ValueError, "does not fit"),
        ("i += 0.5", TypeError, "float64 cannot be stored in an array of int64"),
        ("i + 2**70", OverflowError, "too large"),
        ("i**-1", ValueError, "astype"),
        ("i**i", TypeError, "astype"),
        ("i & i", TypeError, "only bool"),
        ("-(x > 0)", TypeError, "use ~"),
        ("x * 1j < 0", TypeError, "abs, real or imag"),
        ("x % 2", TypeError, "floor"),
        ("np.arctan(x)", TypeError, "numpy.arctan does not take.*np.asarray"),
        ("np.add.reduce(x)", TypeError, "numpy.add.reduce"),
        ("a = np.zeros(3); a += x", TypeError, "with out"),
        ("np.sort(x)", TypeError, "numpy.sort does not take.*np.asarray"),
        ("np.linalg.norm(x)", TypeError, "norm does not take"),
    ],
)
def test_bad_input_is_named(code: str, error: type, message: str) -> None:
    with pytest.raises(error, match=message):
        exec(code, {"cq": cq, "np": np, "x": cq.zeros(3), "i": cq.zeros(3, int)})
