"""Collecting one stream's rows and putting them in time order."""

import numpy as np

from harken.data.arrays import Integers
from harken.data.errors import HarkenError
from harken.data.samples import Samples, SampleStore, SpooledSamples

_MOST_IN_MEMORY = 2**20


class Collector:
    """Takes batches of samples, and moves them to a temporary file once there are many.

    Rows that are out of order, or repeated, are sorted in memory at the end.
    """

    def __init__(self, place: str) -> None:
        self._place = place
        self._parts: list[Samples] = []
        self._spool: SpooledSamples | None = None
        self._last: Samples | None = None
        self._in_order = True
        self.count = 0
        #: Samples that have the time of the one before, and other values.
        self.sharing_a_time = 0

    def add(self, samples: Samples) -> None:
        if not len(samples):
            return
        seen = Samples.join([self._last, samples]) if self._last else samples
        steps_s = np.diff(seen.time_s)
        self._in_order &= bool((steps_s >= 0).all())
        if len(repeats := _repeats(seen)):
            samples = samples[
                np.delete(np.arange(len(samples)), repeats - (len(seen) - len(samples)))
            ]
        self.sharing_a_time += int((steps_s == 0).sum()) - len(repeats)
        self._last = seen[np.array([-1])]
        self._parts.append(samples)
        self.count += len(samples)
        if self.count > _MOST_IN_MEMORY:
            self._spill()

    def _spill(self) -> None:
        try:
            self._spool = self._spool or SpooledSamples()
            while self._parts:
                self._spool.append(self._parts.pop(0))
        except OSError as error:
            raise HarkenError(
                f"{self._place}: no room for a temporary copy ({error.strerror}). Set TMPDIR to a "
                "folder with 20 bytes free for each sample."
            ) from error

    def finish(self) -> SampleStore:
        store = self._spool or Samples.join(self._parts)
        return store if self._in_order else self._sorted(store[:])

    def _sorted(self, samples: Samples) -> Samples:
        jumps_back = np.flatnonzero(np.diff(samples.time_s) < 0)
        order = np.argsort(samples.time_s, kind="stable")
        order = np.delete(order, _repeats(samples[order]))
        # Shuffled rows jump back all the time. A clock that starts over does so once, and sorting
        # would then weave two different signals into one.
        if (np.diff(order) < 0).sum() > 10 * len(jumps_back) + 20:
            raise HarkenError(
                f"{self._place}: the time starts over after sample {jumps_back[0] + 1:,}, with "
                "other values. If these are several recordings, put each in its own file; if "
                "daylight saving time ended, pass --timezone."
            )
        ordered = samples[order]
        self.count, self.sharing_a_time = len(ordered), int((np.diff(ordered.time_s) == 0).sum())
        return ordered


def _repeats(samples: Samples) -> Integers:
    """The rows that are copies of the row before."""
    rows = np.flatnonzero(np.diff(samples.time_s) == 0) + 1
    return np.extract((samples.values[rows] == samples.values[rows - 1]).all(axis=1), rows)
