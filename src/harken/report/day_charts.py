"""Days as the rows of a 24-hour chart, by the clock on the home's wall."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from harken.ambient.routine import Routine
from harken.data.arrays import Seconds
from harken.data.clock import DAY_S, Clock
from harken.data.episodes import NO_DATA, Episode, Episodes, difference
from harken.report.colours import ALARM, colours_of
from harken.report.timelines import Strip, Timeline, strip

#: So that a page's size is bounded.
MOST_DAYS = 92
_COLUMNS = 288
_TICKS = [(100 * hour / 24, f"{hour:02}:00") for hour in range(0, 25, 3)]
_UNUSUAL = "unusual silence"
ROUTINE_COLOURS = {
    "active": "#e69f00",
    "in bed": "#16324f",
    "up at night": "#e58fc0",
    "away": "#6cc3ee",
    _UNUSUAL: ALARM,
    **colours_of([NO_DATA]),
}


@dataclass(frozen=True)
class DayChart:
    timeline: Timeline
    days_left_out: int


def day_chart(episodes: Episodes, clock: Clock, marked: frozenset[str] = frozenset()) -> DayChart:
    """The last days that have any data. Those whose ISO date is `marked` get a flag."""
    days = clock.days_of(Episodes(e for e in episodes if e.label != NO_DATA).spans_s)
    spans_s, strips = episodes.spans_s, list[Strip]()
    for day in days[-MOST_DAYS:]:
        start_s, end_s = clock.midnights(day + np.arange(2)).tolist()
        rows = np.flatnonzero((spans_s[:, 1] > start_s) & (spans_s[:, 0] < end_s))
        own = Episodes(episodes[row] for row in rows.tolist())
        date = clock.moment(start_s).date()
        name = f"{date:%a %d %b}" + " ⚑" * (date.isoformat() in marked)
        share = partial(share_of_day, midnight_s=start_s, clock=clock)
        strips.append(strip(name, own, (start_s, end_s), clock, share, _COLUMNS))
    return DayChart(Timeline("", strips, _TICKS), max(len(days) - MOST_DAYS, 0))


def share_of_day(time_s: Seconds, midnight_s: float, clock: Clock) -> Seconds:
    """From 0 to 1, by the clock on the wall."""
    return np.asarray(clock.wall_s(time_s) / DAY_S - clock.days(np.array([midnight_s]))).clip(0, 1)


def flagged_dates(routine: Routine) -> frozenset[str]:
    return frozenset(day.date.isoformat() for day in routine.days if day.departures)


def routine_episodes(routine: Routine) -> Episodes:
    spans_s = {
        "active": routine.active_s.tolist(),
        "in bed": [(each.start_s, each.end_s) for each in routine.sleeps],
        "up at night": [span_s for each in routine.sleeps for span_s in each.risings_s.tolist()],
        "away": routine.away_s.tolist(),
        _UNUSUAL: [(each.alarm_s, each.end_s) for each in routine.unusual_silences],
        NO_DATA: routine.unheard_s.tolist(),
    }
    # Turning over in bed is no activity.
    asleep_s = np.array(spans_s["in bed"]).reshape(-1, 2)
    spans_s["active"] = difference(routine.active_s, asleep_s).tolist()
    return Episodes(Episode(a, b, label) for label, spans in spans_s.items() for a, b in spans)


def routine_chart(routine: Routine) -> DayChart:
    return day_chart(routine_episodes(routine), routine.clock, flagged_dates(routine))
