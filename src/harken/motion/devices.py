"""The features of all the devices that one person wears."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harken.data.arrays import Floats
from harken.motion.activity_features import DeviceMotion
from harken.motion.upright import Upright

#: Above this spread of acceleration a person counts as moving.
_MOVING_G = 0.03


@dataclass(frozen=True)
class DeviceLayout:
    """Where a device's streams lie in a grid's pieces."""

    acc: int
    gyr: int | None


@dataclass(frozen=True)
class BlockFeatures:
    #: Shape (blocks, features).
    values: Floats
    #: From 0, still, to 1, moving.
    moving: Floats


class WornDevices:
    """Turns cells of shape (cells, streams, 4) into features, one row a block."""

    def __init__(self, layouts: Sequence[DeviceLayout], *, any_orientation: bool) -> None:
        self._layouts = layouts
        self._uprights = [Upright() for _ in layouts] if any_orientation else None

    def assume_upright_known(self, cells: Floats) -> None:
        """As if the walking in these cells had come earlier. Only training may look ahead so."""
        for layout, upright in zip(self._layouts, self._uprights or (), strict=False):
            upright.assume_known(DeviceMotion(cells[:, layout.acc, :3], None, use_axes=False))

    def features(self, cells: Floats, blocks: slice = slice(None)) -> BlockFeatures:
        """The features of `blocks`, which must follow on from those of the last call."""
        groups: list[Floats] = []
        movements_g = []
        for number, layout in enumerate(self._layouts):
            gyr = None if layout.gyr is None else cells[:, layout.gyr, :3]
            motion = DeviceMotion(cells[:, layout.acc, :3], gyr, use_axes=self._uprights is None)
            groups += [group[:, blocks] for group in motion.features()]
            if self._uprights is not None:
                groups.append(self._uprights[number].features(motion, blocks))
            movements_g.append(motion.movement_g[blocks])
        moving = np.minimum(np.max(movements_g, axis=0) / _MOVING_G, 1)
        return BlockFeatures(np.concatenate(groups).T, moving * moving)
