"""Windows of views, for as long as a camera has frames. A short clip is one window."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from harken.data.footage import Views
from harken.data.timing import MAX_SAMPLE_SPACING_S
from harken.methods.camera.lenses import since


@dataclass(frozen=True)
class Windowing:
    window_s: float
    hop_s: float
    #: How many evenly spaced views a window is given as, whatever the frame rate.
    views: int

    def __post_init__(self) -> None:
        if not (0.05 <= self.hop_s <= 1 and 0 < self.window_s < 5 and 1 <= self.views <= 200):
            raise ValueError("the windows' size is out of range")


@dataclass(frozen=True)
class Hop:
    """A slice of time, and the window that answers for it."""

    start_s: float
    end_s: float
    #: The very same list as the hop before, if the window has not moved.
    items: Sequence[Any]
    ends_run: bool


class Clips:
    """Each hop gets the window around it, moved in where it would reach past its run's ends."""

    def __init__(self, windowing: Windowing, start_s: float) -> None:
        self._size, self._origin_s = windowing, start_s
        self._times_s: list[float] = []
        self._items: list[Any] = []
        self._run_start_s, self._hops = 0.0, 0
        self._window: tuple[float, Sequence[Any]] = (math.nan, ())
        self._ready: list[Hop] = []

    def push(self, views: Views) -> None:
        for time_s, item in zip(views.time_s.tolist(), views.items, strict=True):
            self.advance(time_s)
            if not self._times_s:
                self._run_start_s, self._hops = since(self._origin_s, time_s), 0
            self._times_s.append(since(self._origin_s, time_s))
            self._items.append(item)
            self._cut(ended=False)

    def advance(self, now_s: float) -> None:
        if (
            self._times_s
            and since(self._origin_s, now_s) > self._times_s[-1] + MAX_SAMPLE_SPACING_S
        ):
            self._cut(ended=True)
            self._times_s, self._items = [], []

    def pull(self) -> Iterator[Hop]:
        ready, self._ready = self._ready, []
        return iter(ready)

    def _cut(self, *, ended: bool) -> None:
        size, last_s = self._size, self._times_s[-1]
        # The last frame lasts as long as the one before it.
        end_s = 2 * last_s - self._times_s[-2] if len(self._times_s) > 1 else last_s + size.hop_s
        while (start_s := self._run_start_s + self._hops * size.hop_s) < end_s - 1e-3:
            first_s = max(start_s + (size.hop_s - size.window_s) / 2, self._run_start_s)
            if not ended and max(first_s + size.window_s, start_s + size.hop_s) >= last_s:
                break
            first_s = max(min(first_s, end_s - size.window_s), self._run_start_s)
            items = self._window_at(first_s, min(size.window_s, end_s - first_s))
            stop_s = min(start_s + size.hop_s, end_s)
            ends_run = ended and start_s + size.hop_s >= end_s - 1e-3
            self._ready.append(
                Hop(self._origin_s + start_s, self._origin_s + stop_s, items, ends_run)
            )
            self._hops += 1
        stale = max(bisect_right(self._times_s, last_s - 2 * size.window_s - 2 * size.hop_s) - 2, 0)
        del self._times_s[:stale], self._items[:stale]

    def _window_at(self, first_s: float, length_s: float) -> Sequence[Any]:
        if first_s != self._window[0]:
            at_s = first_s + (np.arange(self._size.views) + 0.5) * length_s / self._size.views
            rows = np.searchsorted(self._times_s, at_s, side="right") - 1
            self._window = first_s, [self._items[max(row, 0)] for row in rows]
        return self._window[1]


def all_hops(views: Views, windowing: Windowing, start_s: float) -> Iterator[Hop]:
    clips = Clips(windowing, start_s)
    clips.push(views)
    clips.advance(math.inf)
    return clips.pull()
