"""A fall detector on live acceleration, which may stop short or come late."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from harken.data.samples import NO_SAMPLES, Samples
from harken.data.units import GRAVITY_MPS2
from harken.methods.contract import Detector, Impact, Watch
from harken.motion.blocks import RATE_HZ
from harken.motion.impacts import MIN_PEAK_G

#: With no data for this long after it, an impact this hard is a possible fall.
CUT_S, _HARD_G = 3.0, 2.5
_RECENT_S = 30.0
#: More than the detector sees on either side of an impact.
_CONTEXT_S = 6.0
#: Samples with no impact near them can wait, as one large call costs less than many small.
_IDLE_S = 20.0


class Findings(NamedTuple):
    impacts: Sequence[Impact] = ()
    #: Times of hard impacts that no data followed.
    cut_off_s: Sequence[float] = ()


def _squared_g(samples: Samples) -> np.ndarray:
    return np.asarray(np.square(samples.values).sum(axis=1) / GRAVITY_MPS2**2)


def _has_peak(samples: Samples) -> bool:
    return bool(_squared_g(samples).max(initial=0) > MIN_PEAK_G**2)


def _between(samples: Samples, start_s: float, end_s: float) -> Samples:
    return samples[slice(*samples.time_s.searchsorted([start_s, end_s]))]


def _merged(*parts: Samples) -> Samples:
    joined = Samples.join(parts)
    return joined[np.unique(joined.time_s, return_index=True)[1]]


class WornFalls:
    """On samples in order it finds just what a `Tracker` does, and as soon."""

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._watch: Watch | None = None
        self._origin_s = 0.0
        self._recent, self._waiting, self._late = deque[Samples](), list[Samples](), NO_SAMPLES
        self.latest_s = -math.inf
        #: The stretch in which waiting peaks can be judged.
        self._due_from_s, self._due_until_s = math.inf, -math.inf
        self._is_cut_judged = True

    def push(self, samples: Samples) -> Findings:
        first_s, last_s = samples.time_s.item(0), samples.time_s.item(-1)
        if self._watch is None:
            self._watch, self._origin_s = self._detector.watch(first_s), first_s
        found = self.stop() if first_s - self.latest_s > CUT_S else Findings()
        self.latest_s, self._is_cut_judged = last_s, False
        self._waiting.append(samples)
        self._recent.append(samples)
        while self._recent[0].time_s.item(-1) < last_s - _RECENT_S:
            self._recent.popleft()
        if _has_peak(samples):
            self._due_from_s = min(self._due_from_s, first_s + self._detector.delay_s - 0.2)
            self._due_until_s = last_s + self._detector.delay_s + 0.5
        if last_s < min(self._due_from_s, self._waiting[0].time_s.item(0) + _IDLE_S):
            return found
        self._watch.push(self._detector.need.name, Samples.join(self._waiting))
        self._waiting = []
        if last_s > self._due_until_s:
            self._due_from_s = math.inf
        return Findings([*found.impacts, *self._watch.pull()], found.cut_off_s)

    def stop(self) -> Findings:
        """The data has ended, for now. What is judged here is judged again if it goes on."""
        if self._is_cut_judged:
            return Findings()
        self._is_cut_judged = True
        from_s = self.latest_s - self._detector.delay_s - 0.5
        samples = _between(Samples.join(list(self._recent)), from_s - _CONTEXT_S, math.inf)
        tail = _between(samples, from_s, math.inf)
        squared_g = _squared_g(tail)
        hard_s = [tail.time_s.item(squared_g.argmax())] * bool(squared_g.max() >= _HARD_G**2)
        return Findings(self._judge_apart(samples, from_s, math.inf, to_the_end=True), hard_s)

    def push_late(self, samples: Samples) -> Findings:
        first_s, last_s = samples.time_s.item(0), samples.time_s.item(-1)
        near = _between(self._late, first_s - _RECENT_S, last_s + _RECENT_S)
        self._late = _merged(samples, near)
        return self._judge_late(first_s, last_s, to_the_end=False)

    def stop_late(self) -> Findings:
        """No more late samples are coming, so their last seconds are judged as they are."""
        if not len(self._late):
            return Findings()
        last_s = self._late.time_s.item(-1)
        return self._judge_late(last_s, last_s, to_the_end=last_s < self.latest_s - _CONTEXT_S)

    def _judge_late(self, first_s: float, last_s: float, *, to_the_end: bool) -> Findings:
        from_s, until_s = first_s - _CONTEXT_S, last_s + _CONTEXT_S
        window_s = from_s - _CONTEXT_S, until_s + _CONTEXT_S
        late = _between(self._late, *window_s)
        # Two takes on the same time cannot be mixed, and the one in order has been judged.
        recent = _between(Samples.join(list(self._recent)), *window_s)
        after = late.time_s.searchsorted(recent.time_s).clip(1, len(late) - 1)
        covered = (recent.time_s >= late.time_s[0]) & (recent.time_s <= late.time_s[-1])
        covered &= late.time_s[after] - late.time_s[after - 1] < 0.15
        samples = _merged(late, recent[~covered])
        return Findings(self._judge_apart(samples, from_s, until_s, to_the_end=to_the_end))

    def _judge_apart(
        self, samples: Samples, from_s: float, until_s: float, *, to_the_end: bool
    ) -> list[Impact]:
        if not _has_peak(samples):
            return []
        # On the same cells as the samples in order, so that both find the same impacts.
        cells = math.floor((samples.time_s[0] - self._origin_s) * RATE_HZ) - 1
        watch = self._detector.watch(self._origin_s + cells / RATE_HZ)
        watch.push(self._detector.need.name, samples)
        if to_the_end:
            watch.advance(math.inf)
        return [impact for impact in watch.pull() if from_s <= impact.time_s <= until_s]
