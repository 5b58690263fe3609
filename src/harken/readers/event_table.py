"""A table of home sensor events: time, sensor and value; or start, end and sensor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC

import numpy as np
import polars as pl

from harken.data.arrays import Seconds
from harken.data.clock import DAY_S, Clock
from harken.data.errors import HarkenError, listed
from harken.data.events import MAX_SENSORS, EventLog, Events
from harken.data.units import TICKS_PER_SECOND
from harken.readers.cells import all_rows, as_text, one_spelling
from harken.readers.columns import time_and_date, time_unit_of, words_and_unit
from harken.readers.options import ReadOptions
from harken.readers.states import as_events, as_states, events_of_intervals, with_pulses_ended
from harken.readers.tables import LINE, Table
from harken.readers.times import TimeReader, counts_days, epoch_unit, only_order, with_dates
from harken.readers.zones import clocks_go_back, zone_of_offsets

_ROLES = {
    "sensor": ("sensor", "entity", "device"),
    "value": ("value", "state", "status", "message", "reading", "val", "event"),
    "time": ("last changed", "last updated"),
    "start": ("start", "begin", "from", "started"),
    "end": ("end", "stop", "to", "until", "ended"),
}
_FILLERS = {"id", "name", "time", "at", "timestamp"}
#: A home's events do not mostly come closer together than this.
_LEAST_STEP_S = 0.1


@dataclass(frozen=True)
class RawEvents:
    signal: EventLog
    clock: Clock
    #: Whether the unit of plain times is known, and not only taken to be seconds.
    unit_stated: bool = True


def event_columns(headers: Sequence[str]) -> dict[str, int]:
    """The position of each of `_ROLES` that is there, and of a date beside the time."""
    words = [words_and_unit(header)[0] for header in headers]
    names = [" ".join(word for word in each if word not in _FILLERS) for each in words]
    found = {
        role: names.index(name)
        for role, spellings in _ROLES.items()
        for name in reversed(spellings)
        if name in names
    }
    dating = zip(("time", "date"), time_and_date(headers), strict=True)
    return found | {role: position for role, position in dating if position is not None}


def is_event_header(headers: Sequence[str]) -> bool:
    return "sensor" in (found := event_columns(headers)) and len(found) > 1


def read_event_table(table: Table, options: ReadOptions) -> RawEvents:
    columns = event_columns(table.headers)
    intervals = "start" in columns or "end" in columns
    for role in ("start", "end") if intervals else ("time", "value"):
        if role not in columns:
            raise HarkenError(
                f'{table.place}: the "{role}" column is missing. Events take the columns '
                "time,sensor,value or start,end,sensor."
            )
    rows = all_rows(table, "events")
    if not intervals:
        rows = with_dates(rows, columns["time"], columns.get("date"))
    positions = [columns["start"], columns["end"]] if intervals else [columns["time"]]
    time_s, clock = event_times(table, rows, positions, options)
    if clock.dated and not clock.zone and (turns := clocks_go_back(time_s[:, 0])).any():
        raise table.error(
            rows[LINE][int(turns.argmax()) + 1],
            "the time steps back as it does when daylight saving ends, so an hour comes twice. "
            "Pass --timezone.",
        )
    names = as_text(rows[str(columns["sensor"])])
    if names.has_nulls():
        raise table.error(rows[LINE][names.is_null().arg_true()[0]], "the sensor is empty.")
    names = checked_sensors(names, table.place)
    # Home Assistant writes only changes, and states of all sorts, so nothing in it is a slip.
    exported = "entity" in table.headers[columns["sensor"]].lower()
    values, doubts = _values(table, rows, columns.get("value"), names, exported)
    kept = values.is_not_null().to_numpy()
    if not values.is_not_nan().any():
        raise HarkenError(f"{table.place}: no value is on, off, open, closed or a number.")
    names, time_s, numbers = names.filter(kept), time_s[kept], values.to_numpy()[kept]
    if intervals:
        if (backwards := time_s[:, 1] < time_s[:, 0]).any():
            line = rows[LINE].filter(kept)[int(backwards.argmax())]
            raise table.error(line, "the end is before the start. Correct it, or delete the row.")
        events = events_of_intervals(time_s, names, numbers)
    else:
        # Newest first, the on and the off of one second would swap.
        step = -1 if time_s[0, 0] > time_s[-1, 0] and (np.diff(time_s[:, 0]) <= 0).all() else 1
        events = as_events(time_s[::step, 0], names[::step], numbers[::step])
        events, pulsing = (events, []) if exported else with_pulses_ended(events)
        if pulsing:
            doubts.append(f"Never off, so each on is taken as a moment's: {listed(pulsing)}.")
    stated = bool(options.time_unit or time_unit_of(table.headers[positions[0]]))
    return replace(raw_events(events, clock, doubts, options), unit_stated=stated)


def raw_events(events: Events, clock: Clock, doubts: list[str], options: ReadOptions) -> RawEvents:
    if clock.zone is UTC and options.zone:
        clock = replace(clock, zone=options.zone)
    return RawEvents(EventLog(events, doubts=tuple(doubts)), clock)


def checked_sensors(names: pl.Series, place: str) -> pl.Series:
    if names.n_unique() > MAX_SENSORS:
        raise HarkenError(f"{place}: more than {MAX_SENSORS:,} sensors. Keep one home's.")
    return one_spelling(names)


def event_times(
    table: Table, rows: pl.DataFrame, positions: list[int], options: ReadOptions
) -> tuple[Seconds, Clock]:
    """Shape (rows, positions). Events have no rate to tell a unit by, so plain numbers are s."""
    order = options.date_order or only_order(table, rows, positions)
    readers = [TimeReader(table, at, options.zone, order, "events") for at in positions]
    columns = [reader.read(rows) for reader in readers]
    stated = options.time_unit or time_unit_of(table.headers[positions[0]])
    if not stated and not columns[0].period_s and counts_days(columns[0].values, _LEAST_STEP_S):
        pairs = zip(readers, columns, strict=True)
        columns = [reader.as_dates(rows, each.values) for reader, each in pairs]
    values, clock = np.column_stack([each.values for each in columns]), columns[0].clock
    if (empty := np.isnan(values).any(axis=1)).any():
        raise table.error(rows[LINE][int(empty.argmax())], "a time is missing. Delete the row.")
    if len({(each.clock.dated, each.clock.zone is None) for each in columns}) > 1:
        raise HarkenError(f"{table.place}: start and end differ in form. Write them alike.")
    if clock.dated:
        if clock.zone and not options.zone and rows[str(positions[0])].dtype == pl.String:
            zone = zone_of_offsets(as_text(rows[str(positions[0])]), values[:, 0], table.place)
            clock = replace(clock, zone=zone)
        return values, clock
    if columns[0].period_s:
        if columns[0].period_s != DAY_S or (np.diff(values[:, 0]) < -DAY_S / 4).any():
            raise HarkenError(
                f"{table.place}: its times, such as {rows[str(positions[0])][0]!r}, leave the day "
                "or the hour open. Write them as 2026-03-01T14:05:09, or add a date column."
            )
        return values, clock
    since_1970 = epoch_unit(values.min())
    unit = stated or since_1970 or "s"
    return values / TICKS_PER_SECOND[unit], Clock(False, UTC if unit == since_1970 else None, unit)


def _values(
    table: Table, rows: pl.DataFrame, position: int | None, names: pl.Series, exported: bool
) -> tuple[pl.Series, list[str]]:
    """Null for all the rows of a sensor that speaks in other words."""
    if position is None:
        return pl.Series(np.ones(rows.height)), []
    values = as_states(rows[str(position)])
    frame = pl.DataFrame({"name": names, "unread": values.is_null()})
    unread_share = frame.select(pl.col("unread").mean().over("name")).to_series()
    if not exported and (slips := values.is_null() & (unread_share < 0.5)).any():
        row = slips.arg_true()[0]
        raise table.error(
            rows[LINE][row],
            f"{names[row]} is {str(rows[str(position)][row])[:40]!r}, which is not on, off, open, "
            "closed, true, false or a number. Correct it, or delete the row.",
        )
    wordy = names.filter(unread_share > 0).unique().sort().to_list()
    doubts = [f"Left out, as their values are not on, off or numbers: {listed(wordy)}."]
    return values.set(unread_share > 0, None), doubts * bool(wordy)
