"""Times three whole jobs against CuPy, or where that is not installed against NumPy.

Both run the same code, from host arrays to an answer on the host, in full precision.
"""

import argparse
import importlib
import importlib.util
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import sqrt
from statistics import median
from typing import Any

import numpy as np
import numpy.typing as npt

import clquilt as cq
from timing import relative_error, seconds_of, verdict

HostArray = npt.NDArray[Any]


@dataclass(frozen=True)
class Library:
    name: str
    xp: Any
    solve_triangular: Callable[..., Any]
    to_host: Callable[[Any], HostArray] = np.asarray
    # What it must do to a host array before it can multiply it.
    operand: Callable[[HostArray], Any] = np.asarray
    release_memory: Callable[[], None] = lambda: None


def find_peer() -> Library:
    if importlib.util.find_spec("cupy"):
        cupy = importlib.import_module("cupy")
        solver = importlib.import_module("cupyx.scipy.linalg").solve_triangular
        release = cupy.get_default_memory_pool().free_all_blocks
        name = f"CuPy {cupy.__version__}"
        return Library(name, cupy, solver, cupy.asnumpy, cupy.asarray, release)
    if not importlib.util.find_spec("scipy"):
        sys.exit("NumPy has no triangular solver: install SciPy, or CuPy")
    return Library(
        "NumPy", np, importlib.import_module("scipy.linalg").solve_triangular
    )


def pca(library: Library, data: HostArray) -> HostArray:
    """The variances along the ten leading components, from the projected data."""
    xp = library.xp
    x = xp.asarray(data)
    x = x - x.mean(axis=0)
    _, vectors = xp.linalg.eigh(x.T @ x)
    scores = x @ vectors[:, -10:]
    return library.to_host(xp.square(scores).mean(axis=0))


def gaussian_process(
    library: Library, points: HostArray, targets: HostArray, queries: HostArray
) -> HostArray:
    """The posterior means and variances at the queries."""
    xp, solve = library.xp, library.solve_triangular

    def covariance(a: Any, b: Any) -> Any:
        squares = xp.square(a).sum(axis=1)[:, None] + xp.square(b).sum(axis=1)
        return xp.exp(a @ b.T - 0.5 * squares)

    x, y, q = xp.asarray(points), xp.asarray(targets), xp.asarray(queries)
    factor = xp.linalg.cholesky(covariance(x, x) + 0.1 * xp.eye(len(x), dtype=x.dtype))
    v = solve(factor, covariance(x, q), lower=True)
    means = solve(factor, y, lower=True) @ v
    variances = 1 - xp.square(v).sum(axis=0)
    return np.stack([library.to_host(means), library.to_host(variances)])


def ridge(library: Library, data: HostArray, targets: HostArray) -> HostArray:
    """The weights. clquilt reads the data where it is."""
    xp = library.xp
    x, y = library.operand(data), library.operand(targets)
    gram = xp.asarray(xp.matmul(x.T, x)) + xp.eye(x.shape[1], dtype=x.dtype)
    return library.to_host(xp.linalg.solve(gram, xp.matmul(x.T, y)))


def try_out(library: Library, dtype: str) -> None:
    """Fail at once if the library lacks a part, such as CuPy's NVRTC or cuSOLVER."""
    data = np.eye(20, 10, dtype=dtype)
    targets = np.ones(20, dtype)
    pca(library, data)
    gaussian_process(library, data, targets, data)
    ridge(library, data, targets)


def compare(
    title: str,
    libraries: list[Library],
    repeats: int,
    job: Callable[..., HostArray],
    *inputs: HostArray,
) -> bool:
    """The first run of each library builds kernels and gives the answer that is checked."""
    answers, times = [], []
    for library in libraries:
        answers.append(job(library, *inputs))
        times.append(
            median(seconds_of(partial(job, library, *inputs)) for _ in range(repeats))
        )
        library.release_memory()
    error = relative_error(*answers)
    bound = 10 * sqrt(np.finfo(inputs[0].dtype).eps)
    print(
        f"{title}: clquilt {times[0]:.3f} s, {libraries[1].name} {times[1]:.3f} s, "
        f"speed ratio {times[1] / times[0]:.2f}; {verdict(error, bound)}",
        flush=True,
    )
    return error <= bound


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--scale", type=float, help="a factor for all extents: 1 on a GPU, else 0.125"
    )
    parser.add_argument("--type", choices=["float32", "float64"], default="float64")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    scale = options.scale or (1 if cq.devices()[0].kind == "gpu" else 0.125)
    rows, cols, points, queries = (
        max(int(scale * n), 10) for n in (200_000, 4000, 16_000, 1000)
    )
    libraries = [Library("clquilt", cq, cq.linalg.solve_triangular), find_peer()]
    print(", ".join(device.name for device in cq.devices()), "in", options.type)
    try_out(libraries[1], options.type)

    def normal(*shape: int) -> HostArray:
        values: HostArray = generator.standard_normal(shape, options.type)
        return values

    generator = np.random.default_rng(0)
    data = normal(rows, cols)
    data[:, :10] *= np.arange(2, 12)  # leading components that stand apart
    x = normal(points, 4)
    jobs: list[tuple[str, Callable[..., HostArray], list[HostArray]]] = [
        (f"PCA of {rows} x {cols}", pca, [data]),
        (
            f"Gaussian process of {points} points",
            gaussian_process,
            [x, np.sin(x[:, 0]), normal(queries, 4)],
        ),
        (
            f"ridge regression on {rows} x {cols}",
            ridge,
            [data, data @ normal(cols) + normal(rows)],
        ),
    ]
    with cq.stream(math="full"):
        right = [
            compare(title, libraries, options.repeats, job, *inputs)
            for title, job, inputs in jobs
        ]
    return 0 if all(right) else 3


if __name__ == "__main__":
    sys.exit(main())
