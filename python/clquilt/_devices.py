"""The open devices, and their statistics."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, Literal, TypeAlias

from . import _core


@dataclass(frozen=True)
class Device:
    """One of `devices()`. As a placement, it keeps an array in its own memory."""

    index: int
    name: str
    platform: str
    kind: Literal["gpu", "cpu", "other"]
    memory: int
    supports_double: bool


@dataclass(frozen=True)
class DeviceStatistics:
    """One device's kernel launches, the operations of its products, and its memory.

    A device is `dropped` after it has failed.
    """

    launches: int
    flops: float
    emulated_flops: float
    live_bytes: int
    peak_bytes: int
    dropped: bool


@dataclass(frozen=True)
class Statistics:
    """Totals since the first use.

    Bytes go between devices by migration, or are staged through the host.
    """

    launches: int
    migrated_bytes: int
    staged_bytes: int
    uploaded_bytes: int
    downloaded_bytes: int
    devices: tuple[DeviceStatistics, ...]


DeviceChoice: TypeAlias = str | Device | Iterable[Device]


def _fields_of(kind: Any, source: object) -> dict[str, Any]:
    return {each.name: getattr(source, each.name, None) for each in fields(kind)}


@cache
def _open_devices() -> tuple[Device, ...]:
    return tuple(
        Device(**_fields_of(Device, info) | {"index": index, "kind": info.kind.name})
        for index, info in enumerate(_core.context().infos())
    )


def devices(selector: str | None = None) -> list[Device]:
    """The open devices, or those among them that a selector such as "gpu" names.

    The first use of clquilt opens the devices that the environment variable
    CLQUILT_DEVICES names, or else all of them, the fastest first. A selector that
    matches no device raises RuntimeError.
    """
    if selector is None:
        return list(_open_devices())
    if not isinstance(selector, str):
        raise TypeError(
            f'devices takes a selector such as "gpu", not {selector!r}; for the first '
            "device, use devices()[0]"
        )
    return [_open_devices()[index] for index in _core.context().select(selector)]


def chosen(choice: DeviceChoice) -> tuple[Device, ...]:
    if isinstance(choice, str):
        return tuple(devices(choice))
    result: tuple[Any, ...] = (
        tuple(choice) if isinstance(choice, Iterable) else (choice,)
    )
    if not all(isinstance(each, Device) for each in result):
        raise TypeError(
            'devices must be a selector such as "gpu", or items of clquilt.devices(), '
            f"not {choice!r}"
        )
    if not result:
        raise ValueError("the list of devices is empty")
    return result


def statistics() -> Statistics:
    """What the devices have done so far. Call `wait` first to count queued work."""
    totals = _core.context().statistics()
    each_device = tuple(
        DeviceStatistics(**_fields_of(DeviceStatistics, device))
        for device in totals.devices
    )
    return Statistics(**_fields_of(Statistics, totals) | {"devices": each_device})
