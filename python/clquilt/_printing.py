"""An array as text, in NumPy's format. Of a large one, only the edges are read."""

from itertools import product
from math import prod

import numpy as np

from ._values import Value


def _is_abridged(value: Value) -> bool:
    return prod(value.shape) > np.get_printoptions()["threshold"]


def elements_text(value: Value, separator: str = " ", prefix: str = "") -> str:
    if not _is_abridged(value):
        return np.array2string(value.download(), separator=separator, prefix=prefix)
    edge = np.get_printoptions()["edgeitems"]
    # Each long axis keeps one element between its edges, which NumPy prints as "...".
    shape = [min(extent, 2 * edge + 1) for extent in value.shape]
    corners = np.zeros(shape, value.dtype)
    parts = [
        [slice(edge), slice(-edge, None)] if extent > 2 * edge else [slice(None)]
        for extent in value.shape
    ]
    for key in product(*parts):
        corners[key] = value.select(key).download()
    return np.array2string(corners, separator=separator, prefix=prefix, threshold=0)


def represent(value: Value) -> str:
    hides_shape = _is_abridged(value) or 0 in value.shape
    shape = f", shape={value.shape}" if hides_shape else ""
    return f"Array({elements_text(value, ', ', 'Array(')}{shape}, dtype={value.dtype})"
