"""Dense linear algebra on every OpenCL device of a machine at once.

    import clquilt as cq

    c = cq.matmul(a, b)      # NumPy arrays in and out
    x = cq.asarray(data)     # stays on a device
    x = x - x.mean(axis=0)
    w, v = cq.linalg.eigh(x.T @ x)

Names, result types and exceptions follow NumPy. Importing opens no device.
"""

import numpy as _numpy

from . import _calls, _core, _missing, _values, linalg
from ._array import Array
from ._creation import asarray, eye, ones, zeros
from ._devices import Device, Statistics, devices, statistics
from ._functions import (
    abs,
    conj,
    cos,
    erf,
    exp,
    expm1,
    floor,
    imag,
    isnan,
    log,
    log1p,
    maximum,
    minimum,
    power,
    real,
    sin,
    sqrt,
    square,
    tanh,
    where,
)
from ._matmul import Plan, matmul, plan_matmul
from ._placements import Placement, pinned, spread
from ._streams import Progress, stream

__version__ = _core.version
__all__ = [
    "Array",
    "Device",
    "Placement",
    "Plan",
    "Progress",
    "Statistics",
    "abs",
    "asarray",
    "conj",
    "cos",
    "devices",
    "erf",
    "exp",
    "expm1",
    "eye",
    "floor",
    "imag",
    "isnan",
    "linalg",
    "log",
    "log1p",
    "matmul",
    "maximum",
    "minimum",
    "ones",
    "pinned",
    "plan_matmul",
    "power",
    "real",
    "sin",
    "spread",
    "sqrt",
    "square",
    "statistics",
    "stream",
    "tanh",
    "wait",
    "where",
    "zeros",
]
_missing.advise(globals(), _numpy)


def wait() -> None:
    """Wait until every Array so far is computed, and raise the first failure.

    Reading an array waits by itself, so this is mainly for timing.
    """
    _values.compute_deferred()
    _calls.drain()
