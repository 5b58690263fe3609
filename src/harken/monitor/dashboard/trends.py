"""Daily summaries as figures over weeks, and the days that depart from the usual."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache
from statistics import fmean, median
from typing import Any, NamedTuple

from harken.ambient.routine import MEASURES, Measure
from harken.ambient.silence_limits import HISTORY_DAYS
from harken.data.episodes import BLANK
from harken.monitor.dashboard import words

Summary = Mapping[str, Any]

#: A day with less of the person in it is shown, and not compared.
_WHOLE_S = 8 * 3600
_MOST_BARS = 100


@cache
def _is_on_the_move(label: str) -> bool:
    return bool(re.search(r"(?i)walk|stairs|(?<![a-z])(run|jog|cycl)", label))


def _known_s(summary: Summary) -> float:
    return float(sum(s for label, s in summary["activities_s"].items() if label not in BLANK))


def _moving_min(summary: Summary) -> float | None:
    own_s = (s for label, s in summary["activities_s"].items() if _is_on_the_move(label))
    return sum(own_s) / 60 if summary["activities_s"].keys() - BLANK else None


def _part(table: str, key: str) -> Callable[[Summary], float | None]:
    return lambda summary: (summary[table] or {}).get(key)


def _minutes(value: float) -> str:
    return words.lasting(60 * value) if value >= 1 else "0 min"


class Figure(NamedTuple):
    title: str
    read: Callable[[Summary], float | None]
    say: Callable[[float], str]
    measure: Measure
    #: The home's sensors give it, and its departures are stored with it.
    is_routine: bool = False


def _of_routine(title: str, key: str, say: Callable[[float], str]) -> Figure:
    return Figure(title, _part("routine", key), say, MEASURES[key], True)


FIGURES = (
    _of_routine("Active at home", "active_min", _minutes),
    Figure(
        "On the move",
        _moving_min,
        _minutes,
        Measure(15, "on the move less", "on the move more", True),
    ),
    _of_routine("Sleep", "sleep_h", lambda hours: _minutes(60 * hours)),
    _of_routine(
        "Up at night", "risings", lambda times: f"{round(times, 1):g}\N{MULTIPLICATION SIGN}"
    ),
    Figure(
        "Steps",
        _part("gait", "steps"),
        "{:,.0f}".format,
        Measure(500, "few steps", "many steps", True),
    ),
    Figure(
        "Cadence",
        _part("gait", "cadence_spm"),
        "{:.0f} steps/min".format,
        Measure(8, "slow walking", "fast walking"),
    ),
)


class Value(NamedTuple):
    number: float
    is_whole: bool
    departure: str


@dataclass(frozen=True)
class Trend:
    figure: Figure
    #: One for each day.
    values: list[Value | None]
    #: The mean of the whole days in the four weeks before them.
    before: float | None

    @property
    def _whole(self) -> list[float]:
        return [each.number for each in self.values if each and each.is_whole]

    @property
    def usual(self) -> float | None:
        return median(self._whole) if self._whole else None

    @property
    def mean(self) -> float | None:
        return fmean(self._whole) if self._whole else None

    @property
    def top(self) -> float:
        return max(each.number for each in self.values if each) or 1.0


@dataclass(frozen=True)
class Trends:
    days: list[date]
    #: Those that have any value.
    trends: list[Trend]
    departures: dict[date, list[str]]

    @property
    def is_long(self) -> bool:
        return len(self.days) > _MOST_BARS

    def by_week(self) -> "Trends":
        """Each week goes by its first day."""
        firsts = range(0, len(self.days), 7)
        weekly = [
            replace(trend, values=[_of_week(trend.values[n : n + 7]) for n in firsts])
            for trend in self.trends
        ]
        return Trends(self.days[::7], weekly, self.departures)


def _of_week(days: Iterable[Value | None]) -> Value | None:
    if not (known := list(filter(None, days))):
        return None
    whole = [each for each in known if each.is_whole]
    mean = fmean(each.number for each in whole or known)
    return Value(mean, bool(whole), max(each.departure for each in known))


def days_until(last: date, count: int) -> list[date]:
    return [last - timedelta(count - 1 - number) for number in range(count)]


def _values(
    figure: Figure, summaries: Sequence[Summary | None], are_whole: Sequence[bool]
) -> list[Value | None]:
    values: list[Value | None] = []
    its_words = {figure.measure.less, figure.measure.more}
    for summary, is_whole in zip(summaries, are_whole, strict=True):
        if summary is None or (number := figure.read(summary)) is None:
            values.append(None)
        elif figure.is_routine:
            said = its_words.intersection(summary["routine"]["departures"])
            values.append(Value(number, summary["routine"]["whole"], "".join(said)))
        elif not is_whole:
            values.append(Value(number, False, ""))
        else:
            usual = [each.number for each in values[-HISTORY_DAYS:] if each and each.is_whole]
            values.append(Value(number, True, figure.measure.departure(number, usual)))
    return values


def trends_of(summaries: Mapping[date, Summary], last: date, count: int) -> Trends:
    """`summaries` reach `HISTORY_DAYS` further back than the days that are shown."""
    days, trends = days_until(last, count + HISTORY_DAYS), []
    departures = {
        day: list(((summaries.get(day) or {}).get("routine") or {}).get("departures", ()))
        for day in days[-count:]
    }
    in_order = list(map(summaries.get, days))
    are_whole = [each is not None and _known_s(each) >= _WHOLE_S for each in in_order]
    for figure in FIGURES:
        values = _values(figure, in_order, are_whole)
        before = [each.number for each in values[:-count] if each and each.is_whole]
        if any(shown := values[-count:]):
            trends.append(Trend(figure, shown, fmean(before) if before else None))
        for own, value in zip(departures.values(), shown, strict=True):
            own += [value.departure] if value and value.departure not in ("", *own) else []
    return Trends(days[-count:], trends, {day: own for day, own in departures.items() if own})
