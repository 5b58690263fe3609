"""Columns of times: numbers in some unit, or ISO 8601 timestamps."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import polars as pl

from harken.data.arrays import Seconds
from harken.data.clock import Clock
from harken.data.errors import HarkenError, warn
from harken.data.units import TICKS_PER_SECOND
from harken.readers.cells import as_numbers, as_text
from harken.readers.tables import LINE, Table

_DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?")
_OFFSET = re.compile(r":\d\d(?:[.,]\d+)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)$", re.IGNORECASE)
_LOOKS_LIKE_A_DATE = re.compile(r"\d:\d|\d[-/.]\d+[-/.]\d")
#: Seconds since 1970 in the years 2001 to 2096.
_EPOCH_RANGE_S = (1e9, 4e9)


@dataclass(frozen=True)
class Times:
    """Seconds if `clock.dated`, otherwise the numbers as written. An empty cell is NaN."""

    values: Seconds
    clock: Clock


def read_times(
    table: Table, batch: pl.DataFrame, position: int, zone: tzinfo | None, *, sparse: bool = False
) -> Times:
    """`zone` is that of timestamps which name none.

    In the hour that comes twice when the clocks go back, `sparse` times are told apart by their
    order. Others are refused, as a mistake there would weave two signals into one.
    """
    column = batch[str(position)]
    if column.dtype == pl.Duration:
        return Times(_seconds(column.dt.total_microseconds()), Clock())
    if column.dtype == pl.Datetime:
        named = column.dtype.time_zone  # type: ignore[attr-defined]
        return _dated(table, batch, column, zone, _named_zone(named), sparse)
    first = None if column.dtype.is_numeric() else as_text(column).drop_nulls().first()
    if not _LOOKS_LIKE_A_DATE.search(str(first)):
        return Times(as_numbers(table, batch, position).to_numpy(), Clock())
    moments = _parse(table, batch, as_text(column), str(first))
    return _dated(table, batch, moments, zone, _zone_in(str(first)), sparse)


def _named_zone(name: str | None) -> tzinfo | None:
    return UTC if name == "UTC" else ZoneInfo(name) if name else None


def zone_of_offsets(timestamps: pl.Series, time_s: Seconds, place: str) -> tzinfo | None:
    """A zone that has each timestamp's offset at its time, so that daylight saving is followed."""
    written = timestamps.str.extract(f"(?i){_OFFSET.pattern}").gather(np.argsort(time_s))
    zones = {text: _zone_in(f":00{text}") for text in written.unique()}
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


def _seconds(microseconds: pl.Series) -> Seconds:
    return np.asarray(microseconds.to_numpy() / 1e6, np.float64)


def _zone_in(timestamp: str) -> tzinfo | None:
    offset = _OFFSET.search(timestamp)
    if offset is None or offset[1].upper() in {"Z", "UTC"}:
        return UTC if offset else None
    return datetime.fromisoformat(f"2000-01-01T00:00{offset[1]}").tzinfo


def _parse(table: Table, batch: pl.DataFrame, text: pl.Series, first: str) -> pl.Series:
    pattern = "%Y-%m-%dT%H:%M:%S%.f" + ("%#z" if _OFFSET.search(first) else "")
    usual = pattern if "T" in first else pattern.replace("T", " ")
    moments = text.str.to_datetime(usual, time_unit="us", strict=False)
    if moments.null_count() > text.null_count():
        tidy = text.str.to_uppercase().str.replace_many(["/", ",", " UTC"], ["-", ".", "Z"])
        tidy = tidy.str.replace(r"^(\S+?)[T ]+(\d\d?:\d\d)($|[Z+-])", "${1}T${2}:00${3}")
        tidy = tidy.str.replace(r"^([\d-]+) +", "${1}T").str.replace(r" ([+-])", "${1}")
        moments = tidy.str.to_datetime(pattern, time_unit="us", strict=False)
    # A two-digit first field would be taken for the year.
    bad = (moments.dt.year() < 1900).fill_null(True) & text.is_not_null()
    if bad.any():
        row = bad.arg_true()[0]
        cause = (
            "is not a valid timestamp in the same form as the first"
            if _DATE.match(text[row])
            else "is not a date with the year first, the only order that is never ambiguous"
        )
        raise table.error(
            batch[LINE][row],
            f"the time {text[row][:40]!r} {cause}. Write it as 2026-03-01T14:05:09.25, or as "
            "seconds.",
        )
    return moments


