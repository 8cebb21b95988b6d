"""Operators and functions."""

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
from clquilt import _calls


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
    assert_same(y + x, b + a)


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


Stack = Callable[[list], np.ndarray]


@pytest.fixture
def stack(monkeypatch: pytest.MonkeyPatch) -> Stack:
    """Computes many vectors with one kernel, as the rows of a matrix of float64."""
    monkeypatch.setattr(cq._elementwise, "_MAX_OPERATIONS", 500)

    def rows(vectors: list) -> np.ndarray:
        row, table = cq.asarray(np.arange(len(vectors), dtype=float)[:, None]), 0.0
        for index, vector in enumerate(vectors):
            table = cq.where(row == index, vector, table)
        return np.asarray(table)

    return rows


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
        *comparisons,
        xp.where(m, xp.maximum(a, b) * -a, abs(xp.minimum(a, b)) / 4)
        + xp.floor(a / 2)
        + (1 - a) ** 2
        + 8 / (abs(i) * 0 + 2)
        + xp.square(b)
        + xp.imag(a),
        i**5 - i**0 + xp.where(m, -i, xp.maximum(i, 1)) + (b / 2).astype(np.int64),
    ]


def test_operators_give_numpys_values(stack: Stack) -> None:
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
    results = mixed(cq, *map(cq.asarray, operands))
    assert [each.dtype for each in results] == [each.dtype for each in expected]
    assert_same(stack(results), expected)


def test_real_functions(stack: Stack) -> None:
    """OpenCL allows the worst of them 16 ulp."""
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
    np.testing.assert_allclose(stack(results), expected, rtol=16 * np.finfo(float).eps)


def test_complex_functions() -> None:
    a = normal((30,), np.complex64)

    def formula(xp: object, z: object) -> object:
        with pytest.warns(np.exceptions.ComplexWarning):
            real = z.astype(np.float32)
        parts = xp.real(z) - 3 * xp.imag(z) + real
        return z.conj() * 2j / (abs(z) + 1) + parts + xp.conj(z)

    assert_close(formula(cq, cq.asarray(a)), formula(np, a), 8)


def test_float16_is_rounded_after_each_operation() -> None:
    a = normal((500,), np.float16)
    assert_same((cq.asarray(a) + 100.1) * 3 - 300, (a + np.float16(100.1)) * 3 - 300)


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
    assert launches_of(lambda: sum([x, y] * 5, y)) == 1
    assert launches_of(lambda: operator.iadd(x, y)) == 1


def test_values_are_those_at_the_time_of_the_call() -> None:
    x, y, host = cq.ones((2, 2)), cq.ones((2, 2)), np.ones((2, 2))
    results = [x + host]
    host[...] = 10
    results.append(x + host)
    x[0] = 2
    results.append(x.T + y.T)
    x += y
    results.append(x + y)
    cq.matmul(host, host, out=x)
    expected = (
        [[2, 2], [2, 2]],
        [[11, 11], [11, 11]],
        [[3, 2], [3, 2]],
        [[4, 4], [3, 3]],
    )
    for result, values in zip(results, expected, strict=True):
        assert_same(result, np.array(values, float))


def test_writing_to_a_result_leaves_what_was_made_from_it() -> None:
    x, y = cq.ones(2), cq.ones(2)
    first = x + y
    second = +first
    first[...] = 0
    assert_same(second, [2.0, 2.0])
    assert_same(x, [1.0, 1.0])


def test_a_long_loop_keeps_few_arrays_alive() -> None:
    total = cq.zeros(1000)
    cq.wait()
    before = cq.statistics().devices[0].live_bytes
    for _ in range(700):
        total = total + cq.asarray(np.ones(1000))
    _calls.drain()  # unlike cq.wait, it leaves the last chain uncomputed
    assert cq.statistics().devices[0].live_bytes - before < 700 * 8000 // 4
    assert_same(total, np.full(1000, 700.0))


def test_unread_results_do_not_slow_down_later_writes() -> None:
    x, y, weights = cq.ones(2), cq.ones(2), cq.zeros(2)
    history = []
    for _ in range(300):
        history.append(x + y)
        weights += x
    assert len(cq._values._deferred) < 150
    assert_same(history[0], [2.0, 2.0])


def test_numpys_ufuncs_stay_on_the_devices() -> None:
    x = cq.ones(2)
    for result in np.add(x, [1.0, 1.0]), np.ones(2) + x:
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
