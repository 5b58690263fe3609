"""From judged impacts to alarms."""

from bisect import bisect
from collections.abc import Iterable

from harken.data.episodes import FALL, Episode
from harken.methods.contract import Impact

#: Impacts this soon after an alarm belong to the same fall.
_SAME_FALL_S = 5.0
#: Until then they are taken for the effort to get up, unless they look more like a fall.
_GETTING_UP_S = 10.0
_FALL_EPISODE_S = 1.0


class Alarms:
    """Picks the impacts that raise an alarm."""

    def __init__(self, threshold: float) -> None:
        self._threshold = threshold
        #: In time order, which impacts from several streams need not come in.
        self._raised: list[Impact] = []

    def among(self, impacts: Iterable[Impact]) -> list[Impact]:
        alarms = []
        for impact in impacts:
            place = bisect(self._raised, impact)
            nearest = self._raised[max(place - 1, 0) : place + 1]
            repeats = any(_belongs_to(alarm, impact) for alarm in nearest)
            if impact.probability >= self._threshold and not repeats:
                self._raised.insert(place, impact)
                alarms.append(impact)
        return alarms


def fall_episode(alarm: Impact) -> Episode:
    return Episode(alarm.time_s, alarm.time_s + _FALL_EPISODE_S, FALL, alarm.probability)


def _belongs_to(alarm: Impact, impact: Impact) -> bool:
    wait_s = _SAME_FALL_S if impact.probability > alarm.probability else _GETTING_UP_S
    return -_SAME_FALL_S <= impact.time_s - alarm.time_s <= wait_s
