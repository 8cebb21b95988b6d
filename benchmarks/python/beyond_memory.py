"""Times a product of two host arrays that together exceed the first device's memory."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import numpy.typing as npt

import clquilt as cq
from timing import relative_error, seconds_of, verdict


def random_matrix(rows: int, cols: int, seed: int) -> npt.NDArray[np.float64]:
    """Uniform in [-0.5, 0.5]. One thread would take minutes to draw it."""
    result = np.empty((rows, cols))

    def fill(first: int) -> None:
        block = result[first : first + 256]
        np.random.default_rng([seed, first]).random(out=block)
        block -= 0.5

    with ThreadPoolExecutor() as pool:
        list(pool.map(fill, range(0, rows, 256)))
    return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-n", type=int, default=16384, help="the result is n x n")
    parser.add_argument(
        "--gigabytes", type=float, help="of both operands: by default 5%% too many"
    )
    options = parser.parse_args()
    device, n = cq.devices()[0], options.n
    size = 1e9 * options.gigabytes if options.gigabytes else 1.05 * device.memory
    if size + 8 * n**2 > 0.9 * os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"):
        parser.error(
            f"the host has no room for {size / 1e9:.1f} GB: lower --gigabytes, and set "
            "CLQUILT_MEMORY_LIMIT to less than that"
        )
    k = int(size / (16 * n))
    a, b = random_matrix(k, n, 1).T, random_matrix(k, n, 2)
    c = np.ones((n, n))
    with cq.stream(math="full"):
        cq.matmul(a[:, :n], b[:n], out=c)  # builds the kernels
        seconds = seconds_of(lambda: cq.matmul(a, b, out=c))
    probe = np.random.default_rng(0).uniform(1, 2, n)
    error = relative_error(c @ probe, a @ (b @ probe))
    bound = 8 * (k + n) ** 0.5 * float(np.finfo(np.float64).eps)
    print(
        f"{n} x {k} by {k} x {n} in float64, {size / 1e9:.1f} GB: {seconds:.2f} s, "
        f"{2e-9 * n * n * k / seconds:.0f} GFLOP/s; {verdict(error, bound)}\n"
        f"{device.name} used at most {cq.statistics().devices[0].peak_bytes / 1e9:.1f} "
        f"of its {device.memory / 1e9:.1f} GB"
    )
    return 0 if error <= bound else 3


if __name__ == "__main__":
    sys.exit(main())
