"""A table of sensor readings: a time column, and three columns for each sensor."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from harken.data.arrays import Floats, Mask, Seconds
from harken.data.clock import Clock
from harken.data.errors import HarkenError
from harken.data.progress import progress
from harken.data.recording import Signal
from harken.data.samples import Samples
from harken.data.units import TICKS_PER_SECOND, Kind
from harken.readers.cells import as_numbers, without_empty_rows
from harken.readers.columns import Layout, find_layout
from harken.readers.options import ReadOptions
from harken.readers.ordering import Collector
from harken.readers.tables import LINE, Table
from harken.readers.times import clock_of_numbers, epoch_unit, read_times


@dataclass(frozen=True)
class RawStream:
    """A signal whose values are still as the file gave them."""

    signal: Signal
    unit: str | None
    clock: Clock
    place: str


class _TimeColumn:
    """Seconds for each batch of rows. The first batch settles the clock."""

    def __init__(self, table: Table, layout: Layout, options: ReadOptions) -> None:
        if layout.time is None and options.rate_hz is None:
            raise HarkenError(
                f'{table.place}: the "time" column is missing. Add it, or pass --rate.'
            )
        self._table, self._position, self._options = table, layout.time, options
        stated = layout.time_unit if layout.time_unit in TICKS_PER_SECOND else None
        self._unit = options.time_unit or stated
        self._rows = 0
        self._first_s = 0.0
        self.clock = Clock()
        self.doubts: list[str] = []

    def seconds(self, batch: pl.DataFrame) -> Seconds:
        time_s = np.zeros(1) if self._position is None else self._written(batch, self._position)
        if not self._rows:
            self._first_s = time_s[0]
        first_row, self._rows = self._rows, self._rows + batch.height
        if self._options.rate_hz is None:
            return time_s
        return (
            self._first_s
            + np.arange(first_row, self._rows, dtype=np.float64) / self._options.rate_hz
        )

    def _written(self, batch: pl.DataFrame, position: int) -> Seconds:
        table = self._table
        times = read_times(table, batch, position, self._options.zone)
        if (empty := np.isnan(times.values)).any():
            raise table.error(
                batch[LINE][int(empty.argmax())], "the time is missing. Delete the row."
            )
        if self._rows and (
            times.clock.dated != self.clock.dated
            or (times.clock.dated and (times.clock.zone is None) != (self.clock.zone is None))
        ):
            raise table.error(batch[LINE][0], "the times change their form. Write them all alike.")
        if not self._rows:
            self.clock = times.clock
            if not times.clock.dated:
                # With a stated rate, the numbers only say when the recording starts.
                counted = self._options.rate_hz and (epoch_unit(times.values[0]) or "s")
                unit = self._unit or counted or None
                self.clock, self.doubts = clock_of_numbers(times.values, unit, table.place)
        return times.values / TICKS_PER_SECOND[self.clock.unit]


def read_sensor_table(
    table: Table, options: ReadOptions, named_kind: Kind | None = None
) -> list[RawStream]:
    layout = find_layout(table.headers, table.place, named_kind)
    times = _TimeColumn(table, layout, options)
    collectors = [Collector(table.place) for _ in layout.sensors]
    numeric = [position for sensor in layout.sensors for position in sensor.positions]
    for rows in progress(table.batches(numeric), f"Reading {table.place}"):
        if not (batch := without_empty_rows(rows)).height:
            continue
        readings = [
            np.column_stack(
                [as_numbers(table, batch, p).cast(pl.Float32).to_numpy() for p in sensor.positions]
            )
            for sensor in layout.sensors
        ]
        time_s = times.seconds(batch)
        present = _present(table, batch, layout, readings)
        for collector, values, rows_present in zip(collectors, readings, present, strict=True):
            samples = Samples(time_s, values)
            collector.add(samples if rows_present.all() else samples[rows_present])

    streams = []
    for sensor, collector in zip(layout.sensors, collectors, strict=True):
        store = collector.finish()
        if not collector.count:
            continue
        if collector.sharing_a_time > 0.7 * collector.count:
            raise HarkenError(
                f"{table.place}: most rows share their time with others, so the times have been "
                "rounded, or several recordings are mixed. If they were rounded, pass --rate."
            )
        signal = Signal(sensor.kind, store, device=sensor.device, doubts=tuple(times.doubts))
        streams.append(
            RawStream(signal, options.unit_of(sensor.kind) or sensor.unit, times.clock, table.place)
        )
    if not streams:
        raise HarkenError(f"{table.place}: there is a header but no samples.")
    return streams


def _present(
    table: Table, batch: pl.DataFrame, layout: Layout, readings: list[Floats]
) -> list[Mask]:
    """The rows that hold each sensor. Sensors may take turns, but each has all its axes or none."""
    empty = [np.isnan(values) for values in readings]
    if not any(each.any() for each in empty):
        return [np.ones(batch.height, np.bool_)] * len(readings)
    present = [np.asarray(~each.all(axis=1)) for each in empty]
    no_sensor = ~np.any(present, axis=0)
    for sensor, missing, rows_present in zip(layout.sensors, empty, present, strict=True):
        if (bad := no_sensor | (rows_present & missing.any(axis=1))).any():
            row = int(bad.argmax())
            header = table.headers[sensor.positions[missing[row].argmax()]]
            raise table.error(
                batch[LINE][row],
                f"{header} is empty or NaN. Correct it, or delete the row to leave a gap.",
            )
    return present
