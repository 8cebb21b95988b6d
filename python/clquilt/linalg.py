"""Factorizations and solvers, with the names and results of numpy.linalg.

If an argument is an Array, so are the results. Otherwise they are NumPy arrays, and the
devices read the arguments where they are. Integers are converted to float64. All but
`lstsq` take a batch of matrices as 3 dimensions.

Unlike NumPy, the factorizations raise LinAlgError if a matrix holds NaN or infinity.
`det`, `slogdet`, `qr`, `norm` and `solve_triangular` pass those on instead.
"""

import numpy.linalg as _numpy_linalg
from numpy.linalg import LinAlgError

from . import _missing
from ._linalg import (
    cholesky,
    det,
    eigh,
    eigvalsh,
    inv,
    lstsq,
    norm,
    pinv,
    qr,
    slogdet,
    solve,
    solve_triangular,
    svd,
    svdvals,
    truncated_svd,
)

__all__ = [
    "LinAlgError",
    "cholesky",
    "det",
    "eigh",
    "eigvalsh",
    "inv",
    "lstsq",
    "norm",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "solve_triangular",
    "svd",
    "svdvals",
    "truncated_svd",
]

_missing.advise(globals(), _numpy_linalg)
