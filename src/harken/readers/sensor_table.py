"""A table of sensor readings: a time column, and three columns for each sensor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from harken.data.arrays import Floats, Mask
from harken.data.clock import Clock
from harken.data.errors import HarkenError
from harken.data.progress import progress
from harken.data.recording import Signal
from harken.data.samples import RetimedSamples, Samples
from harken.data.units import Kind
from harken.readers.cells import as_numbers, without_empty_rows
from harken.readers.columns import Layout, find_layout
from harken.readers.exports import Export
from harken.readers.options import ReadOptions
from harken.readers.ordering import Collector
from harken.readers.sample_times import SampleTimes
from harken.readers.tables import LINE, Table
from harken.readers.text_tables import CutOffError

_LAST_ROW_OF_A_SHEET = 2**20


@dataclass(frozen=True)
class RawStream:
    """A signal whose values are still as the file gave them."""

    signal: Signal
    unit: str | None
    clock: Clock
    place: str

    def retimed(
        self, from_s: Sequence[float], shifts_s: Sequence[float], clock: Clock
    ) -> "RawStream":
        """On another clock: from each of these times on, later by its shift."""
        store = RetimedSamples(self.signal.store, np.array(from_s), np.array(shifts_s))
        return replace(self, signal=replace(self.signal, store=store), clock=clock)


def read_sensor_table(
    table: Table, options: ReadOptions, export: Export, named_kind: Kind | None = None
) -> list[RawStream]:
    layout = find_layout(export.headers, table.place, named_kind)
    times = SampleTimes(table, layout, options, export.period_s)
    collectors = [Collector(table.place) for _ in layout.sensors]
    doubts, left_out = list(export.doubts), 0
    for batch in _batches(table, layout, export, doubts):
        readings = [
            np.column_stack(
                [
                    as_numbers(table, batch, at, allow_nan=export.from_device).cast(pl.Float32)
                    for at in sensor.positions
                ]
            )
            for sensor in layout.sensors
        ]
        present = _present(table, batch, layout, readings, strict=not export.from_device)
        if not (whole := np.any(present, axis=0)).all() and not options.rate_hz:
            batch, readings = batch.filter(whole), [values[whole] for values in readings]
            present = [each[whole] for each in present]
        left_out += int((~whole).sum())
        if not batch.height:
            continue
        time_s = times.seconds(batch)
        for collector, values, rows_present in zip(collectors, readings, present, strict=True):
            samples = Samples(time_s, values)
            collector.add(samples if rows_present.all() else samples[rows_present])
    doubts += [f"{table.place}: {left_out:,} rows lack a value, and are left out."] * bool(left_out)

    streams = []
    for sensor, collector in zip(layout.sensors, collectors, strict=True):
        store = collector.finish()
        if collector.count:
            own = (*times.doubts, *doubts, *_rounding(collector, table.place))
            signal = Signal(sensor.kind, store, device=sensor.device, doubts=own)
            unit = options.unit_of(sensor.kind) or sensor.unit
            streams.append(RawStream(signal, unit, times.clock, table.place))
    if not streams:
        raise HarkenError(f"{table.place}: there is a header but no samples.")
    return streams


def _batches(
    table: Table, layout: Layout, export: Export, doubts: list[str]
) -> Iterator[pl.DataFrame]:
    """Those that have rows. What shows only at the end of the file is added to `doubts`."""
    numeric = [position for sensor in layout.sensors for position in sensor.positions]
    last_line = 0
    try:
        for rows in progress(table.batches(numeric), f"Reading {table.place}"):
            if (batch := without_empty_rows(rows)).height:
                last_line = batch[LINE][-1]
                yield batch
    except CutOffError:
        if not export.from_device:
            raise
        doubts.append(f"{table.place}: the last line is cut off, and is left out.")
    if last_line == _LAST_ROW_OF_A_SHEET:
        doubts.append(
            f"{table.place} ends at a spreadsheet's last row, so more may have been lost."
        )


def _rounding(collector: Collector, place: str) -> list[str]:
    share = collector.sharing_a_time / collector.count
    if share > 0.7:
        raise HarkenError(
            f"{place}: most rows share their time with others, so the times have been rounded, as "
            "spreadsheets do, or several recordings are mixed. If they were rounded, pass --rate."
        )
    doubt = f"{share:.0%} of the rows share their time. If the times were rounded, pass --rate."
    return [doubt] * (share > 0.2)


def _present(
    table: Table, batch: pl.DataFrame, layout: Layout, readings: list[Floats], *, strict: bool
) -> list[Mask]:
    """The rows that hold each sensor. Sensors may take turns, but each has all its axes or none."""
    empty = [np.isnan(values) for values in readings]
    if not any(each.any() for each in empty):
        return [np.ones(batch.height, np.bool_)] * len(readings)
    present = [np.asarray(~each.any(axis=1)) for each in empty]
    no_sensor = ~np.any(present, axis=0)
    for sensor, missing, rows_present in zip(layout.sensors, empty, present, strict=True):
        if strict and (bad := no_sensor | (~rows_present & ~missing.all(axis=1))).any():
            row = int(bad.argmax())
            header = table.headers[sensor.positions[missing[row].argmax()]]
            raise table.error(
                batch[LINE][row],
                f"{header} is empty or NaN. Correct it, or delete the row to leave a gap.",
            )
    return present
