"""Compares products from Python with the same from C++, on the first device."""

import argparse
import json
import shutil
import subprocess
import sys
from collections.abc import Callable
from math import ceil
from statistics import median
from typing import Any

import numpy as np

import clquilt as cq
from clquilt import _core, _streams
from timing import relative_error, seconds_of, verdict

CPP_TYPES = {"float32": "float", "float64": "double"}


def run_bench(bench: str, arguments: str) -> Any:
    command = [bench, *arguments.split(), "--json"]
    return json.loads(
        subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    )


def product_seconds(a: cq.Array, b: cq.Array, repeats: int, count: int = 1) -> float:
    """The median time of a product, with one wait for `count` of them, once warm."""

    def multiply() -> None:
        for _ in range(count):
            _ = a @ b
        cq.wait()

    times = [seconds_of(multiply) for _ in range(repeats + 1)]
    return median(times[1:]) / count


def compare_rates(bench: str, n: int, dtype: str, rounds: int) -> bool:
    generator = np.random.default_rng(0)
    a, b = (np.asfortranarray(generator.uniform(-1, 1, (n, n)), dtype) for _ in "ab")
    x, y = cq.asarray(a), cq.asarray(b)
    # As many as clquilt-bench enqueues back to back.
    count = ceil(0.02 / product_seconds(x, y, 1))
    ours, theirs = [], []
    for _ in range(rounds):
        ours.append(product_seconds(x, y, 5, count))
        report = run_bench(bench, f"gemm -n {n} --type {CPP_TYPES[dtype]} --repeats 5")
        theirs.append(report["results"][0]["clquilt"]["median_seconds"])
    probe = generator.uniform(-1, 1, n)
    error = relative_error(np.asarray(x @ y) @ probe, a @ (b @ probe))
    bound = n * float(np.finfo(dtype).eps)
    python, cpp = (2e-9 * n**3 / median(times) for times in (ours, theirs))
    print(
        f"n = {n}, {dtype}: {python:.1f} GFLOP/s from Python and {cpp:.1f} from C++, "
        f"ratio {python / cpp:.2f}; {verdict(error, bound)}"
    )
    return error <= bound


def added_microseconds(call: Callable[[], object], bare: Callable[[], object]) -> float:
    """The two take turns, and each is timed up to its return on an idle device."""
    times: tuple[list[float], list[float]] = [], []
    for _ in range(5000):
        for function, record in zip((call, bare), times, strict=True):
            record.append(seconds_of(function))
            cq.wait()
    return 1e6 * (median(times[0]) - median(times[1]))


def compare_small_calls(bench: str) -> bool:
    a = np.random.default_rng(0).integers(-3, 4, (32, 32)).astype(np.float32)
    x, y = cq.asarray(a), cq.asarray(a)
    stream, left, right = (
        _streams.current().native,
        x._value.stored(),
        y._value.stored(),
    )
    added = added_microseconds(
        lambda: x @ y, lambda: _core.product(stream, left, right, a.shape)
    )
    print(f"n = 32: x @ y takes {added:.1f} us longer than the binding that it calls")
    python = 1e6 * product_seconds(x, y, 2000)
    cpp = 1e6 * run_bench(bench, "latency")["product"]["median_seconds"]
    error = relative_error(x @ y, a @ a)
    print(
        f"n = 32: with a new result and a wait, {python:.1f} us from Python; into an old "
        f"result and with a wait, {cpp:.1f} us from C++; {verdict(error, 0)}"
    )
    return error == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--bench", default="clquilt-bench", help="the path of that program"
    )
    parser.add_argument("-n", type=int, nargs="+", default=[2048, 4096])
    parser.add_argument("--rounds", type=int, default=3, help="turns for each language")
    options = parser.parse_args()
    if shutil.which(options.bench) is None:
        parser.error(
            f"{options.bench} was not found: scripts/bench builds it, and --bench names it"
        )
    print(cq.devices()[0].name)
    right = [compare_small_calls(options.bench)]
    for n in options.n:
        right += [
            compare_rates(options.bench, n, each, options.rounds) for each in CPP_TYPES
        ]
    return 0 if all(right) else 3


if __name__ == "__main__":
    sys.exit(main())
