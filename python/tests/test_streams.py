"""Devices, streams, plans, statistics, progress and threads."""

import io
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from tqdm import tqdm

import clquilt as cq
from cases import assert_same, whole_numbers

A = whole_numbers((96, 96), float)


def devices_that_multiply() -> list[int]:
    cq.wait()
    before = cq.statistics().devices
    assert_same(cq.matmul(A, A), A @ A)
    after = cq.statistics().devices
    return [i for i, device in enumerate(after) if device.flops > before[i].flops]


def test_devices_describe_themselves() -> None:
    first, second = cq.devices()[:2]
    assert (first.index, second.index) == (0, 1)
    assert first.name and first.memory > 0
    assert first in cq.devices(first.kind)
    assert cq.devices("all") == cq.devices()


def test_a_stream_chooses_devices_and_inherits_the_rest() -> None:
    first, second = cq.devices()[:2]
    with cq.stream(split="always", math="emulated", reproducible=True):
        with cq.stream(devices=[first, second]):
            assert devices_that_multiply() == [0, 1]
            assert cq.plan_matmul(A, A).devices == (first, second)
        with cq.stream(devices=second):
            assert devices_that_multiply() == [1]
            assert cq.zeros(1).placement == second
            computed_later = cq.eye(3)
    assert computed_later.placement == second
    assert cq.zeros(1).placement == first


def test_the_math_mode_reaches_the_planner() -> None:
    with cq.stream(math="emulated"):
        assert "emulated" in str(cq.plan_matmul(A, A))
        with cq.stream(math="full"):
            assert "emulated" not in str(cq.plan_matmul(A, A))


def test_a_plan_computes_nothing() -> None:
    x = cq.asarray(A)
    before = cq.statistics().launches
    with cq.stream(tile=32):
        plan = cq.plan_matmul(x, A)
    assert cq.statistics().launches == before
    assert plan.estimated_seconds > 0
    assert "32 x 32" in str(plan)


def test_statistics_count_bytes() -> None:
    before = cq.statistics()
    np.asarray(cq.asarray(A))
    after = cq.statistics()
    assert after.uploaded_bytes - before.uploaded_bytes == A.nbytes
    assert after.downloaded_bytes - before.downloaded_bytes == A.nbytes


@pytest.mark.parametrize("convert", [np.asarray, cq.asarray])
def test_progress_rises_to_1_on_the_calling_thread(convert: Callable) -> None:
    reports, threads = [], set()

    def record(progress: cq.Progress) -> None:
        reports.append(progress)
        threads.add(threading.current_thread())

    x = convert(A)
    with cq.stream(progress=record, tile=32):
        result = cq.matmul(x, x)
    fractions = [each.fraction for each in reports]
    assert len(fractions) > 2 and fractions == sorted(fractions)
    assert reports[-1] == ("matmul", 1)
    assert threads == {threading.current_thread()}
    assert_same(result, A @ A)


def test_progress_fills_a_tqdm_bar() -> None:
    with tqdm(total=1.0, file=io.StringIO()) as bar:
        with cq.stream(progress=lambda p: bar.update(p.fraction - bar.n), tile=32):
            cq.linalg.solve(A + 50 * np.eye(96), A)
        assert bar.n == pytest.approx(1)


def test_an_exception_in_the_callback_reaches_the_caller() -> None:
    with pytest.raises(ZeroDivisionError), cq.stream(progress=lambda _: 1 / 0):
        cq.matmul(A, A)
    assert_same(cq.matmul(A, A), A @ A)


def test_a_call_that_mainly_reads_can_be_interrupted(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    """It has few operations, but a memory map may take minutes to read."""
    stream, threads = cq._streams.current(), []
    monkeypatch.setattr(stream, "brief_work", 10 * A.size)
    monkeypatch.setattr(
        cq._core, "multiply", lambda *_: threads.append(threading.current_thread())
    )
    cq.wait()
    cq.matmul(A, A[0])
    assert threads[0] is not threading.main_thread()


def test_threads_have_their_own_streams_and_share_arrays() -> None:
    shared = cq.asarray(A)

    def work(number: int) -> np.ndarray:
        device = cq.devices()[number % 2]
        with cq.stream(devices=device):
            total = cq.zeros(A.shape)
            for _ in range(20):
                total += shared @ shared
            assert total.placement == device
        return np.asarray(total)

    with ThreadPoolExecutor(6) as pool:
        for total in pool.map(work, range(12)):
            assert_same(total, 20 * A @ A)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        (
            {"math": "fast"},
            ValueError,
            "math must be one of 'full', 'tf32', 'emulated'",
        ),
        ({"split": True}, ValueError, "split must be one of"),
        ({"tile": -1}, ValueError, "tile is -1"),
        ({"devices": []}, ValueError, "empty"),
        ({"devices": 0}, TypeError, "selector"),
        ({"devices": "no such card"}, RuntimeError, "matches no device"),
        ({"devices": "pocl/1000"}, RuntimeError, "sub-devices"),
        ({"progress": 1}, TypeError, "function"),
    ],
)
def test_bad_options_are_named(options: dict, error: type, message: str) -> None:
    with pytest.raises(error, match=message), cq.stream(**options):
        pass
