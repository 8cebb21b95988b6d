"""Factorizations and solvers. As in LAPACK's tests, an error may be 30 n roundoffs."""

from collections.abc import Callable

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clquilt as cq
from cases import anywhere, assert_close, assert_same, normal, seeds

sizes = st.integers(0, 6)
batches = st.sampled_from([(), (), (), (0,), (1,), (3,)])
few = settings(max_examples=30)
ROUNDOFFS = 30 * 6


def adjoint(a: np.ndarray) -> np.ndarray:
    return a.swapaxes(-1, -2).conj()


def well_conditioned(shape: tuple, dtype: object = float, seed: int = 0) -> np.ndarray:
    return normal(shape, dtype, seed) + 8 * np.eye(*shape[-2:], dtype=dtype)


def call(
    function: Callable, data: st.DataObject, *arrays: np.ndarray, **options: object
) -> object:
    """The results on the host, with the arguments in any layout and placement."""
    given = [data.draw(anywhere(each)) for each in arrays]
    results = function(*given, **options)
    for each, array in zip(given, arrays, strict=True):
        np.testing.assert_array_equal(np.asarray(each), array)

    def checked(result: object) -> object:
        if not isinstance(result, int):
            assert isinstance(result, cq.Array) == (cq.Array in map(type, given))
        return np.asarray(result)

    return [*map(checked, results)] if isinstance(results, tuple) else checked(results)


@st.composite
def systems(draw: st.DrawFn) -> tuple[np.ndarray, np.ndarray]:
    n, batch, seed = draw(sizes), draw(batches), draw(seeds)
    a = well_conditioned((*draw(st.sampled_from([batch, ()])), n, n), float, seed)
    return a, normal(
        draw(st.sampled_from([(n,), (n, 2), (n, 0), (*batch, n, 3)])), float, seed
    )


