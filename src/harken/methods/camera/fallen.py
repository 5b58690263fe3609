"""A classifier of windows as a fall detector: the moment when up turns to fallen."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from harken.data.footage import Views
from harken.learning.stored import Arrays, under, with_prefix
from harken.methods.camera.examples import FALLEN
from harken.methods.camera.recognizer import ClipRecognizer
from harken.methods.contract import Impact
from harken.methods.needs import Need

#: Fallen must last this long, and follow this much time that was not.
_LASTING_S, _BEFORE_S = 0.5, 2.0


@dataclass(frozen=True, eq=False)
class FallenDetector:
    recognizer: ClipRecognizer
    threshold: float = 0.5

    @property
    def need(self) -> Need:
        return self.recognizer.needs[0]

    @property
    def delay_s(self) -> float:
        return _LASTING_S + self.recognizer.windowing.window_s / 2

    def watch(self, start_s: float) -> "FallenWatch":
        return FallenWatch(self.recognizer, start_s)

    def to_stored(self) -> tuple[dict[str, Any], Arrays]:
        settings, arrays = self.recognizer.to_stored()
        return {"fallen": settings}, with_prefix(arrays, "falls")

    @staticmethod
    def from_stored(
        method: str, need: Need, settings: dict[str, Any], arrays: Arrays
    ) -> "FallenDetector":
        stored = settings["fallen"], under(arrays, "falls")
        return FallenDetector(ClipRecognizer.from_stored(method, FALLEN.labels, [need], *stored))


class FallenWatch:
    def __init__(self, recognizer: ClipRecognizer, start_s: float) -> None:
        self._listener = recognizer.listen(start_s, live=True)
        self._lasting = round(_LASTING_S / recognizer.windowing.hop_s)
        self._before = deque[float](maxlen=round(_BEFORE_S / recognizer.windowing.hop_s))
        self._waiting = deque[Impact]()

    def push(self, stream: str, views: Views) -> None:
        self._listener.push(stream, views)

    def advance(self, now_s: float) -> None:
        self._listener.advance(now_s)

    def pull(self) -> Iterator[Impact]:
        for beliefs in self._listener.pull():
            self._waiting += map(Impact, beliefs.start_s.tolist(), beliefs.probabilities[:, 1])
            while len(self._waiting) >= (self._lasting if beliefs.run_end_s is None else 1):
                chances = [each.probability for each in self._waiting][: self._lasting]
                # The last answer of a run is taken to hold.
                after = fmean(chances + chances[-1:] * (self._lasting - len(chances)))
                time_s, chance = self._waiting.popleft()
                yield Impact(time_s, min(after, 1 - fmean(self._before or [0])))
                self._before.append(chance)