def _dated(
    table: Table,
    batch: pl.DataFrame,
    moments: pl.Series,
    zone: tzinfo | None,
    own: tzinfo | None,
    sparse: bool,
) -> Times:
    if own is None and isinstance(zone, ZoneInfo):
        local = moments.dt.replace_time_zone(zone.key, ambiguous="null", non_existent="null")
        if sparse and local.has_nulls():
            turn = _turn_of_repeated_hour(moments, local.is_null())
            local = moments.dt.replace_time_zone(zone.key, ambiguous=turn, non_existent="null")
        if (unclear := local.is_null() & moments.is_not_null()).any():
            row = unclear.arg_true()[0]
            raise table.error(
                batch[LINE][row],
                f"{moments[row]} falls in the change of daylight saving time in {zone.key}. "
                "Write the times with their UTC offset.",
            )
        moments = local
    elif own is None and zone is not None:
        moments = moments - zone.utcoffset(None)
    return Times(_seconds(moments.dt.epoch("us")), Clock(dated=True, zone=zone or own))


def _turn_of_repeated_hour(moments: pl.Series, repeated: pl.Series) -> pl.Series:
    """The second turn starts where the time steps back."""
    run = pl.col("repeated").rle_id()
    stepped_back = (pl.col("moment") < pl.col("moment").cum_max()).cum_max().over(run)
    turn = pl.when(stepped_back).then(pl.lit("latest")).otherwise(pl.lit("earliest"))
    return pl.DataFrame({"moment": moments, "repeated": repeated}).select(turn).to_series()


def logger_clock(
    first_wall_s: float, utc_offset: timedelta | None, zone: tzinfo | None
) -> tuple[float, Clock]:
    """What to add to a logger's own times, and their clock then.

    A logger is set once and knows no daylight saving, so it keeps the offset that it started with:
    the one that it states, or else that of `zone`.
    """
    if utc_offset is None and zone is not None:
        utc_offset = zone.utcoffset(Clock(dated=True).moment(first_wall_s))
    if utc_offset is None:
        return 0.0, Clock(dated=True)
    return -utc_offset.total_seconds(), Clock(dated=True, zone=zone or timezone(utc_offset))


def epoch_unit(number: float) -> str | None:
    """The unit in which this number would be a time since 1970, if there is one."""
    low, high = _EPOCH_RANGE_S
    return next((u for u, ticks in TICKS_PER_SECOND.items() if low <= number / ticks < high), None)


def clock_of_numbers(numbers: Seconds, unit: str | None, place: str) -> tuple[Clock, list[str]]:
    """The clock behind plain numbers, and what had to be assumed to tell."""
    distinct = np.unique(numbers)
    if len(distinct) < 2:
        return Clock(unit=unit or "s"), []
    steps = np.diff(distinct)
    # The mean allows for bursts, and leaving out the longest steps allows for gaps.
    step = float(steps[steps <= np.quantile(steps, 0.98)].mean())
    since_1970 = epoch_unit(distinct[0])
    # A nanosecond counter that started two seconds ago is no date.
    if since_1970 and step / TICKS_PER_SECOND[since_1970] < 3600 and unit in {None, since_1970}:
        return Clock(zone=UTC, unit=since_1970), []
    if unit or step < 0.9:
        return Clock(unit=unit or "s"), []
    for unit, ticks in TICKS_PER_SECOND.items():
        if 9 <= ticks / step <= 900:
            doubt = f"The times have no unit and are taken as {unit}, for {ticks / step:.3g} Hz."
            return Clock(unit=unit), [f"{doubt} Pass --time-unit if that is wrong."]
    raise HarkenError(
        f"{place}: the times have no unit, and go up in steps of {step:.3g}. Pass --time-unit, or "
        "--rate if they only count the samples."
    )
