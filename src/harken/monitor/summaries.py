"""A person's day in a few figures, which outlive the readings."""

import math
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from itertools import groupby

import numpy as np
from sqlalchemy import Connection

from harken.ambient.routine import Day, Routine, routine_of
from harken.ambient.silence_limits import HISTORY_DAYS, SilenceLimits
from harken.ambient.silences import signs_of_life
from harken.data.clock import DAY_S
from harken.data.episodes import NO_DATA, NOT_SEEN, NOT_WORN, OTHER, UNLABELLED, Episode, Episodes
from harken.data.events import EventLog
from harken.data.recording import Recording
from harken.data.units import Kind
from harken.methods.gait import GaitDay, days_of
from harken.methods.gait_tracker import GaitTracker
from harken.monitor.config.schema import HomeConfig, WearableConfig
from harken.monitor.store.readings import stored_events, stored_samples
from harken.monitor.store.records import SummedDay, episodes_with
from harken.monitor.watching.silence import shows_life
from harken.report.day_charts import routine_episodes

_SLOT_S = 600
_VAGUE = {NOT_SEEN, NOT_WORN, OTHER}


def span_of(day: date, config: HomeConfig) -> tuple[float, float]:
    start, end = (datetime.combine(day + timedelta(n), time(), config.timezone) for n in (0, 1))
    return start.timestamp(), end.timestamp()


def _history(
    connection: Connection, home: str, config: HomeConfig, end_s: float, days: float
) -> EventLog | None:
    """None if no sensor in it shows anyone."""
    events = stored_events(connection, home, end_s - days * DAY_S, end_s)
    # Only Statestream's sensors have a dot in their names.
    sources = ["statestream" * bool(config.statestream and "." in name) for name in events.names]
    living = np.array(
        [shows_life(config, *each) for each in zip(sources, events.names, strict=True)]
    )
    if not len(events) or not len(events := events[living[events.sensor]]):
        return None
    log = EventLog(events, config.facts, listened_s=(events.time_s[0], end_s))
    return log if len(signs_of_life(log)) else None


def learned_limit_s(connection: Connection, home: str, config: HomeConfig, now_s: float) -> float:
    """How long the silence under way may last. Infinite without enough history."""
    if not (log := _history(connection, home, config, now_s, HISTORY_DAYS + 1)):
        return math.inf
    signs = signs_of_life(log)
    limits = SilenceLimits.learn(signs, config.facts, config.clock, now_s)
    return math.inf if limits.past is None else limits.alarm_at_s(signs) - signs.time_s.item(-1)


def routine_until(
    connection: Connection,
    home: str,
    config: HomeConfig,
    end_s: float,
    days: float = HISTORY_DAYS + 1,
) -> Routine | None:
    log = _history(connection, home, config, end_s, days)
    return None if log is None else routine_of(Recording(home, (log,), config.clock))


def day_in(routine: Routine | None, day: date) -> Day | None:
    return next((each for each in routine.days if each.date == day), None) if routine else None


def chart_of(episodes: Episodes, routine: Routine | None, span_s: tuple[float, float]) -> Episodes:
    """What fills most of each ten minutes. The home's sensors speak where no activity is known."""
    time_s = np.arange(span_s[0] + 5, span_s[1], 10, dtype=np.float64)
    shown = np.full(len(time_s), UNLABELLED)
    layers = [routine_episodes(routine) if routine else Episodes(), episodes.activities]
    labels = sorted({each.label for layer in layers for each in layer} - {NO_DATA})
    for layer in layers:
        found = layer.label_at(time_s, labels)
        is_vague = np.isin(found, [n for n, label in enumerate(labels) if label in _VAGUE])
        shown = np.where((found == UNLABELLED) | (is_vague & (shown != UNLABELLED)), shown, found)
    slots = np.split(shown + 1, range(_SLOT_S // 10, len(shown), _SLOT_S // 10))
    chart, start_s = [], span_s[0]
    for code, run in groupby(int(np.bincount(slot, minlength=1).argmax()) for slot in slots):
        end_s = min(start_s + _SLOT_S * len(list(run)), span_s[1])
        chart += [Episode(start_s, end_s, labels[code - 1])] if code else []
        start_s = end_s
    return Episodes(chart)


def _gait_day(
    connection: Connection, home: str, config: HomeConfig, person: str, day: date
) -> GaitDay | None:
    """From the first device at the waist. Steps at the wrist are not to be trusted."""
    at_waist = [
        name
        for name, device in config.devices.items()
        if isinstance(device, WearableConfig)
        and (device.placement, config.person_of(name)) == ("waist", person)
    ]
    if not at_waist:
        return None
    span_s = span_of(day, config)
    tracker, updates = GaitTracker(span_s[0]), []
    stream = at_waist[0], Kind.ACCELERATION
    for samples in stored_samples(connection, home, person, stream, *span_s):
        tracker.push(samples)
        updates.append(tracker.pull())
    tracker.advance(math.inf)
    updates.append(tracker.pull())
    bouts = [bout for update in updates for bout in update.bouts]
    recorded_s = np.reshape([span for update in updates for span in update.recorded_s], (-1, 2))
    return days_of(bouts, recorded_s, config.clock, *span_s)[0]


def summary_of(
    connection: Connection,
    home: str,
    config: HomeConfig,
    person: str,
    day: date,
    under_way: Sequence[Episode],
    routine: Routine | None,
) -> SummedDay:
    span_s = span_of(day, config)
    episodes = episodes_with(connection, home, person, span_s, under_way).within(*span_s)
    return summed_up(
        day, span_s, episodes, _gait_day(connection, home, config, person, day), routine
    )


def summed_up(
    day: date,
    span_s: tuple[float, float],
    episodes: Episodes,
    gait: GaitDay | None,
    routine: Routine | None,
) -> SummedDay:
    own = day_in(routine, day)
    summary = {
        "date": day.isoformat(),
        "falls": len(episodes.falls),
        "activities_s": {k: round(v) for k, v in episodes.activities.seconds_by_label().items()},
        "gait": gait and {k: v for k, v in gait._asdict().items() if k != "date"},
        "routine": own and {k: v for k, v in vars(own).items() if k != "date"},
    }
    return SummedDay(summary, chart_of(episodes, routine, span_s))
