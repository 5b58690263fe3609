"""A resident's days, and how they depart from the usual. It needs no labels and no model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date
from statistics import median
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from harken.ambient.silence_limits import (
    HISTORY_DAYS,
    SHORTEST_LIMIT_S,
    LimitSettings,
    SilenceLimits,
)
from harken.ambient.silences import Silences, find_exits, signs_of_life
from harken.ambient.sleep import Sleep, find_sleeps
from harken.data.arrays import Seconds
from harken.data.clock import DAY_S, UTC_AS_LOCAL, Clock
from harken.data.episodes import difference, union
from harken.data.errors import HarkenError
from harken.data.events import EventLog, Events
from harken.data.recording import Recording

if TYPE_CHECKING:
    import polars as pl

_SHORTEST_OUTING_S = 600
#: A night belongs to the day on which it ends: its middle lies before this hour.
_NIGHT_UNTIL_H = 15
_FEWEST_DAYS_TO_COMPARE, _DEVIATIONS = 5, 3.5
_MOST_UNHEARD_S = 3 * 3600


class Measure(NamedTuple):
    #: A smaller difference is never a departure, however regular the resident.
    least: float
    less: str
    more: str
    #: Half as active matters, even in someone who varies a lot.
    halving_matters: bool = False

    def departure(self, value: float, usual: Sequence[float]) -> str:
        """Empty if there is none, or too few days to tell."""
        if len(usual) < _FEWEST_DAYS_TO_COMPARE:
            return ""
        if abs(value - (middle := median(usual))) <= self.least:
            return ""
        # The median deviation times 1.48 is a standard deviation that odd days do not sway.
        room = _DEVIATIONS * 1.48 * median([abs(each - middle) for each in usual])
        if self.halving_matters and value < middle:
            room = min(room, middle / 2)
        return "" if abs(value - middle) <= room else self.more if value > middle else self.less


MEASURES = {
    "bed_h": Measure(2.0, "early to bed", "late to bed"),
    "up_h": Measure(2.0, "up early", "up late"),
    "sleep_h": Measure(2.0, "little sleep", "long sleep"),
    "risings": Measure(2.5, "", "up often at night"),
    "risen_min": Measure(40.0, "", "up for long at night"),
    "away_h": Measure(4.0, "out less", "out for long"),
    "active_min": Measure(15.0, "less active", "more active", halving_matters=True),
}


@dataclass(frozen=True)
class Day:
    """A day from midnight to midnight, with the night that ends on it. Unknown is None."""

    date: date
    #: Whether the sensors were heard for nearly all of it. Only such days are compared.
    whole: bool
    #: On the clock, in hours after this day's midnight; the evening before is below 0.
    bed_h: float | None
    up_h: float | None
    sleep_h: float | None
    risings: int | None
    risen_min: int | None
    away_h: float
    #: Minutes in which a sensor came on.
    active_min: int
    departures: tuple[str, ...] = ()


class UnusualSilence(NamedTuple):
    start_s: float
    #: When it passed its limit.
    alarm_s: float
    end_s: float


@dataclass(frozen=True, eq=False)
class Routine:
    recording: str
    clock: Clock
    days: Sequence[Day] = field(repr=False)
    #: Each judged by the days before it alone, as a live service would.
    unusual_silences: Sequence[UnusualSilence]
    sleeps: Sequence[Sleep] = field(repr=False)
    #: Starts and ends, shape (n, 2).
    away_s: Seconds = field(repr=False)
    active_s: Seconds = field(repr=False)
    unheard_s: Seconds = field(repr=False)
    notes: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        written = self.clock.written
        return {
            "recording": self.recording,
            "days": [vars(day) | {"date": day.date.isoformat()} for day in self.days],
            "unusual_silences": [
                dict(zip(("start", "alarm", "end"), map(written, each), strict=True))
                for each in self.unusual_silences
            ],
            "notes": list(self.notes),
        }

    def to_frame(self) -> "pl.DataFrame":
        """A row for each day."""
        import polars as pl

        rows = [vars(day) | {"departures": ", ".join(day.departures)} for day in self.days]
        return pl.DataFrame(rows, infer_schema_length=None)


def routine_of(recording: Recording, settings: LimitSettings | None = None) -> Routine:
    log, clock = recording.log, recording.clock
    if log is None or not clock.on_calendar:
        raise HarkenError(f"{recording.name}: a routine takes home sensor events with their dates.")
    if not len(signs := signs_of_life(log)):
        raise HarkenError(f"{recording.name}: no sensor goes on and off, so none shows anyone.")
    exits = find_exits(signs, log.facts, clock)
    silences = Silences.between(signs, exits, recording.end_s)
    heard_s = union(silences.spans_s[silences.heard])
    minutes_s = np.unique(signs.time_s[(signs.value == 1) & silences.heard] // 60) * 60
    ways_out = ", ".join(np.compress(exits, signs.names))
    notes = [
        f"Taken for the way out: {ways_out}."
        if ways_out
        else "No way out is known, so nobody is away.",
        *[UTC_AS_LOCAL] * (clock.zone is UTC),
        *log.doubts,
    ]
    routine = Routine(
        recording.name,
        clock,
        [],
        list(_unusual_silences(signs, log, clock, recording.end_s, settings)),
        find_sleeps(silences, clock),
        silences.spans_s[
            silences.away & silences.heard & (silences.length_s >= _SHORTEST_OUTING_S)
        ],
        union(np.column_stack([minutes_s, minutes_s + 60])),
        difference(clock.midnights(clock.days(recording.span_s[0]) + np.arange(2))[None], heard_s),
        tuple(notes),
    )
    return replace(routine, days=_compared(list(_days(routine, heard_s))))


def _unusual_silences(
    signs: Events, log: EventLog, clock: Clock, end_s: float, settings: LimitSettings | None
) -> Iterator[UnusualSilence]:
    """The limits are learned anew each midnight."""
    next_s = np.r_[signs.time_s[1:], end_s]
    days = np.unique(clock.days(signs.time_s[next_s - signs.time_s > SHORTEST_LIMIT_S]))
    for first_s, last_s in zip(clock.midnights(days), clock.midnights(days + 1), strict=True):
        limits = SilenceLimits.learn(signs, log.facts, clock, first_s, settings)
        first, stop = np.searchsorted(signs.time_s, [first_s - limits.away_limit_s, last_s])
        own = Silences.between(signs[first:stop], limits.exits, next_s[stop - 1])
        # The last one may be long enough that nothing seems to listen, and is no less unusual.
        own = own[(own.start_s >= first_s) & (own.length_s > SHORTEST_LIMIT_S) & ~own.deaf]
        times_s = np.column_stack([own.start_s, own.start_s + limits.limits_s(own), own.end_s])
        yield from map(UnusualSilence._make, times_s[times_s[:, 1] < own.end_s].tolist())


def _days(routine: Routine, heard_s: Seconds) -> Iterator[Day]:
    clock, nights = routine.clock, dict[float, Sleep]()
    for sleep in sorted(routine.sleeps, key=lambda each: each.end_s - each.start_s):
        middle_s = (sleep.start_s + sleep.end_s) / 2 + (24 - _NIGHT_UNTIL_H) * 3600
        nights[float(clock.days(np.array([middle_s]))[0])] = sleep
    for number in clock.days_of(heard_s):
        day_s = clock.midnights(number + np.arange(2))[None]
        heard, away, active = (
            float(np.diff(spans_s.clip(*day_s[0])).sum())
            for spans_s in (heard_s, routine.away_s, routine.active_s)
        )
        yield Day(
            clock.moment(day_s[0, 0]).date(),
            bool(np.diff(day_s).sum() - heard < _MOST_UNHEARD_S),
            *_night(nights.get(number), number, clock, heard_s),
            round(away / 3600, 2),
            round(active / 60),
        )


def _night(
    sleep: Sleep | None, day: float, clock: Clock, heard_s: Seconds
) -> tuple[float | None, float | None, float | None, int | None, int | None]:
    if sleep is None:
        return None, None, None, None, None
    wall_s = clock.wall_s(np.array([sleep.start_s, sleep.end_s]))
    bed_h, up_h = ((wall_s - day * DAY_S) / 3600).round(2).tolist()
    risen_s = float(np.diff(sleep.risings_s).sum())
    asleep_s = sleep.end_s - sleep.start_s - risen_s
    # A night that the recording begins or ends in went on for an unknown time.
    began = np.abs(heard_s[:, 0] - sleep.start_s).min() > 60
    ended = np.abs(heard_s[:, 1] - sleep.end_s).min() > 60
    if not (began and ended):
        return bed_h if began else None, up_h if ended else None, None, None, None
    return bed_h, up_h, round(asleep_s / 3600, 2), len(sleep.risings_s), round(risen_s / 60)


def _compared(days: list[Day]) -> list[Day]:
    """Each whole day against the whole days of the four weeks before it."""
    compared = []
    for number, day in enumerate(days):
        before = days[max(number - HISTORY_DAYS, 0) : number]
        usual = [each for each in before if each.whole]
        comparable = day.whole and len(usual) >= _FEWEST_DAYS_TO_COMPARE
        compared.append(
            replace(day, departures=tuple(_departures(day, usual)) if comparable else ())
        )
    return compared


def _departures(day: Day, usual: list[Day]) -> Iterator[str]:
    for name, measure in MEASURES.items():
        values = [v for each in usual if (v := getattr(each, name)) is not None]
        if (value := getattr(day, name)) is not None:
            yield from filter(None, [measure.departure(value, values)])
        elif name == "up_h" and day.bed_h is None:
            is_usual = len(values) >= max(0.75 * len(usual), _FEWEST_DAYS_TO_COMPARE)
            yield from ["no night's rest at home"] * is_usual