def solution(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """NumPy 2's rule for a vector, in any version."""
    sides = b[:, None] if b.ndim == 1 else b
    x = np.linalg.solve(a, sides[(None,) * (a.ndim - sides.ndim)])
    return x[..., 0] if b.ndim == 1 else x


@given(systems(), st.data())
def test_solve(system: tuple, data: st.DataObject) -> None:
    assert_close(call(cq.linalg.solve, data, *system), solution(*system), ROUNDOFFS)


@given(systems(), st.sampled_from("NTC"), st.booleans(), st.booleans(), st.data())
def test_solve_triangular(
    system: tuple, trans: str, lower: bool, unit: bool, data: st.DataObject
) -> None:
    a, b = system[0] / 8, system[1]
    x = call(
        cq.linalg.solve_triangular,
        data,
        a,
        b,
        trans=trans,
        lower=lower,
        unit_diagonal=unit,
    )
    triangle = np.tril(a) if lower else np.triu(a)
    if unit:
        triangle = np.where(np.eye(a.shape[-1]), 1, triangle)
    assert_close(
        x, solution(triangle if trans == "N" else adjoint(triangle), b), ROUNDOFFS
    )


@few
@given(batches, sizes, seeds, st.data())
def test_inverse_and_determinants(
    batch: tuple, n: int, seed: int, data: st.DataObject
) -> None:
    a = well_conditioned((*batch, n, n), float, seed)[..., ::-1]
    assert_close(call(cq.linalg.inv, data, a), np.linalg.inv(a), ROUNDOFFS)
    assert_close(call(cq.linalg.det, data, a), np.linalg.det(a), ROUNDOFFS)
    sign, log_abs = call(cq.linalg.slogdet, data, a)
    assert_same(sign, np.linalg.slogdet(a)[0])
    assert_close(log_abs, np.linalg.slogdet(a)[1], ROUNDOFFS)


@few
@given(batches, sizes, st.booleans(), st.data())
def test_cholesky_and_eigh_read_one_triangle(
    batch: tuple, n: int, upper: bool, data: st.DataObject
) -> None:
    root = well_conditioned((*batch, n, n))
    a = root @ adjoint(root)
    half = np.where(np.tri(n).T if upper else np.tri(n), a, np.nan)
    factor = call(cq.linalg.cholesky, data, half, upper=upper)
    assert_close(adjoint(factor) if upper else factor, np.linalg.cholesky(a), ROUNDOFFS)
    uplo = "U" if upper else "L"
    w, v = call(cq.linalg.eigh, data, half, UPLO=uplo)
    assert_close(w, np.linalg.eigvalsh(a), ROUNDOFFS)
    assert_close(v * w[..., None, :] @ adjoint(v), a, ROUNDOFFS)
    assert_close(call(cq.linalg.eigvalsh, data, half, UPLO=uplo), w, ROUNDOFFS)


@given(batches, sizes, sizes, st.sampled_from(["reduced", "complete", "r"]), st.data())
def test_qr(batch: tuple, m: int, n: int, mode: str, data: st.DataObject) -> None:
    a = well_conditioned((*batch, m, n))
    ours, numpys = call(cq.linalg.qr, data, a, mode=mode), np.linalg.qr(a, mode)
    for part, expected in (
        [(ours, numpys)] if mode == "r" else zip(ours, numpys, strict=True)
    ):
        assert_close(part, expected, ROUNDOFFS)


@few
@given(batches, sizes, sizes, st.booleans(), st.data())
def test_svd_and_pinv(
    batch: tuple, m: int, n: int, full: bool, data: st.DataObject
) -> None:
    a = well_conditioned((*batch, m, n))
    u, s, vh = call(cq.linalg.svd, data, a, full_matrices=full)
    expected = np.linalg.svd(a, full)
    assert (u.shape, vh.shape) == (expected[0].shape, expected[2].shape)
    assert_close(s, expected[1], ROUNDOFFS)
    k = min(m, n)
    assert_close(u[..., :k] * s[..., None, :] @ vh[..., :k, :], a, ROUNDOFFS)
    for product in adjoint(u) @ u, vh @ adjoint(vh):
        assert_close(product, np.eye(product.shape[-1]) + 0 * product, ROUNDOFFS)
    assert_close(call(cq.linalg.svd, data, a, compute_uv=False), s, ROUNDOFFS)
    assert_close(call(cq.linalg.pinv, data, a), np.linalg.pinv(a), ROUNDOFFS)


@few
@given(sizes, sizes, st.sampled_from([(), (0,), (2,)]), st.booleans(), st.data())
def test_lstsq(
    m: int, n: int, sides: tuple, deficient: bool, data: st.DataObject
) -> None:
    a, b = well_conditioned((m, n)), normal((m, *sides), float, 1)
    if deficient and n > 1:
        a[:, -1] = a[:, 0]
    ours, numpys = call(cq.linalg.lstsq, data, a, b), np.linalg.lstsq(a, b, None)
    assert ours[2] == numpys[2]
    for index in 0, 1, 3:
        assert_close(ours[index], numpys[index], ROUNDOFFS)


def test_rcond_cuts_off_small_singular_values() -> None:
    a = np.diag([1, 1e-3])
    assert_close(cq.linalg.pinv(a, 0.01), np.diag([1.0, 0]), ROUNDOFFS)
    assert [cq.linalg.lstsq(a, [1, 1], rcond)[2] for rcond in (0.01, -1, None)] == [
        1,
        2,
        2,
    ]


def test_truncated_svd_finds_a_low_rank() -> None:
    a = normal((40, 3), float) @ normal((3, 30), float, 1)
    u, s, vh = cq.linalg.truncated_svd(a, 3, seed=7)
    assert_close(s, np.linalg.svd(a)[1][:3], 30 * 40)
    assert_close(u * s @ vh, a, 30 * 40)


def test_complex_results_are_conjugated_as_numpys() -> None:
    a, b = well_conditioned((4, 4), np.complex64), normal((4,), np.complex64)
    factor = cq.linalg.cholesky(a @ adjoint(a), upper=True)
    assert_close(adjoint(factor) @ factor, a @ adjoint(a), ROUNDOFFS)
    solved = cq.linalg.solve_triangular(cq.asarray(a), b, "C")
    assert_close(solved, np.linalg.solve(adjoint(np.triu(a)), b), ROUNDOFFS)


def test_a_complex_svd_gives_the_adjoint_of_v() -> None:
    a = well_conditioned((4, 4), np.complex64)
    u, s, vh = cq.linalg.svd(a)
    assert_close(u * s @ vh, a, ROUNDOFFS)


def test_results_have_numpys_fields_and_types() -> None:
    a = [[2, 1], [1, 2]]
    assert cq.linalg.eigh(a)._fields == ("eigenvalues", "eigenvectors")
    assert cq.linalg.qr(a)._fields == ("Q", "R")
    assert cq.linalg.svd(a)._fields == ("U", "S", "Vh")
    assert cq.linalg.slogdet(np.ones((2, 2)))._asdict() == {
        "sign": 0,
        "logabsdet": -np.inf,
    }
    assert isinstance(cq.linalg.det(a), np.float64)
    assert_close(cq.linalg.solve(np.float32(a), [3, 3]), [1.0, 1.0], ROUNDOFFS)


@pytest.mark.parametrize(
    ("axis", "orders"),
    [
        (-1, [None, 1, np.inf, -np.inf, 0, 3]),
        ((1, 2), ["fro", 1, -1, np.inf, 2, -2, "nuc"]),
        ((2, 0), [1, np.inf, 2]),
        (None, [None]),
    ],
)
def test_norms_of_a_batch(axis: object, orders: list) -> None:
    a = normal((2, 3, 4), float)
    for order in orders:
        result = cq.linalg.norm(cq.asarray(a), order, axis, keepdims=order == 1)
        assert_close(
            result, np.linalg.norm(a, order, axis, keepdims=order == 1), ROUNDOFFS
        )


def test_the_norm_of_a_whole_array_does_not_overflow() -> None:
    assert_close(cq.linalg.norm([3e200, 4e200]), 5e200, 2)
    assert_close(cq.linalg.norm(cq.asarray([[3e200], [4e200]])), 5e200, 2)
    assert_same(cq.linalg.norm(np.zeros((0, 2))), 0.0)


@pytest.mark.parametrize(
    ("code", "error", "message"),
    [
        ("solve(np.ones((2, 2)), [1, 1])", np.linalg.LinAlgError, "singular"),
        ("inv([np.eye(2), np.ones((2, 2))])", np.linalg.LinAlgError, "matrix 1 of a"),
        ("cholesky(-np.eye(2))", np.linalg.LinAlgError, "^a is not positive definite"),
        ("eigh([[np.nan]])", np.linalg.LinAlgError, "NaN"),
        ("inv(np.ones((2, 3)))", np.linalg.LinAlgError, "must be square"),
        ("svd([1.0])", np.linalg.LinAlgError, "must be a matrix"),
        ("lstsq(np.eye(2), [1, 2, 3])", np.linalg.LinAlgError, "as many rows"),
        ("solve(np.eye(2), [1, 2, 3])", ValueError, "needs 2 rows"),
        ("solve(np.ones((3, 2, 2)), np.ones((3, 2)))", ValueError, "batch of vectors"),
        ("solve(np.eye(2), 1)", ValueError, "needs 2 rows"),
        ("inv(np.eye(2, dtype='f2'))", TypeError, "astype"),
        ("qr(np.eye(2), 'raw')", ValueError, "'reduced'"),
        ("eigh(np.eye(2), 'X')", ValueError, "UPLO"),
        ("solve_triangular(np.eye(2), [1, 1], 'H')", ValueError, "trans"),
        ("truncated_svd(np.eye(2), 3)", ValueError, "from 0 to 2"),
        ("truncated_svd(np.eye(2), 1, iterations=-1)", ValueError, "iterations"),
        ("norm([1.0], 'fro')", ValueError, "no norm of vectors"),
        ("norm(np.eye(2), 3)", ValueError, "no norm of matrices"),
    ],
)
def test_bad_input_is_named(code: str, error: type, message: str) -> None:
    assert cq.linalg.LinAlgError is np.linalg.LinAlgError
    with pytest.raises(error, match=message):
        exec(code, {"np": np, **vars(cq.linalg)})
