"""Making arrays, views of them, assignment and conversion."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import basic_indices

import clquilt as cq
from cases import (
    PLACEMENTS,
    TYPES,
    anywhere,
    assert_same,
    on_devices,
    on_host,
    placements,
    shapes,
    whole_numbers,
)


def indices(shape: tuple[int, ...]) -> st.SearchStrategy:
    return basic_indices(shape, max_dims=3, allow_newaxis=True)


@given(shapes(), st.sampled_from(TYPES), placements, st.data())
def test_values_come_back_as_they_went(
    shape: tuple, dtype: str, placement: cq.Placement, data: st.DataObject
) -> None:
    # Copying a batch may take a kernel for each type.
    values = whole_numbers(shape, dtype if len(shape) < 3 else float)
    x = cq.asarray(data.draw(on_host(values)), placement=placement)
    assert (x.ndim, x.size) == (values.ndim, values.size)
    assert_same(x, values)


@given(shapes(), st.data())
def test_views_of_views_equal_numpys(shape: tuple, data: st.DataObject) -> None:
    expected = np.arange(np.prod(shape), dtype=float).reshape(shape)
    x = data.draw(on_devices(expected))
    for _ in range(2):
        key = data.draw(indices(expected.shape))
        x, expected = x[key], np.asarray(expected[key])
        if data.draw(st.booleans()):
            x, expected = x.T, expected.T
        assert_same(x, expected)
        assert_same(x.copy(), expected)


@given(shapes(), placements, st.data())
def test_assignment_changes_only_the_view(
    shape: tuple, placement: cq.Placement, data: st.DataObject
) -> None:
    expected = np.zeros(shape)
    x = cq.zeros(shape, placement=placement)
    key = data.draw(indices(shape))
    view_shape = np.shape(expected[key])
    values = whole_numbers(
        view_shape[data.draw(st.integers(0, len(view_shape))) :], float
    )
    x[key] = data.draw(anywhere(values))
    expected[key] = values
    assert_same(x, expected)


@pytest.mark.parametrize("name", PLACEMENTS)
def test_overlapping_assignments_read_the_old_values(name: str) -> None:
    expected = np.arange(25.0).reshape(5, 5)
    x = cq.asarray(expected, placement=PLACEMENTS[name]())
    for each in x, expected:
        each[1:] = each[:-1]
        each += each.T
        each[:] = each[::-1]
        each[:, ::2] += each[0, ::2]
        each[2, 3] += each[0, 1]
    assert_same(x, expected)


def test_a_view_shares_elements_and_a_scalar_does_not() -> None:
    x = cq.zeros((2, 3))
    row, turned, scalar, same = x[1], x.T, x[1, 2], x[1, 2, ...]
    x[1, 2] = 5
    assert (float(row[2]), float(turned[2, 1]), float(same), float(scalar)) == (
        5,
        5,
        5,
        0,
    )


def test_asarray_copies_a_host_array_at_once() -> None:
    values = np.ones(4)
    x = cq.asarray(values)
    values[:] = 2
    assert_same(x, np.ones(4))


def test_asarray_keeps_an_array_unless_it_must_change() -> None:
    x = cq.asarray([1, 2])
    assert cq.asarray(x) is x
    assert cq.asarray(x, int, placement=cq.devices()[0]) is x
    moved = cq.asarray(x, float, placement=cq.pinned())
    assert moved.placement == cq.pinned()
    assert_same(moved, [1.0, 2.0])


def test_asarray_converts_as_numpy_does() -> None:
    assert_same(cq.asarray(np.uint8([1, 200])), [1, 200])
    assert_same(cq.asarray([0.0, 0.5], bool), [False, True])
    assert_same(cq.asarray([1.9, -1.9], int), [1, -1])
    assert_same(cq.asarray(np.broadcast_to(2.0, (2, 3))), np.full((2, 3), 2.0))
    unaligned = np.zeros(3, [("flag", "u1"), ("x", "f8")])["x"]
    unaligned[:] = 1, 2, 3
    assert_same(cq.asarray(unaligned), [1.0, 2.0, 3.0])


@pytest.mark.parametrize("name", PLACEMENTS)
def test_results_are_placed_like_the_larger_operand(name: str) -> None:
    placement = PLACEMENTS[name]()
    x = cq.ones((4, 4), placement=placement)
    assert x.placement == (cq.ones(4) + x).placement == placement
    assert (x @ cq.ones((4, 2))).placement == placement


@pytest.mark.parametrize("name", PLACEMENTS)
def test_a_host_operand_is_placed_like_the_other(name: str) -> None:
    placement = PLACEMENTS[name]()
    x = cq.ones((4, 4), placement=placement)
    assert (np.ones((4, 4)) + x).placement == placement
    assert (x[:2] + np.ones((3, 2, 4))).placement == placement


def test_zeros_ones_and_eye() -> None:
    assert_same(cq.zeros(3, complex), np.zeros(3, complex))
    assert_same(cq.zeros((0, 5)), np.zeros((0, 5)))
    assert_same(cq.ones((2, 3, 4)), np.ones((2, 3, 4)))
    assert_same(cq.eye(3), np.eye(3))
    assert_same(cq.eye(3, 5, 1, placement=cq.spread()), np.eye(3, 5, 1))
    assert_same(cq.eye(0), np.eye(0))


def test_one_element_converts_to_a_number() -> None:
    assert (float(cq.asarray(1.5)), complex(cq.asarray(1j))) == (1.5, 1j)
    assert "abc"[cq.asarray(2)] == "c"
    assert cq.asarray([[True]]).item() is True
    assert not cq.asarray([0.0])
    assert f"{cq.asarray(1.5):.2f}" == "1.50"
    assert [float(each) for each in cq.asarray([1.0, 2.0])] == [1, 2]


def test_a_copy_has_its_own_elements() -> None:
    x = cq.zeros(2)
    copies = [x.copy(), copy.copy(x), copy.deepcopy(x), x.astype(float), +x]
    x[...] = 1
    for each in copies:
        assert_same(each, np.zeros(2))


def test_repr_has_numpys_format() -> None:
    assert repr(cq.asarray([[1.0, 2], [3, 4]])) == (
        "Array([[1., 2.],\n       [3., 4.]], dtype=float64)"
    )
    assert repr(cq.zeros((0, 2), bool)) == "Array([], shape=(0, 2), dtype=bool)"


def test_0_dimensions_print_as_a_number() -> None:
    for number in 6.0, 1 / 3, True:
        assert str(cq.asarray(number)) == f"{cq.asarray(number)}" == str(number)


def test_printing_a_large_array_reads_only_its_edges() -> None:
    values = np.arange(200.0 * 300).reshape(200, 300)
    x = cq.asarray(values)
    before = cq.statistics().downloaded_bytes
    assert str(x) == str(values)
    assert cq.statistics().downloaded_bytes - before == 36 * 8
    assert repr(x).endswith("shape=(200, 300), dtype=float64)")


@pytest.mark.parametrize(
    ("code", "error", "message"),
    [
        ("cq.asarray(np.zeros((1, 1, 1, 1)))", ValueError, "at most 3 dimensions"),
        ("cq.asarray(['a'])", TypeError, "numbers"),
        ("cq.asarray(np.uint64([1]))", TypeError, "no type uint64; use"),
        ("cq.asarray(np.ma.array([1.0], mask=True))", TypeError, "mask"),
        ("cq.asarray([1.0], placement='gpu')", TypeError, "placement must be"),
        ("cq.zeros(2, np.int32)", TypeError, "no type int32; use"),
        ("cq.zeros((2, -1))", ValueError, "negative"),
        ("cq.zeros((10**9, 10**9))", MemoryError, "pinned"),
        ("cq.zeros((2**40,) * 3)", MemoryError, "elements"),
        ("cq.array([1])", AttributeError, "use clquilt.asarray"),
        ("cq.dot(x, x)", AttributeError, "use the operator @"),
        ("cq.arange(3)", AttributeError, "numpy.arange on the host"),
        ("cq.linalg.eig(x)", AttributeError, "numpy.linalg.eig on the host"),
        ("cq.devices(0)", TypeError, r"use devices\(\)\[0\]"),
        ("cq.spread(axis=2)", ValueError, "0 or 1"),
        ("cq.Array([1.0])", TypeError, "asarray"),
        ("x[2]", IndexError, "axis 0, of size 2"),
        ("x[0, 0, 0]", IndexError, "3 indices"),
        ("x[[0, 1]]", IndexError, "np.asarray"),
        ("x[x > 0]", IndexError, "clquilt.where"),
        ("x[True]", IndexError, "only integers"),
        ("x[None, None]", ValueError, "at most 3 dimensions"),
        ("x[::0]", ValueError, "zero"),
        ("x[0] = np.ones(2)", ValueError, r"\(2,\) does not broadcast to \(3,\)"),
        ("x[0] = 1j", TypeError, "complex"),
        ("x[0].mT", ValueError, "2 or 3 dimensions"),
        ("bool(x)", ValueError, "any"),
        ("float(x)", TypeError, "not a number"),
        ("len(x[0, 0])", TypeError, "no length"),
        ("x.reshape(6)", AttributeError, r"np.asarray\(x\).reshape"),
        ("x.__array__(copy=False)", ValueError, "copy"),
        ("pickle.dumps(x)", TypeError, "np.asarray"),
    ],
)
def test_bad_input_is_named(code: str, error: type, message: str) -> None:
    with pytest.raises(error, match=message):
        exec(code, {"cq": cq, "np": np, "pickle": pickle, "x": cq.zeros((2, 3))})
