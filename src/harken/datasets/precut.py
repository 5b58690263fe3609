"""Sets that come cut into pieces of one label each."""

from collections.abc import Iterator

import numpy as np

from harken.data.arrays import Floats, Integers
from harken.data.dataset import LabelledRecording
from harken.data.episodes import Episode, Episodes
from harken.data.recording import Recording, Signal
from harken.data.units import GRAVITY_MPS2, Kind

WINDOW, _HALF = 128, 64
_RATE_HZ = 50.0


def bouts(windows: Floats, marks: Integers) -> Iterator[tuple[int, Floats]]:
    """Join the runs of like-marked windows in which each begins with the second half of the last.

    Gives each run's first row, and its samples.
    """
    overlap = np.isclose(windows[1:, :_HALF, :3], windows[:-1, _HALF:, :3], atol=1e-5)
    follows = overlap.all(axis=(1, 2)) & (marks[1:] == marks[:-1]).all(axis=1)
    starts = np.flatnonzero(~follows) + 1
    for first, bout in zip([0, *starts], np.split(windows, starts), strict=True):
        yield first, np.concatenate([*bout[:, :_HALF], bout[-1, _HALF:]])


def labelled_whole(
    name: str, values: Floats, subject: str, label: str, rate_hz: float = _RATE_HZ
) -> LabelledRecording:
    """From rows of acceleration with gravity, in g or m/s², and then angular rate in rad/s."""
    in_g = np.median(np.linalg.norm(values[:, :3], axis=1)) < GRAVITY_MPS2 / 3
    acc_to_si = GRAVITY_MPS2 if in_g else 1.0
    streams = (
        Signal.evenly_sampled(Kind.ACCELERATION, values[:, :3], rate_hz, acc_to_si),
        Signal.evenly_sampled(Kind.ANGULAR_RATE, values[:, 3:], rate_hz),
    )
    episodes = Episodes([Episode(0.0, len(values) / rate_hz, label)])
    return LabelledRecording(Recording(name, streams), subject, episodes)
