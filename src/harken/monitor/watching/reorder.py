"""Putting one stream's messages back in order."""

import heapq
import math
from itertools import count

from harken.data.samples import NO_SAMPLES, Samples
from harken.monitor.arrivals import REORDER_S

#: A step of more sample spacings than this is a hole, which a message on its way may fill.
_HOLE = 2.5


class Reorder:
    """A message waits only if there is a hole before it."""

    def __init__(self) -> None:
        self._passed_s = -math.inf
        self._spacing_s = 0.04
        self._held: list[tuple[float, int, float, Samples]] = []
        self._count = count()

    def push(self, samples: Samples, now_s: float) -> Samples:
        """Gives the part that has come too late to be put in order."""
        late, samples = self._split(samples)
        if len(samples):
            entry = samples.time_s.item(0), next(self._count), now_s + REORDER_S, samples
            heapq.heappush(self._held, entry)
        return late

    def pull(self, now_s: float) -> list[Samples]:
        passing = []
        while self._held:
            first_s, _, _, samples = self._held[0]
            after_hole = first_s - self._passed_s > _HOLE * self._spacing_s
            if after_hole and now_s < min(until_s for _, _, until_s, _ in self._held):
                break
            heapq.heappop(self._held)
            if len(samples := self._split(samples)[1]):
                self._passed_s = samples.time_s.item(-1)
                passing.append(samples)
            if len(samples) > 1:
                self._spacing_s = (self._passed_s - first_s) / (len(samples) - 1)
        return passing

    def _split(self, samples: Samples) -> tuple[Samples, Samples]:
        if samples.time_s.item(0) > self._passed_s:
            return NO_SAMPLES, samples
        cut = int(samples.time_s.searchsorted(self._passed_s, "right"))
        return samples[:cut], samples[cut:]
