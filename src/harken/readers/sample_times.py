"""The times of a sensor table's rows."""

from dataclasses import replace

import numpy as np
import polars as pl

from harken.data.arrays import Seconds
from harken.data.clock import Clock
from harken.data.errors import HarkenError
from harken.data.units import TICKS_PER_SECOND
from harken.readers.columns import Layout
from harken.readers.options import ReadOptions
from harken.readers.tables import LINE, Table
from harken.readers.times import (
    TimeReader,
    Times,
    clock_of_numbers,
    counts_days,
    epoch_unit,
    unwrapped,
    with_dates,
)

#: No worn sensor is sampled faster than this.
_LEAST_STEP_S = 1e-4


class SampleTimes:
    """Seconds for each batch of rows. The first batch settles the clock."""

    def __init__(
        self, table: Table, layout: Layout, options: ReadOptions, period_s: float | None
    ) -> None:
        if layout.time is None and options.rate_hz is None:
            raise HarkenError(
                f'{table.place}: the "time" column is missing. Name it with --columns, or pass '
                "--rate."
            )
        self._table, self._layout, self._options, self._period_s = table, layout, options, period_s
        self._unit = options.time_unit or layout.time_unit
        self._reader = TimeReader(
            table, layout.time or 0, options.zone, options.date_order, "samples"
        )
        self._rows, self._in_days = 0, False
        self._first_s = 0.0
        self._last_s: float | None = None
        self.clock = Clock()
        self.doubts: list[str] = []

    def seconds(self, batch: pl.DataFrame) -> Seconds:
        rate_hz, position = self._options.rate_hz, self._layout.time
        time_s = np.zeros(1)
        # With a stated rate, the times only say when the recording starts.
        if position is not None and not (rate_hz and self._rows):
            time_s = self._written(with_dates(batch, position, self._layout.date))
        if not self._rows:
            self._first_s = time_s[0]
        first_row, self._rows = self._rows, self._rows + batch.height
        if rate_hz is None:
            return time_s
        return self._first_s + np.arange(first_row, self._rows, dtype=np.float64) / rate_hz

    def _written(self, batch: pl.DataFrame) -> Seconds:
        table, times = self._table, self._reader.read(batch)
        if not self._rows and not (self._unit or times.period_s):
            self._in_days = counts_days(times.values, _LEAST_STEP_S)
        if self._in_days:
            times = self._reader.as_dates(batch, times.values)
        if (empty := np.isnan(times.values)).any():
            raise table.error(
                batch[LINE][int(empty.argmax())], "the time is missing. Delete the row."
            )
        if not self._rows:
            self._settle(times)
        elif times.clock.dated != self.clock.dated or (
            times.clock.dated and (times.clock.zone is None) != (self.clock.zone is None)
        ):
            raise table.error(batch[LINE][0], "the times change their form. Write them all alike.")
        time_s = times.values / TICKS_PER_SECOND[self.clock.unit]
        if period_s := times.period_s or self._period_s:
            time_s = unwrapped(time_s, period_s, self._last_s)
        self._last_s = time_s[-1]
        return time_s

    def _settle(self, times: Times) -> None:
        self.clock = times.clock
        if not (times.clock.dated or times.period_s):
            counted = self._options.rate_hz and (epoch_unit(times.values[0]) or "s")
            unit = self._unit or counted or None
            self.clock, self.doubts = clock_of_numbers(times.values, unit, self._table.place)
            if self.clock.zone:
                self.clock = replace(self.clock, zone=self._options.zone or self.clock.zone)
