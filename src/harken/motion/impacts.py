"""Impacts that could be the landing of a fall, and the cells around each."""

import numpy as np

from harken.data.arrays import Floats, Integers
from harken.data.units import GRAVITY_MPS2
from harken.motion.blocks import RATE_HZ, over_window
from harken.motion.vectors import length

CELLS_BEFORE, CELLS_AFTER = 4 * RATE_HZ, 7 * RATE_HZ // 2

MIN_PEAK_G = 1.2


def find_impacts(cells: Floats) -> tuple[Integers, Floats]:
    """The cells where acceleration is largest for a second either way, and its size there in g."""
    size_g = length(cells[:, :3].T) / GRAVITY_MPS2
    smooth_g = (over_window(size_g, 1, np.add) + size_g) / 4
    rising = np.append(True, smooth_g[1:] > smooth_g[:-1])
    peaks = np.flatnonzero(rising & (smooth_g > MIN_PEAK_G))
    near = np.take(smooth_g, peaks[:, None] + np.arange(-RATE_HZ, RATE_HZ + 1), mode="clip")
    impacts = peaks[smooth_g[peaks] >= near.max(axis=1)]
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
