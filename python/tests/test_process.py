"""Interrupts, exit, forks, a machine with no driver, and `python -m clquilt`."""

import os
import signal
from pathlib import Path

import pytest

from cases import run_python

# A second thread sends SIGINT once the product is under way. It can do so only if the
# main thread has released the GIL.
INTERRUPTED = """
    import os, signal, sys, threading, time
    import numpy as np, clquilt as cq

    signal.signal(signal.SIGINT, signal.default_int_handler)
    n, waiting = int(sys.argv[1]), threading.Event()
    small = np.ones((3, 3))
    assert (cq.matmul(small, small) == 3).all()

    def done():
        return sum(each.flops for each in cq.statistics().devices) / (2 * n**3)

    def interrupt():
        waiting.wait()
        while done() < 1e-4:
            time.sleep(0.001)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt).start()
    a = np.zeros((n, n))
    try:
        with cq.stream(tile=256):
            exec(sys.argv[2])
        time.sleep(300)
    except KeyboardInterrupt:
        print("unfinished" if done() < 1 else "finished")
        del a
        print(cq.matmul(small, small)[0, 0], flush=True)
        exec(sys.argv[3])
"""
ON_HOST = "waiting.set(); cq.matmul(a, a)"
QUEUED = "x = cq.zeros((n, n)); c = x @ x; waiting.set(); "


@pytest.mark.parametrize(
    "wait",
    [
        ON_HOST,
        QUEUED + "np.asarray(c[0])",
        QUEUED + "cq.wait()",
        QUEUED + "[c.__setitem__(0, x[0]) for _ in range(5000)]",
        "with cq.stream(progress=id): waiting.set(); x = cq.zeros((n, n)); x @ x",
    ],
)
def test_ctrl_c_interrupts_a_wait_and_leaves_the_devices_usable(wait: str) -> None:
    result = run_python("-c", INTERRUPTED, "6000", wait, "raise")
    assert result.stdout.split() == ["unfinished", "3.0"], result.stderr
    assert result.returncode == -signal.SIGINT


def test_exit_waits_for_an_interrupted_call_on_host_arrays() -> None:
    result = run_python("-c", INTERRUPTED, "2000", ON_HOST, "sys.exit(7)")
    assert (result.returncode, result.stderr) == (7, "")


def test_exit_with_work_in_flight_is_clean() -> None:
    code = """
        import threading, clquilt as cq

        def forever():
            while True:
                cq.ones(3)[0].item()
                started.set()

        started = threading.Event()
        threading.Thread(target=forever, daemon=True).start()
        started.wait()
        x = cq.zeros((500, 500))
        results = [x @ x for _ in range(10)] + [x + x]
    """
    result = run_python("-c", code)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_forked_child_gets_advice_and_the_parent_goes_on() -> None:
    code = """
        import os, sys, clquilt as cq
        x = cq.ones(2)
        if os.fork() == 0:
            for use in (lambda: x @ x, lambda: cq.zeros(1), lambda: repr(x), cq.wait):
                try:
                    use()
                except RuntimeError as error:
                    print("forked" in str(error) and "spawn" in str(error))
            sys.exit(3)
        print(os.waitstatus_to_exitcode(os.wait()[1]), float(x @ x))
    """
    result = run_python("-c", code)
    assert result.stdout.split() == ["True"] * 4 + ["3", "2.0"], result.stderr


def test_with_no_driver_the_first_use_names_a_package(tmp_path: Path) -> None:
    code = "import clquilt as cq; print('imported'); cq.matmul([1.0], [1.0])"
    no_driver = {"OCL_ICD_VENDORS": str(tmp_path), "OCL_ICD_FILENAMES": ""}
    result = run_python("-c", code, env=os.environ | no_driver)
    assert result.stdout == "imported\n"
    assert "RuntimeError" in result.stderr
    assert "apt install pocl-opencl-icd" in result.stderr


def test_host_operands_may_exceed_the_devices() -> None:
    code = """
        import numpy as np, clquilt as cq
        a = np.random.default_rng(0).integers(-3, 4, (600, 600)).astype(float)
        assert (cq.matmul(a, a) == a @ a).all()
        root = np.eye(600) + np.eye(600, k=-1)
        assert (cq.linalg.cholesky(root @ root.T) == root).all()
        assert (np.asarray(a + cq.asarray(a, placement=cq.pinned())) == 2 * a).all()
        print(max(each.peak_bytes for each in cq.statistics().devices) <= 2**21 < a.nbytes)
        cq.asarray(a)
    """
    result = run_python("-c", code, env=os.environ | {"CLQUILT_MEMORY_LIMIT": "2M"})
    assert result.stdout == "True\n", result.stderr
    assert "MemoryError" in result.stderr and "pinned()" in result.stderr


def test_a_script_runs_under_the_drop_in(tmp_path: Path) -> None:
    script = tmp_path / "my script.py"
    script.write_text(
        "import sys\n"
        "print(__name__, sys.argv[1:], 'libclquilt_blas' in open('/proc/self/maps').read())\n"
        "sys.exit(5 if sys.flags.no_user_site else 'the option -s was lost')\n"
    )
    result = run_python("-s", "-m", "clquilt", str(script), "-h", "two words")
    assert result.stdout == "__main__ ['-h', 'two words'] True\n", result.stderr
    assert result.returncode == 5


def test_with_no_script_it_prints_its_usage() -> None:
    result = run_python("-m", "clquilt")
    assert result.returncode == 2
    assert result.stderr.startswith("usage: python -m clquilt script.py")
