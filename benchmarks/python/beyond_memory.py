"""Times a product of two host arrays that together exceed the first device's memory."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import numpy.typing as npt

import clquilt as cq
from timing import relative_error, seconds_of, verdict


def whole_numbers(rows: int, cols: int, period: int) -> npt.NDArray[np.float64]:
    """Random rows that repeat, since drawing them all would take minutes."""
    block = np.random.default_rng(period).integers(-3, 4, (period, cols)).astype(float)
    result = np.empty((rows, cols))

    def fill(first: int) -> None:
        result[first : first + period] = block[: rows - first]

    with ThreadPoolExecutor() as pool:
        list(pool.map(fill, range(0, rows, period)))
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
    # With prime periods, a tile that is read from the wrong place changes the result.
    a, b = whole_numbers(k, n, 1009).T, whole_numbers(k, n, 1013)
    c = np.ones((n, n))
    with cq.stream(math="full"):
        cq.matmul(a[:, :n], b[:n], out=c)  # builds the kernels
        seconds = seconds_of(lambda: cq.matmul(a, b, out=c))
    probe = np.random.default_rng(0).integers(1, 4, n).astype(float)
    error = relative_error(c @ probe, a @ (b @ probe))
    print(
        f"{n} x {k} by {k} x {n} in float64, {size / 1e9:.1f} GB: {seconds:.2f} s, "
        f"{2e-9 * n * n * k / seconds:.0f} GFLOP/s; {verdict(error, 0)}\n"
        f"{device.name} used at most {cq.statistics().devices[0].peak_bytes / 1e9:.1f} "
        f"of its {device.memory / 1e9:.1f} GB"
    )
    return 0 if error == 0 else 3


if __name__ == "__main__":
    sys.exit(main())
