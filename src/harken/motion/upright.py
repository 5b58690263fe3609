"""Which way is upright for a device that may be turned any way: the way it is when walking."""

import numpy as np

from harken.data.arrays import Floats, Mask, compiled
from harken.motion.activity_features import DeviceMotion, compress
from harken.motion.blocks import shifted
from harken.motion.vectors import chord, direction, length

#: Per block of walking. About ten seconds of it replace the old direction, as after re-fitting.
_MEMORY = 0.95
#: About a second and a half of walking.
_ENOUGH = 2.5


@compiled
def _accumulate(total: Floats, tilt: Floats, walking: Mask) -> Floats:
    totals = np.empty(tilt.shape, np.float32)
    for block in range(len(walking)):
        for axis in range(3):
            if walking[block]:
                total[axis] = _MEMORY * total[axis] + tilt[axis, block]
            totals[axis, block] = total[axis]
    return totals


class Upright:
    """Learns the upright direction from the walking so far, and describes posture against it."""

    def __init__(self) -> None:
        self._total = np.zeros(3, np.float32)

    def assume_known(self, motion: DeviceMotion) -> None:
        """Start as if the walking in `motion` had been seen already."""
        self._total = direction(motion.steady_tilt[:, motion.walking].sum(axis=1)) / (1 - _MEMORY)

    def features(self, motion: DeviceMotion, blocks: slice) -> Floats:
        """Whether upright is known, and the tilt from it around each block. Call once a block."""
        tilt = np.ascontiguousarray(motion.steady_tilt[:, blocks])
        totals = _accumulate(self._total, tilt, motion.walking[blocks].copy())
        known, up = length(totals) > _ENOUGH, direction(totals)
        leans = [chord(shifted(motion.tilt, k)[:, blocks], up) for k in (-8, -4, 0, 3, 6)]
        compressed = compress(np.stack(leans), 0.15)
        return np.vstack([np.ones_like(leans[0]), leans[2], compressed]) * known
