"""The fall detector: boosted trees judge each impact."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from harken.data.errors import HarkenError
from harken.data.samples import Samples
from harken.learning.trees import Trees
from harken.methods.needs import Need, kinds_by_name
from harken.motion.blocks import RATE_HZ
from harken.motion.impact_features import FEATURE_COUNT, impact_features
from harken.motion.impacts import CELLS_AFTER, CELLS_BEFORE, find_impacts, windows_around
from harken.signals.context import Context
from harken.signals.grid import Grid

#: From an impact until it is judged.
FALL_DELAY_S = CELLS_AFTER / RATE_HZ
#: Impacts this soon after an alarm belong to the same fall.
_SAME_FALL_S = 5.0
#: Until then they are taken for the effort to get up, unless they look more like a fall.
_GETTING_UP_S = 10.0


class Impact(NamedTuple):
    time_s: float
    #: The chance that it is a fall.
    probability: float


@dataclass(frozen=True, eq=False)
class FallDetector:
    need: Need
    trees: Trees
    #: The trees' score times the first, plus the second, is the log-odds of a fall.
    calibration: tuple[float, float]
    threshold: float = 0.5

    def __post_init__(self) -> None:
        if not 0 < self.threshold < 1:
            raise HarkenError(f"The fall threshold must lie between 0 and 1, not {self.threshold}.")
        if self.trees.feature.max() >= FEATURE_COUNT or not np.isfinite(self.calibration).all():
            raise ValueError("the fall detector's parts do not belong together")


class Alarms:
    """Picks the impacts that raise an alarm."""

    def __init__(self, threshold: float) -> None:
        self._threshold = threshold
        self._last = Impact(-math.inf, 0.0)

    def among(self, impacts: Iterable[Impact]) -> list[Impact]:
        alarms = []
        for impact in impacts:
            wait_s = _SAME_FALL_S if impact.probability > self._last.probability else _GETTING_UP_S
            if impact.probability >= self._threshold and impact.time_s - self._last.time_s > wait_s:
                self._last = impact
                alarms.append(impact)
        return alarms


class FallWatch:
    """A detector at work on one person's acceleration. It is the same live and offline."""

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
