"""Impacts that could be the landing of a fall, and what happened around each.

Only sizes and angles are used, never an axis, so it does not matter how the device is turned.
Model files hold trees for these features, so a change here needs a new format version.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from harken.data.arrays import Floats, Integers
from harken.data.units import GRAVITY_MPS2
from harken.motion.blocks import RATE_HZ, over_window
from harken.motion.vectors import chord, direction, dot, length
from harken.signals.resampling import SPACING

#: Cells from the impact: two phases before, the descent, the landing, the bounce, two phases after.
_PHASE_EDGES = (-96, -60, -36, -19, -10, -3, 4, 12, 24, 48, 84)
CELLS_BEFORE, CELLS_AFTER = -_PHASE_EDGES[0], _PHASE_EDGES[-1]

_MIN_PEAK_G = 1.2
#: Devices this fast look alike, so the rate of a data set's falls cannot give them away.
_FULL_RATE_HZ = 19.0


def find_impacts(cells: Floats) -> tuple[Integers, Floats]:
    """The cells where acceleration is largest for a second either way, and its size there in g."""
    size_g = length(cells[:, :3].T) / GRAVITY_MPS2
    smooth_g = (over_window(size_g, 1, np.add) + size_g) / 4
    highest = smooth_g >= over_window(smooth_g, RATE_HZ, np.maximum)
    rising = np.diff(smooth_g, prepend=0) > 0
    impacts = np.flatnonzero(highest & rising & (smooth_g > _MIN_PEAK_G))
    return impacts, smooth_g[impacts]


def windows_around(cells: Floats, impacts: Integers, last: Integers | None = None) -> Floats:
    """The cells around each impact, shape (impacts, cells, 4), using none past `last`.

    Where the data stops, its last third of a second is mirrored over and over. Holding the last
    value would look like lying still, which would make every cut-off movement a fall.
    """
    ends = np.full(len(impacts), len(cells) - 1) if last is None else last
    ends = np.minimum(ends, len(cells) - 1)[:, None]
    wanted = impacts[:, None] + np.arange(-CELLS_BEFORE, CELLS_AFTER)

    def mirrored(beyond: Integers) -> Integers:
        return np.abs((beyond + 8) % 16 - 8)

    rows = np.where(wanted > ends, ends - mirrored(wanted - ends), wanted)
    return np.take(cells, np.clip(np.where(rows < 0, mirrored(rows), rows), 0, ends), axis=0)


def impact_features(windows: Floats) -> Floats:
    """One row of features for each window."""
    return np.column_stack(list(_features(windows)))


def _around(start: int, stop: int) -> slice:
    return slice(CELLS_BEFORE + start, CELLS_BEFORE + stop)


def _features(windows: Floats) -> Iterator[Floats]:
    acc_g = np.ascontiguousarray(np.moveaxis(windows[..., :3], -1, 0)) / GRAVITY_MPS2
    size_g = length(acc_g)
    jerk_g = length(np.diff(acc_g, axis=-1, prepend=acc_g[..., :1]))
    tilts = []
    for start, stop in pairwise(_PHASE_EDGES):
        phase = _around(start, stop)
        size = size_g[:, phase]
        yield from (size.mean(axis=1), size.min(axis=1))
        spreads = size.std(axis=1), length(acc_g[..., phase].std(axis=-1))
        # The floor is above any sensor's noise, which must not tell devices apart.
        for value in (size.max(axis=1), jerk_g[:, phase].mean(axis=1), *spreads):
            yield np.log(value + 0.02)
        tilts.append(direction(acc_g[..., phase].mean(axis=-1)))
    for later in range(len(tilts)):
        for earlier in range(later):
            if later - earlier == 1 or earlier < 3 or later > 7:
                yield chord(tilts[earlier], tilts[later])
    yield from _descent(size_g)

    before, after = tilts[1], tilts[8]
    for start, stop in ((-19, -3), (-3, 4), (4, 14), (-6, 7)):
        push_g = acc_g[..., _around(start, stop)].mean(axis=-1)
        yield from (dot(push_g, before), dot(push_g, after))
        yield from (length(push_g - before), length(push_g - after))
    # A slow device can miss the peak itself, and needs less of one to raise the alarm.
    spacing_s = np.ascontiguousarray(windows[:, _around(-12, 12), SPACING]).mean(axis=1)
    yield np.maximum(spacing_s, 1 / _FULL_RATE_HZ)


def _descent(size_g: Floats) -> Iterator[Floats]:
    """Speed gained while weight is missing, and lost again on landing."""
    missing_g = 1 - size_g
    for cells in (8, 14, 24, 38):
        falling = missing_g[:, _around(-cells, -2)]
        yield from (falling.sum(axis=1), np.maximum(falling, 0).sum(axis=1))
        yield missing_g[:, _around(0, cells)].sum(axis=1)
    speed = np.cumsum(missing_g[:, _around(-38, 14)], axis=1)
    yield (speed - np.minimum.accumulate(speed, axis=1)).max(axis=1)
    yield (np.maximum.accumulate(speed, axis=1) - speed).max(axis=1)
    yield (size_g[:, _around(-24, 0)] < 0.6).mean(axis=1, dtype=np.float32)
    for cells in (12, 48):
        yield (size_g[:, _around(-cells, cells)] > 1.5).mean(axis=1, dtype=np.float32)
