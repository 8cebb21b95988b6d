"""Inputs for the tests, and the comparison with NumPy."""

import subprocess
import sys
import textwrap
from collections.abc import Callable

import numpy as np
import numpy.typing as npt
from hypothesis import strategies as st
from hypothesis.extra import numpy as numpy_st

import clquilt as cq

STANDARD_TYPES = ["float32", "float64", "complex64", "complex128"]
TYPES = ["bool", "int64", "float16", *STANDARD_TYPES]

PLACEMENTS: dict[str, Callable[[], cq.Placement]] = {
    "first": lambda: cq.devices()[0],
    "second": lambda: cq.devices()[1],
    "rows": cq.spread,
    "columns": lambda: cq.spread(axis=1),
    "pinned": cq.pinned,
}
placements = st.sampled_from(list(PLACEMENTS)).map(lambda name: PLACEMENTS[name]())
seeds = st.integers(0, 2**32)


def shapes(
    min_dims: int = 0, max_dims: int = 3, min_side: int = 0
) -> st.SearchStrategy:
    return numpy_st.array_shapes(
        min_dims=min_dims, max_dims=max_dims, min_side=min_side, max_side=6
    )


def whole_numbers(
    shape: tuple[int, ...], dtype: npt.DTypeLike, seed: int = 0
) -> np.ndarray:
    """Their sums and products are exact in any order, so results must equal NumPy's."""
    real, imaginary = np.random.default_rng(seed).integers(-3, 4, (2, *shape))
    kind = np.dtype(dtype).kind
    return np.array(
        real + 1j * imaginary if kind == "c" else real > 0 if kind == "b" else real
    ).astype(dtype)


def normal(shape: tuple[int, ...], dtype: npt.DTypeLike, seed: int = 0) -> np.ndarray:
    real, imaginary = np.random.default_rng(seed).standard_normal((2, *shape))
    return np.array(
        real + 1j * imaginary if np.dtype(dtype).kind == "c" else real, dtype
    )


@st.composite
def embedded(draw: st.DrawFn, values: np.ndarray) -> tuple[np.ndarray, tuple]:
    """A larger array in either order, and the index that gives `values` from it."""
    steps = [draw(st.sampled_from([1, 1, 1, 2, -1])) for _ in values.shape]
    margin = draw(st.integers(0, 1))
    spans = [
        extent * abs(step) for extent, step in zip(values.shape, steps, strict=True)
    ]
    whole = np.full([span + 2 * margin for span in spans], 99).astype(values.dtype)
    if whole.ndim > 1 and draw(st.booleans()):
        whole = whole.swapaxes(-1, -2).copy().swapaxes(-1, -2)
    key = tuple(
        slice(margin, margin + span, step)
        if step > 0
        else slice(-1 - margin, -1 - margin - span, step)
        for span, step in zip(spans, steps, strict=True)
    )
    whole[key] = values
    return whole, (*key, ...)


@st.composite
def on_host(draw: st.DrawFn, values: np.ndarray) -> np.ndarray:
    """The values with any strides and byte order."""
    whole, key = draw(embedded(values))
    if draw(st.integers(0, 4)) == 4:
        whole = whole.astype(whole.dtype.newbyteorder())
    return whole[key]


@st.composite
def on_devices(draw: st.DrawFn, values: np.ndarray) -> cq.Array:
    """The values with any strides and placement."""
    whole, key = draw(embedded(values))
    return cq.asarray(whole, placement=draw(placements))[key]


def anywhere(values: np.ndarray) -> st.SearchStrategy:
    return on_host(values) | on_devices(values)


def assert_same(actual: object, expected: npt.ArrayLike) -> None:
    """The same shape, type and values."""
    expected = np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_array_equal(np.asarray(actual), expected, strict=True)


def assert_close(actual: object, expected: npt.ArrayLike, roundoffs: float) -> None:
    """The same shape and type, and values within that many epsilons of the largest."""
    expected = np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    bound = roundoffs * np.finfo(expected.dtype).eps * np.abs(expected).max(initial=0)
    assert np.abs(np.asarray(actual) - expected).max(initial=0) <= bound


def run_python(*arguments: str, **options: object) -> subprocess.CompletedProcess:
    command = [sys.executable, *map(textwrap.dedent, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, timeout=300, **options
    )
