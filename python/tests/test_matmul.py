"""The matrix product."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes

import clquilt as cq
from cases import TYPES, anywhere, assert_same, seeds, whole_numbers

product_shapes = mutually_broadcastable_shapes(
    signature=np.matmul.signature, max_dims=1, min_side=0, max_side=5
)


@settings(max_examples=200)
@given(product_shapes, seeds, st.sampled_from(["automatic", "always"]), st.data())
def test_any_shapes_strides_and_placements(
    shapes: tuple, seed: int, split: str, data: st.DataObject
) -> None:
    a, b = (
        whole_numbers(shape, float, seed + i)
        for i, shape in enumerate(shapes.input_shapes)
    )
    x, y = data.draw(anywhere(a)), data.draw(anywhere(b))
    with cq.stream(split=split):
        result = cq.matmul(x, y)
    assert isinstance(result, cq.Array) == (cq.Array in (type(x), type(y)))
    assert_same(result, a @ b)


@given(product_shapes, st.data())
def test_out_takes_the_result(shapes: tuple, data: st.DataObject) -> None:
    a, b = (
        whole_numbers(shape, float, i) for i, shape in enumerate(shapes.input_shapes)
    )
    out = data.draw(anywhere(np.full(shapes.result_shape, np.nan)))
    assert cq.matmul(data.draw(anywhere(a)), data.draw(anywhere(b)), out=out) is out
    assert_same(np.asarray(out, float), a @ b)


@pytest.mark.parametrize("first", [*TYPES, "int8", "uint16"])
def test_host_types_promote_as_in_numpy(first: str) -> None:
    # Each floating type of a result builds a kernel.
    others = {"float16": ["float16", "float32"], "complex64": ["float64"]}
    for second in others.get(first, [first, "float32", "int8"]):
        a, b = whole_numbers((3, 40), first), whole_numbers((40, 2), second, 1)
        assert_same(cq.matmul(a, b), a @ b)


def test_array_types_promote_as_in_numpy() -> None:
    for first, second in ("int64", "float32"), ("int64", "int64"):
        a, b = whole_numbers((3, 4), first), whole_numbers((4, 2), second, 1)
        assert_same(cq.asarray(a) @ cq.asarray(b), a @ b)


def test_lists_and_scalars() -> None:
    assert_same(cq.matmul([[1, 2], [3, 4]], [1, 1]), [3, 7])
    assert isinstance(cq.matmul([1.0, 2.0], [3.0, 4.0]), np.float64)
    assert_same([[1.0, 2.0]] @ cq.ones(2), [3.0])
    assert_same(np.ones((1, 2)) @ cq.ones(2), [2.0])


def test_out_may_be_an_operand() -> None:
    a = whole_numbers((4, 4), float)
    x, host = cq.asarray(a), a.copy()
    view = x[:]
    x @= x
    cq.matmul(host, host, out=host)
    assert_same(view, a @ a)
    assert_same(host, a @ a)


def flops() -> float:
    cq.wait()
    return sum(device.flops for device in cq.statistics().devices)


def test_a_matrix_times_its_transpose_computes_one_triangle() -> None:
    a = whole_numbers((301, 300), float)
    for x in a, cq.asarray(a):
        before = flops()
        assert_same(cq.matmul(x.T, x), a.T @ a)
        assert flops() - before < 0.75 * 2 * 301 * 300**2
        assert_same(cq.matmul(x[1:].T, x[:-1]), a[1:].T @ a[:-1])
        assert_same(cq.matmul(x[1:], x[1:]), a[1:] @ a[1:])


@pytest.mark.parametrize("order", "CF")
def test_memory_maps_are_not_copied(order: str, tmp_path: Path) -> None:
    a, b = whole_numbers((2, 300, 300), float)
    np.save(tmp_path / "a.npy", np.array(a, order=order))
    mapped = np.load(tmp_path / "a.npy", mmap_mode="r")
    out = np.memmap(tmp_path / "c", float, "w+", shape=(299, 300), order=order)
    tracemalloc.start()
    cq.matmul(mapped[1:, 1:], b[1:], out=out)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < a.nbytes // 10
    assert_same(out, a[1:, 1:] @ b[1:])


def test_a_broadcast_array_is_an_input_but_no_output() -> None:
    ones = np.broadcast_to(1.0, (3, 3))
    assert_same(cq.matmul(ones, ones), np.full((3, 3), 3.0))
    with pytest.raises(ValueError, match="read-only"):
        cq.matmul(np.eye(3), np.eye(3), out=ones)


@pytest.mark.parametrize(
    ("code", "error", "message"),
    [
        ("x @ x", ValueError, r"\(2, 3\) and \(2, 3\) do not match"),
        ("x @ 2", ValueError, "no scalar"),
        ("cq.zeros((2, 1, 1)) @ cq.zeros((3, 1, 1))", ValueError, "broadcast"),
        ("cq.matmul(x, x.T, out=np.zeros(2))", ValueError, "out has the shape"),
        ("cq.matmul(x, x.T, out=np.zeros((2, 2), int))", TypeError, "int64"),
        ("cq.matmul(x, x.T, out=[])", TypeError, "must be an array"),
        ("cq.matmul([2**27], [2**27])", OverflowError, r"astype\(float\)"),
        ("cq.matmul(np.longdouble([1]), [1])", TypeError, "no type float128"),
        ("cq.plan_matmul(x[None], x.T)", ValueError, "matrices and vectors"),
    ],
)
def test_bad_input_is_named(code: str, error: type, message: str) -> None:
    with pytest.raises(error, match=message):
        exec(code, {"cq": cq, "np": np, "x": cq.zeros((2, 3))})
