"""Times plain NumPy with the drop-in preloaded and without it, in two processes that take turns."""

import argparse
import functools
import multiprocessing
import os
import statistics
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from time import sleep
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from timing import seconds_of, verdict

Matrix = npt.NDArray[np.float64]


class Job(NamedTuple):
    """`run` takes a and b. `residual` also takes its result, and a unit vector."""

    run: Callable[[Matrix, Matrix], Any]
    residual: Callable[[Matrix, Matrix, Any, Matrix], Matrix]


JOBS = {
    "matmul": Job(np.matmul, lambda a, b, c, x: c @ x - a @ (b @ x)),
    "solve": Job(
        lambda a, b: np.linalg.solve(a, b[0]),
        lambda a, b, y, x: (a @ y - b[0]) / np.linalg.norm(y),
    ),
    "cholesky": Job(
        lambda a, b: np.linalg.cholesky(a),
        lambda a, b, f, x: f @ (f.T @ x) - a @ x,
    ),
    "inv": Job(
        lambda a, b: np.linalg.inv(a),
        lambda a, b, f, x: (a @ (f @ x) - x) / np.linalg.norm(f),
    ),
    "qr": Job(
        lambda a, b: np.linalg.qr(a),
        lambda a, b, f, x: f.Q @ (f.R @ x) - a @ x,
    ),
    "eigh": Job(
        lambda a, b: np.linalg.eigh(a),
        lambda a, b, f, x: f[1] @ (f[0] * (f[1].T @ x)) - a @ x,
    ),
    "svd": Job(
        lambda a, b: np.linalg.svd(a),
        lambda a, b, f, x: f.U @ (f.S * (f.Vh @ x)) - a @ x,
    ),
}


@functools.lru_cache(maxsize=1)
def operands(n: int, positive_definite: bool) -> tuple[Matrix, Matrix]:
    """Random matrices with norms of a few units."""
    a, b = np.random.default_rng(1).standard_normal((2, n, n)) / np.sqrt(n)
    return a + a.T + 6 * np.eye(n) if positive_definite else a, b


def measure(name: str, n: int) -> tuple[float, float]:
    """The seconds of one call, and the residual of its result."""
    job = JOBS[name]
    a, b = operands(n, name in ("cholesky", "eigh"))
    calls = max(1, 10**7 // (n + 8) ** 3)
    results = [None]

    def repeat() -> None:
        for _ in range(calls):
            results[0] = job.run(a, b)

    seconds = seconds_of(repeat) / calls
    x = np.random.default_rng(2).standard_normal(n)
    residual = job.residual(a, b, results[0], x / np.linalg.norm(x))
    return seconds, float(np.linalg.norm(residual))


def start_process(preload: str) -> ProcessPoolExecutor:
    os.environ["LD_PRELOAD"] = preload
    process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    process.submit(int).result()  # starts it while the variable has this value
    return process


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="the path of libclquilt_blas.so")
    parser.add_argument("-n", type=int, nargs="+", default=[4, 64, 500, 2000])
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument(
        "--warm-up", type=int, default=3, help="untimed calls with the drop-in"
    )
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    library = str(options.library.resolve(strict=True))
    all_right = True
    with start_process("") as plain, start_process(library) as preloaded:
        for name in options.jobs:
            for n in options.n:
                times: dict[object, list[float]] = {plain: [], preloaded: []}
                error = 0.0
                for turn in range(-options.warm_up, options.repeats):
                    for process in (preloaded,) if turn < 0 else (plain, preloaded):
                        sleep(0.15)  # until the other's OpenBLAS threads stop spinning
                        seconds, residual = process.submit(measure, name, n).result()
                        error = float(np.maximum(error, residual))
                        if turn >= 0:
                            times[process].append(seconds)
                without, ours = map(statistics.median, times.values())
                bound = 100 * n * float(np.finfo(np.float64).eps)
                all_right &= error <= bound
                print(
                    f"{name} n = {n}: {ours * 1e3:.4g} ms, {without * 1e3:.4g} ms without,",
                    f"{without / ours:.2f} x; {verdict(error, bound)}",
                    flush=True,
                )
    sys.exit(not all_right)


if __name__ == "__main__":
    main()
