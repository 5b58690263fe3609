"""Columns of times: numbers in some unit, timestamps, or a clock's readings without a date."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from harken.data.arrays import Seconds
from harken.data.clock import DAY_S, Clock
from harken.data.errors import HarkenError
from harken.data.units import TICKS_PER_SECOND
from harken.readers.cells import as_numbers, as_text
from harken.readers.tables import LINE, Table
from harken.readers.timestamps import (
    DateOrder,
    date_orders,
    looks_like_a_date,
    looks_like_a_reading,
    parse_readings,
    parse_timestamps,
    zone_in,
)
from harken.readers.zones import Rows, WallClock, seconds_since_1970

#: Seconds since 1970 in the years 2001 to 2096.
_EPOCH_RANGE_S = (1e9, 4e9)
#: A spreadsheet counts days, of which these are 1970, 2000 and 2060.
DAY_OF_1970, _DAYS_RANGE = 25_569, (36_526, 58_441)
_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


@dataclass(frozen=True)
class Times:
    """The numbers as written, or else seconds. An empty cell is NaN."""

    values: Seconds
    clock: Clock
    #: For readings without a date, the time after which they start over: a day or an hour.
    period_s: float | None = None


class TimeReader:
    """Reads one column, batch after batch.

    `zone` is that of timestamps which name none.
    """

    def __init__(
        self,
        table: Table,
        position: int,
        zone: tzinfo | None,
        order: DateOrder | None,
        rows: Rows,
    ) -> None:
        self._table, self._position, self._zone, self._order = table, position, zone, order
        self._wall_clock = WallClock(zone, rows) if zone else None

    def read(self, batch: pl.DataFrame) -> Times:
        column = batch[str(self._position)]
        if column.dtype == pl.Duration:
            return Times(column.dt.total_microseconds().to_numpy() / 1e6, Clock())
        if column.dtype == pl.Datetime:
            named = column.dtype.time_zone  # type: ignore[attr-defined]
            return self._dated(
                batch, column, named and (UTC if named == "UTC" else ZoneInfo(named))
            )
        if column.dtype.is_numeric():
            return Times(as_numbers(self._table, batch, self._position).to_numpy(), Clock())
        first = str(as_text(column.head(1)).first() or as_text(column).drop_nulls().first())
        if not (looks_like_a_reading(first) or looks_like_a_date(first)):
            return Times(as_numbers(self._table, batch, self._position).to_numpy(), Clock())
        text = as_text(column)
        if looks_like_a_reading(first):
            seconds, two_fields = parse_readings(text)
            self._check_all_read(batch, text, seconds)
            return Times(seconds.to_numpy(), Clock(), 3600 if two_fields else DAY_S)
        if not self._order and not first[:4].isdigit():
            self._order = only_order(self._table, batch, [self._position])
        moments = parse_timestamps(text, self._order or "dmy")
        self._check_all_read(batch, text, moments)
        return self._dated(batch, moments, zone_in(first))

    def as_dates(self, batch: pl.DataFrame, days: Seconds) -> Times:
        """From a spreadsheet's count of days."""
        milliseconds = pl.Series(np.round((days - DAY_OF_1970) * DAY_S * 1000), nan_to_null=True)
        moments = milliseconds.cast(pl.Int64, strict=False).cast(pl.Datetime("ms"))
        return self._dated(batch, moments, None)

    def _check_all_read(self, batch: pl.DataFrame, text: pl.Series, read: pl.Series) -> None:
        if (bad := read.is_null() & text.is_not_null()).any():
            row = bad.arg_true()[0]
            raise self._table.error(
                batch[LINE][row],
                f"the time {text[row][:40]!r} is not valid, or not of the same kind as the first. "
                "Write it as 2026-03-01T14:05:09.25, or as seconds.",
            )

    def _dated(self, batch: pl.DataFrame, moments: pl.Series, own: tzinfo | None) -> Times:
        clock = Clock(dated=True, zone=self._zone or own)
        if own or not self._wall_clock:
            return Times(seconds_since_1970(moments), clock)
        instants_s = self._wall_clock.instants_s(moments)
        if (unclear := np.isnan(instants_s) & moments.is_not_null().to_numpy()).any():
            row = int(unclear.argmax())
            raise self._table.error(
                batch[LINE][row],
                f"{moments[row]} falls in the change of daylight saving time in {self._zone}. If "
                "the clock kept one offset, pass that, as in --timezone +01:00; or write the times "
                "with their offsets.",
            )
        return Times(instants_s, clock)


def with_dates(rows: pl.DataFrame, time: int, date: int | None) -> pl.DataFrame:
    """Times of day with the date from another column before them."""
    if date is None or rows[str(time)].dtype.is_numeric():
        return rows
    times = as_text(rows[str(time)])
    dates = as_text(rows[str(date)]).str.replace(r" 00:00:00(\.0+)?$", "")
    if not looks_like_a_reading(str(times.drop_nulls().first())):
        return rows
    return rows.with_columns((dates + " " + times).alias(str(time)))


def possible_orders(rows: pl.DataFrame, positions: Sequence[int]) -> list[DateOrder]:
    return date_orders(pl.concat([as_text(rows[str(position)]) for position in positions]))


def only_order(table: Table, rows: pl.DataFrame, positions: Sequence[int]) -> DateOrder | None:
    """The order of day, month and year that the dates allow, if it matters."""
    if len(orders := possible_orders(rows, positions)) > 1:
        raise unclear_order(table, rows, positions[0], orders)
    return orders[0] if orders else None


def unclear_order(
    table: Table, rows: pl.DataFrame, position: int, orders: Sequence[DateOrder]
) -> HarkenError:
    return table.error(
        rows[LINE][0],
        f"dates such as {str(rows[str(position)][0])[:40]!r} are ambiguous: they may have the "
        f"{' or the '.join(_ORDER_NAMES[order] for order in orders)}. Pass --date-order "
        f"{' or '.join(orders)}.",
    )


def could_be_days(numbers: Seconds) -> bool:
    """Whether these may be dates that a spreadsheet wrote as numbers."""
    known = numbers[~np.isnan(numbers)]
    return bool(len(known) and known.min() >= _DAYS_RANGE[0] and known.max() < _DAYS_RANGE[1])


def counts_days(numbers: Seconds, least_step_s: float) -> bool:
    """Whether they must be, as they lie closer together than they would as seconds."""
    if not could_be_days(numbers):
        return False
    steps = np.diff(np.unique(numbers[~np.isnan(numbers)]))
    return bool(len(steps) and np.median(steps) < least_step_s)


def unwrapped(time_s: Seconds, period_s: float, last_s: float | None = None) -> Seconds:
    """Times of a clock that starts over, counted on from `last_s`."""
    start_s = time_s[0] if last_s is None else last_s
    return np.asarray(np.unwrap(np.r_[start_s, time_s], period=period_s)[1:])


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
