"""Makes calls into the library in a way that Ctrl-C can interrupt.

Python handles a signal only while its main thread runs Python code. So a call that may
wait for long goes to a thread of its own, and the main thread waits for that. An
interrupted call goes on there, and keeps its operands alive until it ends.

A call may wait for long if it is large and waits for its own result, or if much work is
queued before it. Work is counted in floating-point operations.
"""

import atexit
import math
import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

from . import _streams
from ._streams import Stream, current

_T = TypeVar("_T")

# Moving an element takes about as long as this many operations of a product.
WORK_PER_ELEMENT = 200
_WORK_PER_CALL = 1e5
_POLL_SECONDS = 0.05

# An upper bound on the work that is queued.
_backlog = 0.0
# The calls that run on threads of their own, and those that no later call may pass.
_detached: set["_DetachedCall"] = set()
_barrier: set["_DetachedCall"] = set()
# The first failure that was seen in passing, and that `drain` has yet to raise.
_unreported: Exception | None = None


def call(function: Callable[..., _T], work: float, waits: bool, *arguments: Any) -> _T:
    """Call a function of _core on the current stream.

    `waits` says whether it returns only when its work is done.
    """
    global _backlog
    stream = current()
    if _barrier:
        _await(_barrier)
    brief = stream.brief_work
    is_long = (_backlog > brief and not _is_idle()) or (waits and work > brief)
    _backlog += work + _WORK_PER_CALL
    if stream.reports is None and not (is_long and _is_main_thread()):
        return function(stream.native, *arguments)
    return _call_detached(stream, function, arguments)


def call_in_place(
    function: Callable[..., None], work: float, waits: bool, *arguments: Any
) -> None:
    """The same for a call that changes an Array, which later calls may read."""
    try:
        call(function, work, waits, *arguments)
    except BaseException:
        _barrier.update(_detached.copy())
        raise


def drain() -> None:
    """Wait for every call so far, and raise the first failure not yet reported."""
    global _backlog, _unreported
    _await(_detached.copy())
    is_brief = _backlog <= current().brief_work
    for stream in list(_streams.shared.values()):
        while not stream.native.wait_for(math.inf if is_brief else _POLL_SECONDS):
            pass
    _backlog = 0.0
    failure, _unreported = _unreported, None
    if failure is not None:
        raise failure


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _is_idle() -> bool:
    global _backlog, _unreported
    streams = list(_streams.shared.values())
    try:
        if _detached or not all(stream.native.wait_for(0) for stream in streams):
            return False
    except Exception as failure:
        _unreported = _unreported or failure
        return False
    _backlog = 0.0
    return True


def _await(calls: set["_DetachedCall"]) -> None:
    for each in calls.copy():
        while not each.wait_briefly():
            pass
    calls.clear()


class _DetachedCall:
    """A call on a thread of its own. An interrupt at any point leaves it in order."""

    def __init__(self, function: Callable[[], Any]) -> None:
        self._function = function
        self._claimed = threading.Lock()
        self._running = threading.Lock()
        self._running.acquire()
        self._has_ended = False
        self._result: Any = None
        self._error: BaseException | None = None

    def start(self) -> None:
        try:
            _detached.add(self)
            threading.Thread(target=self._run, name="clquilt", daemon=True).start()
        except RuntimeError:  # no new thread, as during exit
            self._run()
        except BaseException:
            if self._claimed.acquire(blocking=False):
                self._end()
            raise

    def wait_briefly(self) -> bool:
        """Whether it has ended."""
        if not self._has_ended:
            self._running.acquire(timeout=_POLL_SECONDS)
        return self._has_ended

    def outcome(self) -> Any:
        if self._error is not None:
            raise self._error
        return self._result

    def _run(self) -> None:
        if self._claimed.acquire(blocking=False):
            try:
                self._result = self._function()
            except BaseException as error:
                self._error = error
            self._end()

    def _end(self) -> None:
        del self._function  # with its operands
        _detached.discard(self)
        self._has_ended = True
        self._running.release()


def _call_detached(
    stream: Stream, function: Callable[..., _T], arguments: tuple[Any, ...]
) -> _T:
    def run() -> _T:
        result = function(stream.native, *arguments)
        if stream.reports is not None:
            stream.native.wait_for(math.inf)
        return result

    detached = _DetachedCall(run)
    detached.start()
    has_ended = False
    while not has_ended:
        has_ended = detached.wait_briefly()
        stream.deliver_progress()
    return cast(_T, detached.outcome())


@atexit.register
def _finish_detached() -> None:
    """Keep the interpreter alive for the calls that use its arrays."""
    # After an uncaught KeyboardInterrupt, Python ends the process by SIGINT.
    is_script = not hasattr(sys, "ps1")
    if not _detached or (
        is_script and getattr(sys, "last_type", None) is KeyboardInterrupt
    ):
        return
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _await(_detached.copy())


# A forked child has none of those threads.
os.register_at_fork(after_in_child=_detached.clear)
os.register_at_fork(after_in_child=_barrier.clear)
