"""The files that phyphox and Sensor Logger export together, and what their notes add."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC

import polars as pl

from harken.data.clock import Clock
from harken.data.units import Kind
from harken.readers.cells import all_rows, as_numbers, as_text
from harken.readers.exports import SENSOR_LOGGER_FILES
from harken.readers.options import ReadOptions
from harken.readers.sensor_table import RawStream
from harken.readers.table_files import TextSource
from harken.readers.tables import Table
from harken.readers.text_tables import Text
from harken.readers.timestamps import zone_in
from harken.readers.zones import zone_named

#: Reads a source's sensors, and gives nothing if it has none.
ReadSensors = Callable[[TextSource], list[RawStream]]

_WATCH_FILE = "wristmotion"
_PHYPHOX_NOTES = {"time", "device", "metadata time", "metadata device"}
_FELT = {Kind.ACCELERATION, Kind.LINEAR_ACCELERATION, Kind.GRAVITY}
_TURNED = "An iPhone's acceleration has the opposite sign to other devices', and is reversed."
_PAUSED = "It was paused. The pauses are gaps, and count in the seconds from its start."


def read_app_folder(
    sources: Sequence[TextSource], read: ReadSensors, options: ReadOptions
) -> list[RawStream] | None:
    """None if these are not the files of either app."""
    by_name = {source.name.lower(): source for source in sources}
    if notes := _notes(by_name.get("metadata"), "platform"):
        return _sensor_logger(by_name, notes, read, options)
    for name in ("time", "metadata time"):
        if notes := _notes(by_name.get(name), "system time"):
            streams = [
                raw for n, each in by_name.items() if n not in _PHYPHOX_NOTES for raw in read(each)
            ]
            return _phyphox(streams, notes, options)
    # Older versions of phyphox note no times.
    if any(_notes(by_name.get(name), "property") for name in ("device", "metadata device")):
        return [raw for n, each in by_name.items() if n not in _PHYPHOX_NOTES for raw in read(each)]
    return None


def _notes(source: TextSource | None, column: str) -> Table | None:
    return Text(source).under_header(lambda headers: column in headers) if source else None


def _sensor_logger(
    by_name: dict[str, TextSource], notes: Table, read: ReadSensors, options: ReadOptions
) -> list[RawStream]:
    cells = all_rows(notes, "values").row(0)[1:]
    facts = {
        name: str(cell).strip().lower() for name, cell in zip(notes.headers, cells, strict=True)
    }
    streams: list[RawStream] = []
    for name in filter(by_name.__contains__, [*SENSOR_LOGGER_FILES, _WATCH_FILE]):
        kinds = {raw.signal.kind for raw in streams}
        kinds |= (
            {Kind.ACCELERATION}
            if "gravity" in by_name and Kind.LINEAR_ACCELERATION in kinds
            else set()
        )
        stands_in_for = Kind.ACCELERATION if name.startswith("acc") else Kind.ANGULAR_RATE
        if not (name.endswith("uncalibrated") and stands_in_for in kinds):
            streams += read(by_name[name])
    written = dict(zip(notes.headers, cells, strict=True)).get("recording timezone")
    zone = options.zone or zone_named(written or "none") or UTC
    reverse = facts["platform"] == "ios" and facts.get("standardisation") != "true"
    has_watch = any(raw.signal.device for raw in streams)

    def settled(raw: RawStream) -> RawStream:
        signal = replace(raw.signal, device=raw.signal.device or "phone" * has_watch)
        if reverse and signal.kind in _FELT:
            signal = replace(signal, to_si=-1.0, doubts=(*signal.doubts, _TURNED))
        return replace(
            raw, signal=signal, clock=replace(raw.clock, zone=zone) if raw.clock.zone else raw.clock
        )

    return list(map(settled, streams))


def _phyphox(streams: list[RawStream], notes: Table, options: ReadOptions) -> list[RawStream]:
    """Its own time stands still in a pause. Each start is noted with the time of day."""
    if not {"event", "experiment time", "system time text"} <= set(notes.headers):
        return streams
    at, rows = notes.headers.index, all_rows(notes, "times")
    rows = rows.filter(as_text(rows[str(at("event"))]) == "START")
    own_s, system_s = (as_numbers(notes, rows, at(n)) for n in ("experiment time", "system time"))
    shifts_s = system_s - own_s
    in_order = own_s.is_sorted() and (shifts_s.diff() > -1e-3).all()
    if (
        not rows.height
        or shifts_s.has_nulls()
        or not in_order
        or not system_s.is_between(0, 4e9).all()
    ):
        return streams
    zone = options.zone or zone_in(str(rows[str(at("system time text"))][0])) or UTC
    doubts = (_PAUSED,) * (rows.height > 1)
    return [
        replace(raw, signal=replace(raw.signal, doubts=raw.signal.doubts + doubts)).retimed(
            own_s.to_list(), pl.Series(shifts_s).cum_max().to_list(), Clock(dated=True, zone=zone)
        )
        for raw in streams
    ]
