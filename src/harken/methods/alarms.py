"""From judged impacts to alarms."""

import math
from collections.abc import Iterable

from harken.methods.contract import Impact

#: Impacts this soon after an alarm belong to the same fall.
_SAME_FALL_S = 5.0
#: Until then they are taken for the effort to get up, unless they look more like a fall.
_GETTING_UP_S = 10.0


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
