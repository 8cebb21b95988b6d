"""wheels.py save|compare FILE. Calls each routine through pip's NumPy and SciPy, without the drop-in and with it.

Vectors are defined only up to their signs, so the matrices that they rebuild are compared.
"""

import sys

import numpy as np
from scipy import linalg


def numpy_results(square, definite, tall, wide, b):
    yield "matmul", [square @ b, tall.T @ tall]
    yield "solve", [np.linalg.solve(square, b), np.linalg.inv(square)]
    yield "slogdet", np.linalg.slogdet(square)
    yield "cholesky", [np.linalg.cholesky(definite)]
    w, v = np.linalg.eigh(definite)
    yield "eigh", [w, (v * w) @ v.conj().T, np.linalg.eigvalsh(definite, "U")]
    for a in tall, wide:
        yield "qr", [*np.linalg.qr(a), *np.linalg.qr(a, "complete")]
        u, s, vh = np.linalg.svd(a, full_matrices=False)
        yield "svd", [s, (u * s) @ vh, np.linalg.svdvals(a)]
        u, s, vh = np.linalg.svd(a)
        yield "full svd", [u @ u.conj().T, vh @ vh.conj().T]
        yield "lstsq", np.linalg.lstsq(a, b[: len(a)])
    yield "deficient", np.linalg.lstsq(np.hstack([tall, tall[:, :5]]), b, 1e-4)
    yield "long columns", np.linalg.lstsq(np.tile(tall, (30, 1)), np.tile(b, (30, 1)))[:1]


def scipy_results(square, definite, tall, wide, b):
    def lapack(name, *arguments, **options):
        results = linalg.get_lapack_funcs(name, [square])(*arguments, **options)
        returns_workspace = name[2:] in ("qrf", "gqr", "mqr")
        return (*results[:-2], results[-1]) if returns_workspace else results

    is_real = np.isrealobj(square)
    adjoint = "T" if is_real else "C"
    yield "gemm", [linalg.get_blas_funcs("gemm", [b])(2, square, b, 3, b, trans_a=2)]
    yield "gesv", lapack("gesv", square, b)
    yield "getrf", [*lapack("getrf", tall), *lapack("getrf", wide)]
    lu, pivots, _ = lapack("getrf", square)
    yield "getri", lapack("getri", lu, pivots)
    for trans in 0, 1, 2:
        yield "getrs", lapack("getrs", lu, pivots, b, trans)
        yield "trtrs", lapack("trtrs", definite, b, lower=trans % 2, trans=trans)
    for lower in 0, 1:
        yield "posv", lapack("posv", definite, b, lower)
        factor, _ = lapack("potrf", definite, lower, clean=0)
        yield "potrf", [factor, *lapack("potrs", factor, b, lower), *lapack("potri", factor, lower)]
    yield "indefinite", lapack("potrf", definite - np.diag(definite.diagonal() * (np.arange(70) == 9)))
    qr, tau, *_ = lapack("geqrf", tall)
    yield "geqrf", [qr, tau, *lapack("orgqr" if is_real else "ungqr", qr, tau)]
    for trans in "N", adjoint:
        for side, c in ("L", b), ("R", b.T):
            yield "ormqr", lapack("ormqr" if is_real else "unmqr", side, trans, qr, tau, c, 500)
        for a in tall, wide:
            yield "gels", lapack("gels", a, b, trans)
    yield "gelsd", linalg.lstsq(tall, b)
    for driver in "evr", "evd":
        w, v = linalg.eigh(definite, lower=False, driver=driver)
        yield driver, [w, (v * w) @ v.conj().T]
    yield "some values", [linalg.eigvalsh(definite, subset_by_index=[3, 9])]
    u, s, vh = linalg.svd(wide, full_matrices=False)
    yield "gesdd", [s, (u * s) @ vh]


def all_results():
    generator = np.random.default_rng(1)
    for kind in np.float32, np.float64, np.complex64, np.complex128:
        parts = generator.normal(size=(2, 70, 160))
        data = (parts[0] + 1j * parts[1] if np.dtype(kind).kind == "c" else parts[0]).astype(kind)
        # The large elements fix the pivots, and keep the matrices well conditioned.
        square = generator.permutation(data[:, :70] + 40 * np.eye(70, dtype=kind))
        definite = data[:, :70] + data[:, :70].conj().T + 80 * np.eye(70, dtype=kind)
        inputs = square, definite, square[:, :45], square[:, 20:].T, data[:, 150:]
        for results in numpy_results, scipy_results:
            for number, (name, arrays) in enumerate(results(*inputs)):
                for index, array in enumerate(arrays):
                    yield f"{kind.__name__} {results.__name__} {number} {name} {index}", kind, np.asarray(array)


def main():
    mode, file = sys.argv[1:]
    if mode == "save":
        np.savez(file, **{name: array for name, _, array in all_results()})
        return
    saved = np.load(file)
    for name, kind, array in all_results():
        # LAPACK's threshold is 30 n eps.
        tolerance = 30 * 70 * np.finfo(kind).eps * np.abs(saved[name]).max(initial=0)
        np.testing.assert_allclose(array, saved[name], 0, tolerance, err_msg=name, strict=True)


main()
