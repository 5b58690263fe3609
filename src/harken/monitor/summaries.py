"""A person's day in a few figures, which outlive the readings."""

import math
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

import numpy as np
from sqlalchemy import Connection

from harken.ambient.routine import Day, routine_of
from harken.ambient.silence_limits import HISTORY_DAYS, SilenceLimits
from harken.ambient.silences import signs_of_life
from harken.data.clock import DAY_S
from harken.data.episodes import Episode
from harken.data.events import EventLog
from harken.data.recording import Recording
from harken.data.units import Kind
from harken.methods.gait import GaitDay, days_of
from harken.methods.gait_tracker import GaitTracker
from harken.monitor.config.schema import HomeConfig, WearableConfig
from harken.monitor.store.readings import stored_events, stored_samples
from harken.monitor.store.records import episodes_with
from harken.monitor.watching.silence import shows_life


def span_of(day: date, config: HomeConfig) -> tuple[float, float]:
    start, end = (datetime.combine(day + timedelta(n), time(), config.timezone) for n in (0, 1))
    return start.timestamp(), end.timestamp()


def _history(
    connection: Connection, home: str, config: HomeConfig, end_s: float
) -> EventLog | None:
    """None if no sensor in it shows anyone."""
    events = stored_events(connection, home, end_s - (HISTORY_DAYS + 1) * DAY_S, end_s)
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
    if not (log := _history(connection, home, config, now_s)):
        return math.inf
    signs = signs_of_life(log)
    limits = SilenceLimits.learn(signs, config.facts, config.clock, now_s)
    return math.inf if limits.past is None else limits.alarm_at_s(signs) - signs.time_s.item(-1)


def routine_day(connection: Connection, home: str, config: HomeConfig, day: date) -> Day | None:
    if not (log := _history(connection, home, config, span_of(day, config)[1])):
        return None
    days = routine_of(Recording(home, (log,), config.clock)).days
    return next((each for each in days if each.date == day), None)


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
    routine: Day | None,
) -> dict[str, Any]:
    span_s = span_of(day, config)
    episodes = episodes_with(connection, home, person, span_s, under_way).within(*span_s)
    gait = _gait_day(connection, home, config, person, day)
    return {
        "date": day.isoformat(),
        "falls": len(episodes.falls),
        "activities_s": {k: round(v) for k, v in episodes.activities.seconds_by_label().items()},
        "gait": gait and {k: v for k, v in gait._asdict().items() if k != "date"},
        "routine": routine and {k: v for k, v in vars(routine).items() if k != "date"},
    }
