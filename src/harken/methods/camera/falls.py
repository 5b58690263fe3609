"""The default fall detector for cameras: a logistic curve judges each descent of a body."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from harken.data.errors import HarkenError
from harken.data.footage import Views
from harken.learning.linear import Linear
from harken.learning.stored import Arrays
from harken.methods.camera.lenses import since
from harken.methods.contract import Impact
from harken.methods.needs import Need
from harken.vision.descents import Descent, Descents
from harken.vision.trajectories import AFTER_S, FallFeatures, Trajectory

#: Left, top, right and bottom, as shares of the picture's width and height.
Zone = tuple[float, float, float, float]


def checked_zones(zones: Sequence[Sequence[float] | str]) -> tuple[Zone, ...]:
    """Each may be given as text, with commas."""
    checked = []
    for zone in zones:
        try:
            left, top, right, bottom = map(
                float, zone.split(",") if isinstance(zone, str) else zone
            )
        except (TypeError, ValueError):
            left = top = right = bottom = 0
        if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
            raise HarkenError(
                "A zone is left,top,right,bottom as shares of the picture from 0 to 1, as in "
                f"0.5,0.4,1,0.9; not {zone!r}."
            )
        checked.append((left, top, right, bottom))
    return tuple(checked)


@dataclass(frozen=True, eq=False)
class DescentDetector:
    need: Need
    log_odds: Linear
    threshold: float = 0.5
    #: A descent that ends with the trunk in one of these raises no alarm.
    zones: tuple[Zone, ...] = ()
    delay_s = AFTER_S

    def __post_init__(self) -> None:
        if self.log_odds.weights.shape != (len(FallFeatures._fields), 1):
            raise ValueError("the fall detector's parts do not belong together")

    def probability(self, trajectory: Trajectory) -> float:
        return float(1 / (1 + np.exp(-self.log_odds(np.array([trajectory.features()]))[0, 0])))

    def watch(self, start_s: float) -> "DescentWatch":
        return DescentWatch(self, start_s)

    def to_stored(self) -> tuple[dict[str, Any], Arrays]:
        return {"zones": self.zones}, self.log_odds.to_arrays("falls")

    @staticmethod
    def from_stored(need: Need, settings: dict[str, Any], arrays: Arrays) -> "DescentDetector":
        log_odds = Linear.from_arrays(arrays, "falls")
        return DescentDetector(need, log_odds, zones=checked_zones(settings["zones"]))


class DescentWatch:
    def __init__(self, detector: DescentDetector, start_s: float) -> None:
        self._detector, self._start_s = detector, start_s
        self._descents = Descents()
        self._found: list[Descent] = []

    def push(self, stream: str, views: Views) -> None:
        for time_s, scene in zip(views.time_s.tolist(), views.items, strict=True):
            self._found += self._descents.push(since(self._start_s, time_s), scene)

    def advance(self, now_s: float) -> None:
        self._found += self._descents.advance(since(self._start_s, now_s))

    def pull(self) -> Iterator[Impact]:
        found, self._found = self._found, []
        for time_s, trajectory, (x, y) in found:
            if not any(a <= x <= c and b <= y <= d for a, b, c, d in self._detector.zones):
                yield Impact(self._start_s + time_s, self._detector.probability(trajectory))
