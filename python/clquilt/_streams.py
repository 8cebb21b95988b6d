"""Streams: where and how calls run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from enum import Enum
from functools import cache
from operator import index
from typing import Literal, NamedTuple, TypeVar

from . import _core, _devices
from ._devices import Device, DeviceChoice

_E = TypeVar("_E", bound=Enum)

# The floating-point operations that a slow device does in a fraction of a second.
_BRIEF_ON_CPU = 2e9
_BRIEF_ON_GPU = 1e11


class Progress(NamedTuple):
    """How far a call has come. `fraction` rises, and is 1 when `routine` has ended."""

    routine: str
    fraction: float


@dataclass(frozen=True)
class _Options:
    devices: tuple[Device, ...]
    math: _core.Math | None = None
    split: _core.Split = _core.Split.automatic
    tile: int = 0
    reproducible: bool = False
    progress: Callable[[Progress], object] | None = None


class Stream:
    """A stream of the library, with what Python needs to know about it."""

    def __init__(self, options: _Options) -> None:
        context = _core.context()
        self.options = options
        self.reports = None if options.progress is None else _core.ProgressReports()
        self.native = _core.make_stream(
            context,
            [device.index for device in options.devices],
            options.split,
            options.tile,
            options.math,
            options.reproducible,
            self.reports,
        )
        self.home = context.on_device(options.devices[0].index)
        has_gpu = any(device.kind == "gpu" for device in options.devices)
        self.brief_work = _BRIEF_ON_GPU if has_gpu else _BRIEF_ON_CPU

    def deliver_progress(self) -> None:
        if self.reports is not None and self.options.progress is not None:
            for report in self.reports.take():
                self.options.progress(Progress(*report))


# The streams without a callback, which are kept and used again. Only their calls can
# outlast the Python call that made them.
shared: dict[_Options, Stream] = {}
_innermost: ContextVar[Stream | None] = ContextVar("stream", default=None)


def _stream_with(options: _Options) -> Stream:
    if options.progress is not None:
        return Stream(options)
    return shared.get(options) or shared.setdefault(options, Stream(options))


@cache
def _default() -> Stream:
    return _stream_with(_Options(tuple(_devices.devices())))


def current() -> Stream:
    return _innermost.get() or _default()


def _member(kind: type[_E], name: str) -> _E:
    if name not in kind.__members__:
        choices = ", ".join(map(repr, kind.__members__))
        option = kind.__name__.lower()
        raise ValueError(f"stream: {option} must be one of {choices}, not {name!r}")
    return kind[name]


@contextmanager
def stream(
    *,
    devices: DeviceChoice | None = None,
    math: Literal["full", "tf32", "emulated"] | None = None,
    split: Literal["automatic", "always"] | None = None,
    tile: int | None = None,
    reproducible: bool | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> Iterator[None]:
    """Set where and how this thread's calls run, within a `with` block.

    An option that is not given stays as it is outside the block.

    devices:
        The devices that may compute: a selector such as "gpu", or items of
        `devices()`. New arrays go to the first of them.
    math:
        "tf32" lets float32 products round their inputs to 11 bits. "emulated" lets
        large products use narrower tensor cores, within the error bound of "full".
    split:
        With "always", every device gets a part of a product, even if that is slower.
    tile:
        The largest extent of a product's tiles. With 0 the planner chooses.
    reproducible:
        Whether a call must give the same bits every time.
    progress:
        Called with a `Progress` during products, factorizations and solvers, on the
        calling thread. Each call then returns only when it has ended.
    """
    options = current().options
    if devices is not None:
        options = replace(options, devices=_devices.chosen(devices))
    if math is not None:
        options = replace(options, math=_member(_core.Math, math))
    if split is not None:
        options = replace(options, split=_member(_core.Split, split))
    if tile is not None:
        options = replace(options, tile=index(tile))
    if reproducible is not None:
        options = replace(options, reproducible=bool(reproducible))
    if progress is not None:
        if not callable(progress):
            raise TypeError(f"stream: progress must be a function, not {progress!r}")
        options = replace(options, progress=progress)
    token = _innermost.set(_stream_with(options))
    try:
        yield
    finally:
        _innermost.reset(token)
