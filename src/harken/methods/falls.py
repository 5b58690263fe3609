"""The fall detector for worn sensors: boosted trees judge each impact."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from harken.data.samples import Samples
from harken.learning.stored import Arrays
from harken.learning.trees import Trees
from harken.methods.contract import Impact
from harken.methods.needs import Need, kinds_by_name
from harken.motion.blocks import RATE_HZ
from harken.motion.impact_features import FEATURE_COUNT, impact_features
from harken.motion.impacts import CELLS_AFTER, CELLS_BEFORE, find_impacts, windows_around
from harken.signals.context import Context
from harken.signals.grid import Grid


@dataclass(frozen=True, eq=False)
class FallDetector:
    need: Need
    trees: Trees
    #: The trees' score times the first, plus the second, is the log-odds of a fall.
    calibration: tuple[float, float]
    threshold: float = 0.5
    delay_s = CELLS_AFTER / RATE_HZ

    def __post_init__(self) -> None:
        if self.trees.feature.max() >= FEATURE_COUNT or not np.isfinite(self.calibration).all():
            raise ValueError("the fall detector's parts do not belong together")

    def watch(self, start_s: float) -> "FallWatch":
        return FallWatch(self, start_s)

    def to_stored(self) -> tuple[dict[str, Any], Arrays]:
        return {"calibration": self.calibration}, self.trees.to_arrays("falls")

    @staticmethod
    def from_stored(need: Need, settings: dict[str, Any], arrays: Arrays) -> "FallDetector":
        slope, offset = map(float, settings["calibration"])
        return FallDetector(need, Trees.from_arrays(arrays, "falls"), (slope, offset))


class FallWatch:
    def __init__(self, detector: FallDetector, start_s: float) -> None:
        self._detector = detector
        self._grid = Grid(kinds_by_name([detector.need]), RATE_HZ, start_s, live=True)
        self._context = Context(before=CELLS_BEFORE, after=CELLS_AFTER)

    def push(self, stream: str, samples: Samples) -> None:
        self._grid.push(stream, samples)

    def advance(self, now_s: float) -> None:
        self._grid.advance(now_s)

    def pull(self) -> Iterator[Impact]:
        for piece in self._grid.pull():
            frame = self._context.push(piece)
            if not frame.has_ready_rows:
                continue
            cells = frame.values[:, 0]
            impacts, _ = find_impacts(cells)
            impacts = impacts[(impacts >= frame.ready.start) & (impacts < frame.ready.stop)]
            if len(impacts):
                scores = self._detector.trees.scores(
                    impact_features(windows_around(cells, impacts))
                )
                slope, offset = self._detector.calibration
                probabilities = 1 / (1 + np.exp(-(slope * scores + offset)))
                time_s = self._grid.time_s(frame.first + impacts)
                yield from map(Impact, time_s.tolist(), probabilities.tolist())
