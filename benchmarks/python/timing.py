"""What the benchmarks share."""

import time
from collections.abc import Callable

import numpy as np
import numpy.typing as npt


def seconds_of(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def relative_error(actual: npt.ArrayLike, expected: npt.ArrayLike) -> float:
    """The largest difference, as a part of the largest expected value."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    return float(np.abs(actual - expected).max() / np.abs(expected).max())


def verdict(error: float, bound: float) -> str:
    return f"error {error:.0e}, " + ("right" if error <= bound else "WRONG")
