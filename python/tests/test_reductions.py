"""Sums and extremes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import valid_tuple_axes

import clquilt as cq
from cases import assert_same, on_devices, shapes, whole_numbers


def one_axis(ndim: int) -> st.SearchStrategy:
    return st.sampled_from([None, *range(-ndim, ndim)])


@given(shapes(), st.booleans(), st.data())
def test_sums_along_any_axes(shape: tuple, keepdims: bool, data: st.DataObject) -> None:
    a = whole_numbers(shape, float)
    axis = data.draw(one_axis(a.ndim) | valid_tuple_axes(a.ndim))
    x = data.draw(on_devices(a))
    assert_same(x.sum(axis, keepdims=keepdims), a.sum(axis, keepdims=keepdims))


@given(shapes(1, min_side=1), st.booleans(), st.data())
def test_argmax_finds_the_first_in_c_order(
    shape: tuple, keepdims: bool, data: st.DataObject
) -> None:
    a = whole_numbers(shape, float)
    axis = data.draw(one_axis(a.ndim))
    x = data.draw(on_devices(a))
    assert_same(x.argmax(axis, keepdims=keepdims), a.argmax(axis, keepdims=keepdims))


@pytest.mark.parametrize("name", ["min", "max", "argmin", "mean"])
def test_the_other_reductions_pass_nan_on(name: str) -> None:
    a = whole_numbers((5, 8), float)
    a[2, 3] = np.nan
    assert_same(getattr(cq.asarray(a), name)(axis=1), getattr(a, name)(axis=1))


def test_conditions_and_integers_reduce_to_numpys_types() -> None:
    m = np.array([[True, True], [True, False], [False, False]])
    for name in "sum", "mean", "max", "any", "all":
        assert_same(getattr(cq.asarray(m), name)(axis=1), getattr(m, name)(axis=1))
    assert_same(cq.asarray([[2**60, 1]]).sum(axis=1), [2**60 + 1])


def test_float16_sums_in_float32() -> None:
    a = np.float16([[[40000, 40000], [1, 2]], [[-40000, -40000], [3, 4]]])
    assert_same(cq.asarray(a).sum((0, 2)), np.float16([0, 10]))


def test_reductions_of_no_elements() -> None:
    x = cq.zeros((0, 3))
    assert_same(x.max(axis=1), np.zeros(0))
    assert bool(x.all()) and not x.any()
    with pytest.warns(RuntimeWarning, match="no elements"):
        assert_same(x.mean(axis=0), np.full(3, np.nan))
    with pytest.raises(ValueError, match="no max of no elements"):
        x.max(axis=0)


def test_bad_input_is_named() -> None:
    x = cq.zeros((2, 3))
    with pytest.raises(np.exceptions.AxisError):
        x.sum(axis=2)
    with pytest.raises(ValueError, match="twice"):
        x.sum(axis=(1, -1))
    with pytest.raises(TypeError, match="one axis"):
        x.argmax(axis=(0, 1))
    with pytest.raises(TypeError, match="abs, real or imag"):
        (x * 1j).max()
