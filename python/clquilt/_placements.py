"""Where an array's elements live."""

from dataclasses import dataclass
from typing import TypeAlias

from . import _core, _devices
from ._devices import Device, DeviceChoice


@dataclass(frozen=True, repr=False)
class _Spread:
    devices: tuple[Device, ...]
    axis: int

    def __repr__(self) -> str:
        return f"spread({list(self.devices)}, axis={self.axis})"


@dataclass(frozen=True, repr=False)
class _Pinned:
    def __repr__(self) -> str:
        return "pinned()"


Placement: TypeAlias = Device | _Spread | _Pinned


def spread(devices: DeviceChoice | None = None, *, axis: int = 0) -> Placement:
    """A placement that gives each device a part of the array.

    A matrix is cut into runs of rows, or with `axis=1` of columns. A batch is cut into
    runs of matrices.
    """
    if axis not in (0, 1):
        raise ValueError(f"spread: axis must be 0 or 1, not {axis!r}")
    return _Spread(
        _devices.chosen(_devices.devices() if devices is None else devices), axis
    )


def pinned() -> Placement:
    """A placement in page-locked host memory, for arrays that exceed the devices.

    A GPU reads it at the full speed of its link.
    """
    return _Pinned()


def home_of(placement: Placement, column_major: bool = False) -> _core.Home:
    context = _core.context()
    if isinstance(placement, Device):
        return context.on_device(placement.index).ordered(column_major)
    if isinstance(placement, _Pinned):
        return context.pinned().ordered(column_major)
    if isinstance(placement, _Spread):
        # The library deals out runs along the axis that is not contiguous.
        home = context.spread([device.index for device in placement.devices])
        return home.ordered(placement.axis == 1)
    raise TypeError(
        "placement must be an item of clquilt.devices(), clquilt.spread() or "
        f"clquilt.pinned(), not {placement!r}"
    )


def placement_of(home: _core.Home) -> Placement:
    if home.kind is _core.PlacementKind.pinned:
        return _Pinned()
    devices = tuple(_devices.devices()[index] for index in home.devices)
    if home.kind is _core.PlacementKind.device:
        return devices[0]
    return _Spread(devices, int(home.column_major))
