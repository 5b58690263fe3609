"""Keeping the samples of a device that nobody wears away from the recognizer."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from harken.data.arrays import Seconds
from harken.data.clock import DAY_S
from harken.data.episodes import NO_DATA, NOT_WORN, Episode, difference, inside, intersection
from harken.data.samples import NO_SAMPLES, Samples
from harken.motion.rests import Rest, RestFinder

#: Stillness this soon after a hard jolt may be a fall that no detector saw.
_AFTER_A_JOLT_S = 60.0
#: Someone who fell is up again if they still walk this long after it.
_UP_AGAIN_S = 60.0
#: Resampling leaves this much between a rest and the activities beside it.
_SLIVER_S = 0.5


class WearGate:
    """Lets one accelerometer's samples through, except those of its rests.

    Live, they pass until a rest is certain. Otherwise they are held back until it is known whether
    they are the start of one, which is then dropped whole. A rest after a fall is let through:
    it may be someone who cannot move.
    """

    def __init__(self, *, live: bool) -> None:
        self._live, self._finder = live, RestFinder()
        self._held: list[Samples] = []
        self._falls_s: list[float] = []
        #: Start and end of each rest that no episode has named yet, by the time it was certain.
        self._unworn_s: dict[float, tuple[float, float]] = {}

    def fell(self, time_s: float) -> None:
        self._falls_s.append(time_s)

    def push(self, samples: Samples, tell_of_falls: Callable[[], None] | None = None) -> Samples:
        """`tell_of_falls` is called before any rest is judged."""
        self._held += [samples] * bool(len(samples))
        if (rests := self._finder.push(samples)) and tell_of_falls:
            tell_of_falls()
        return self._release(rests)

    def advance(self, now_s: float) -> Samples:
        return self._release(self._finder.advance(now_s))

    def passed_until_s(self, now_s: float) -> float:
        """The time before which nothing more will come out."""
        return min(now_s, self._held[0].time_s[0]) if self._held else now_s

    def _release(self, rests: Sequence[Rest]) -> Samples:
        for rest in rests:
            self._judge(rest)
        if not self._held or (self._live and not self._unworn_s):
            passing, self._held = Samples.join(self._held), []
            return passing
        spans_s = self._spans_s()
        undecided_s = math.inf if self._live else self._finder.quiet_from_s
        if rests and rests[-1].end_s == math.inf:
            undecided_s = self._finder.second_from_s
        if undecided_s <= self._held[0].time_s[0]:
            return NO_SAMPLES
        samples = Samples.join(self._held)
        cut = int(np.searchsorted(samples.time_s, undecided_s))
        passing, self._held = samples[:cut], [samples[cut:]] * (cut < len(samples))
        return passing[~inside(passing.time_s, spans_s)] if len(spans_s) else passing

    def _judge(self, rest: Rest) -> None:
        since_s = max(rest.walked_s - _UP_AGAIN_S, rest.start_s - DAY_S)
        self._falls_s = [time_s for time_s in self._falls_s if time_s > since_s]
        may_be_down = any(time_s < rest.certain_s for time_s in self._falls_s)
        may_be_down |= rest.start_s - rest.jolt_s < _AFTER_A_JOLT_S
        if rest.certain_s in self._unworn_s or not may_be_down:
            start_s = rest.certain_s if self._live else rest.start_s
            self._unworn_s[rest.certain_s] = start_s, rest.end_s

    def _spans_s(self) -> Seconds:
        return np.array(list(self._unworn_s.values())).reshape(-1, 2)

    @property
    def unworn_since_s(self) -> float | None:
        start_s, end_s = next(reversed(self._unworn_s.values()), (0.0, 0.0))
        return start_s if end_s == math.inf else None

    def take_spans_s(self, until_s: float) -> Seconds:
        """When it was not worn. What has ended by `until_s` is forgotten."""
        spans_s = self._spans_s()
        self._unworn_s = {key: span for key, span in self._unworn_s.items() if span[1] > until_s}
        return spans_s


def with_not_worn(episodes: Iterable[Episode], gates: Iterable[WearGate]) -> list[Episode]:
    """Time without data is `not_worn` where a device lay somewhere."""
    named = []
    for episode in episodes:
        if episode.label != NO_DATA:
            named.append(episode)
            continue
        whole_s = np.array([episode[:2]])
        unworn_s = np.concatenate(
            [np.empty((0, 2)), *(g.take_spans_s(episode.end_s) for g in gates)]
        )
        gaps_s = difference(whole_s, unworn_s)
        if len(intersection(whole_s, unworn_s)):
            gaps_s = gaps_s[np.diff(gaps_s)[:, 0] > _SLIVER_S]
        parts = [(NO_DATA, gaps_s), (NOT_WORN, difference(whole_s, gaps_s))]
        named += sorted(Episode(a, b, label) for label, spans in parts for a, b in spans.tolist())
    return named
