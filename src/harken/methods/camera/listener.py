"""From a camera's views to beliefs, a window at a time."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from harken.data.arrays import Floats
from harken.data.footage import Views
from harken.methods.camera.clips import Clips, Windowing
from harken.methods.contract import Beliefs

_HOPS_AT_ONCE = 512


class ClipListener:
    def __init__(
        self, windowing: Windowing, answer: Callable[[Sequence[Any]], Floats], start_s: float
    ) -> None:
        self._clips, self._answer = Clips(windowing, start_s), answer

    @staticmethod
    def of_presence(start_s: float) -> "ClipListener":
        """For a model that only detects falls: one label, wherever there are frames."""
        return ClipListener(Windowing(0.25, 0.25, 1), lambda rows: np.ones((len(rows), 1)), start_s)

    def push(self, stream: str, views: Views) -> None:
        self._clips.push(views)

    def advance(self, now_s: float) -> None:
        self._clips.advance(now_s)

    def pull(self) -> Iterator[Beliefs]:
        ready = self._clips.pull()
        while hops := list(islice(ready, _HOPS_AT_ONCE)):
            windows = {id(hop.items): hop.items for hop in hops}
            row_of = {key: row for row, key in enumerate(windows)}
            said = self._answer(list(windows.values()))[[row_of[id(hop.items)] for hop in hops]]
            spans_s = np.array([(hop.start_s, hop.end_s) for hop in hops])
            first = 0
            for stop, hop in enumerate(hops, 1):
                if hop.ends_run or stop == len(hops):
                    run_end_s = hop.end_s if hop.ends_run else None
                    yield Beliefs(*spans_s[first:stop].T, said[first:stop], run_end_s)  # type: ignore[call-arg]
                    first = stop
