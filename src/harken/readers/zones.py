"""Time zones: a wall clock's readings as instants, through the changes of daylight saving."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

import numpy as np
import polars as pl

from harken.data.arrays import Mask, Seconds
from harken.data.errors import warn
from harken.readers.timestamps import ZONE, zone_in

_HOUR_S = 3600

Rows = Literal["samples", "events", "labels"]


def zone_named(name: str) -> tzinfo | None:
    """Europe/Madrid, or a fixed offset such as +01:00 or GMT +1."""
    if fixed := re.fullmatch(r"(?i)(?:UTC|GMT)? *([+-]) ?([01]?\d)(?::?([0-5]\d))?", name.strip()):
        offset = timedelta(hours=int(fixed[2]), minutes=int(fixed[3] or 0))
        return timezone(-offset if fixed[1] == "-" else offset)
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None


class WallClock:
    """Turns one column's readings into seconds since 1970, batch after batch.

    The hour that comes twice is told apart by the order of the rows: its second turn starts where
    the time steps back. For samples, a mistake there would weave two signals into one, so their
    order must be beyond doubt. That of labels says nothing.
    """

    def __init__(self, zone: tzinfo, rows: Rows) -> None:
        self._zone, self._rows = zone, rows
        self._last_s = np.nan
        self._in_second_turn = False

    def instants_s(self, moments: pl.Series) -> Seconds:
        """NaN for a reading that the zone does not have, or has twice with no telling which."""
        if not isinstance(self._zone, ZoneInfo):
            return seconds_since_1970(moments - self._zone.utcoffset(None))
        if self._rows == "events" and np.sign(np.diff(seconds_since_1970(moments))).sum() < 0:
            return self.instants_s(moments.reverse())[::-1]
        first_s, second_s = (
            seconds_since_1970(
                moments.dt.replace_time_zone(self._zone.key, ambiguous=turn, non_existent="null")
            )
            for turn in (pl.Series(["earliest"]), pl.Series(["latest"]))
        )
        before_s, self._last_s = np.r_[self._last_s, first_s[:-1]], first_s[-1]
        second = np.zeros(len(first_s), np.bool_)
        twice = np.flatnonzero(second_s > first_s)
        for rows in np.split(twice, np.flatnonzero(np.diff(twice) > 1) + 1) if len(twice) else ():
            back_s = before_s[rows] - first_s[rows]
            back_s[0] *= 0 <= back_s[0] < _HOUR_S
            turns = back_s > (0 if self._rows == "events" else 60)
            carried = self._in_second_turn and rows[0] == 0
            second[rows] = carried | np.logical_or.accumulate(turns)
            starts_here = np.isnan(before_s[rows[0]]) and not turns.any()
            in_disorder = turns.sum() + carried > 1 or (back_s > 0).sum() > 1 + len(rows) / 100
            if self._rows == "labels" or (self._rows == "samples" and (starts_here or in_disorder)):
                first_s[rows] = second_s[rows] = np.nan
        self._in_second_turn = bool(second[-1])
        return np.where(second, second_s, first_s)


def seconds_since_1970(moments: pl.Series) -> Seconds:
    return np.asarray(moments.dt.epoch("us").to_numpy() / 1e6, np.float64)


def clocks_go_back(wall_s: Seconds) -> Mask:
    """The steps between readings that look like the end of daylight saving time.

    That is back within one hour of a Sunday's night in autumn, north or south, in times that
    otherwise run forwards.
    """
    back = np.diff(wall_s) < 0
    if back.sum() > 1 + len(wall_s) / 20:
        return np.zeros_like(back)
    for row in np.flatnonzero(back):
        before, after = (datetime.fromtimestamp(each, UTC) for each in wall_s[row : row + 2])
        same_hour = wall_s[row] // _HOUR_S == wall_s[row + 1] // _HOUR_S
        autumn = (after.month, after.day > 24) == (10, True) or (
            after.month in {4, 11} and after.day <= 7
        )
        night = autumn and after.weekday() == 6 and 1 <= after.hour <= 3
        back[row] = same_hour and night and before - after > timedelta(seconds=10)
    return back


def zone_of_offsets(timestamps: pl.Series, time_s: Seconds, place: str) -> tzinfo | None:
    """A zone that has each timestamp's offset at its time, so that daylight saving is followed."""
    written = timestamps.str.extract(ZONE).gather(np.argsort(time_s))
    zones = {text: zone_in(f":00{text}") for text in written.unique()}
    if len(set(zones.values())) == 1:
        return zones[written[0]]
    changes = (written != written.shift()).arg_true().to_numpy().astype(np.int64)
    rows, time_s = np.r_[0, changes - 1, changes, -1].tolist(), np.sort(time_s)
    moments = [datetime.fromtimestamp(time_s[row], zones[written[row]]) for row in rows]
    for zone in map(ZoneInfo, sorted(available_timezones())):
        if all(each.astimezone(zone).utcoffset() == each.utcoffset() for each in moments):
            return zone
    usual = zones[written.mode().sort()[0]]
    warn(
        f"{place}: its UTC offsets fit no one time zone, so the home's time of day is taken as "
        f"{usual}. Pass --timezone if that is wrong."
    )
    return usual
