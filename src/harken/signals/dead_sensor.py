"""Dropping the samples of an accelerometer that has stopped measuring, so that they are a gap."""

import numpy as np

from harken.data.arrays import Floats, Seconds, compiled
from harken.data.samples import NO_SAMPLES, Samples
from harken.data.timing import MAX_SAMPLE_SPACING_S

#: A working sensor's noise changes its reading far more often, even at a resolution of 0.01 g.
FROZEN_AFTER_S = 10.0


@compiled
def _unchanged_since(time_s: Seconds, values: Floats, first_since_s: float) -> Seconds:
    """When each sample's reading first appeared; minus infinity for a reading of all zeros."""
    since_s = np.empty(len(time_s))
    since_s[0] = first_since_s
    for i in range(len(time_s)):
        x, y, z = values[i, 0], values[i, 1], values[i, 2]
        if x == 0 and y == 0 and z == 0:
            since_s[i] = -np.inf
        elif i > 0:
            same = x == values[i - 1, 0] and y == values[i - 1, 1] and z == values[i - 1, 2]
            near = time_s[i] - time_s[i - 1] <= MAX_SAMPLE_SPACING_S
            since_s[i] = since_s[i - 1] if same and near else time_s[i]
    return since_s


class DeadSensorFilter:
    """Drops readings of all zeros, and a reading that repeats for `FROZEN_AFTER_S`.

    Live, the repeats pass until that time is up. Otherwise they are held back until it is known
    whether they are the start of a frozen stretch, which is then dropped whole.
    """

    def __init__(self, *, live: bool) -> None:
        self._live = live
        self._last = NO_SAMPLES
        self._last_since_s = 0.0
        self._held = NO_SAMPLES

    def push(self, samples: Samples) -> Samples:
        if not len(samples):
            return samples
        carried = self._held if len(self._held) else self._last
        passed_already = 0 if len(self._held) else len(carried)
        seen = Samples.join([carried, samples])
        first_since_s = self._last_since_s if len(carried) else seen.time_s[0]
        since_s = _unchanged_since(seen.time_s, seen.values, first_since_s)
        self._last, self._last_since_s = seen[-1:], since_s[-1]
        seen, since_s = seen[passed_already:], since_s[passed_already:]

        dead = seen.time_s - since_s >= FROZEN_AFTER_S
        if not self._live:
            dead = np.isin(since_s, np.unique(since_s[dead])) if dead.any() else dead
            decided = len(seen) if dead[-1] else int(np.argmax(since_s == since_s[-1]))
            seen, dead, self._held = seen[:decided], dead[:decided], seen[decided:]
        return seen[~dead] if dead.any() else seen

    def advance(self, now_s: float) -> Samples:
        """Release what was held back, if a gap has ended its stretch."""
        if not len(self._held) or now_s - self._held.time_s[-1] <= MAX_SAMPLE_SPACING_S:
            return NO_SAMPLES
        released, self._held = self._held, NO_SAMPLES
        return released

    def passed_until_s(self, now_s: float) -> float:
        """The time before which nothing more will come out."""
        return min(now_s, self._held.time_s[0]) if len(self._held) else now_s
