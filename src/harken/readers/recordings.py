"""One recording from a file, a folder with a file per stream, a data frame or an array."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from harken.data.clock import DAY_S
from harken.data.errors import HarkenError, listed
from harken.data.events import EventLog, Events, SensorFacts
from harken.data.recording import Recording, Stream
from harken.data.units import Kind
from harken.readers.cameras import RawFootage
from harken.readers.chosen_columns import ChosenColumns
from harken.readers.event_table import RawEvents
from harken.readers.names import name_without_ending
from harken.readers.options import ReadOptions
from harken.readers.scales import in_si_units
from harken.readers.sensor_list import read_sensor_list
from harken.readers.sensor_table import RawStream
from harken.readers.stills import footage_of_array
from harken.readers.streams import EACH_ALONE, Raw, read_path, read_table
from harken.readers.tables import from_frame

_ARRAY_COLUMNS = [f"{sensor}_{axis}" for sensor in ("acc", "gyr") for axis in "xyz"]


def read_recording(source: Any, options: ReadOptions, name: str | None = None) -> Recording:
    if isinstance(source, Recording):
        return source if name is None else replace(source, name=name)
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        streams = read_path(path, options)
        if any(isinstance(raw, RawEvents) for raw in streams):
            _check_clocks(streams, str(path))
            streams = _with_one_log(streams, read_sensor_list([path, path.absolute().parent]))
        return _assemble(name or name_without_ending(path), str(path), streams, options)
    name = name or "recording"
    if not hasattr(source, "columns"):
        array = np.asarray(source)
        if array.ndim > 2:
            return Recording(name, (footage_of_array(array, options.fps or options.rate_hz),))
        source = _frame_of_array(array, options)
    return _assemble(name, name, read_table(from_frame(source, name), options), options)


def _frame_of_array(array: Any, options: ReadOptions) -> pl.DataFrame:
    if options.columns and array.ndim == 2 and ChosenColumns.of(options.columns).in_turn:
        return pl.DataFrame(array, orient="row")
    if array.ndim != 2 or array.shape[1] not in {3, 4, 6, 7} or array.dtype.kind not in "iuf":
        raise HarkenError(
            "An array needs a row a sample, with time (or pass rate_hz), acceleration x, y, z and "
            f"perhaps angular rate x, y, z; this one has shape {array.shape}."
        )
    names = ["time"] * (array.shape[1] % 3) + _ARRAY_COLUMNS
    return pl.DataFrame(dict(zip(names, array.T, strict=False)))


def _with_one_log(streams: list[Raw], facts: dict[str, SensorFacts]) -> list[Raw]:
    """The events of all files are one stream."""
    logs = [raw for raw in streams if isinstance(raw, RawEvents)]
    doubts = tuple(doubt for raw in logs for doubt in raw.signal.doubts)
    log = EventLog(Events.merged([raw.signal.events for raw in logs]), facts, doubts)
    others = [raw for raw in streams if not isinstance(raw, RawEvents)]
    return [*others, replace(logs[0], signal=log)]


def _check_clocks(streams: Sequence[Raw], place: str) -> None:
    if len({(raw.clock.on_calendar, raw.clock.zone is None) for raw in streams}) > 1:
        raise HarkenError(
            f"{place}: its files are on different clocks. Write all their times alike, or pass "
            "--timezone if only some name their zone. A video counts seconds from its first frame."
        )


def _overlap(streams: Sequence[Raw]) -> bool:
    """Home sensors may rightly be silent for all the time of the other streams."""
    spans_s = [
        (raw.signal.timing.start_s - slack_s, raw.signal.end_s + slack_s)
        for raw in streams
        for slack_s in [DAY_S * isinstance(raw, RawEvents)]
    ]
    return max(start_s for start_s, _ in spans_s) <= min(end_s for _, end_s in spans_s)


def _assemble(name: str, place: str, streams: list[Raw], options: ReadOptions) -> Recording:
    if options.device is not None:
        devices = sorted({raw.signal.device for raw in streams} - {""})
        if devices and options.device.lower() not in devices:
            raise HarkenError(f"{place}: no device {options.device!r} among {listed(devices)}.")
        streams = [raw for raw in streams if raw.signal.device in {"", options.device.lower()}]
    if twice := [
        n for n, count in Counter(raw.signal.name for raw in streams).items() if count > 1
    ]:
        raise HarkenError(
            f"{place}: several files hold {twice[0]}, so these are many recordings. {EACH_ALONE}"
        )
    _check_clocks(streams, place)
    if not _overlap(streams):
        raise HarkenError(
            f"{place}: its streams do not overlap in time, so these are many recordings. "
            f"{EACH_ALONE}"
        )
    others = [raw.signal for raw in streams if isinstance(raw, RawEvents | RawFootage)]
    read: list[Stream] = [
        *in_si_units([raw for raw in streams if isinstance(raw, RawStream)]),
        *sorted(others, key=lambda stream: list(Kind).index(stream.kind)),
    ]
    clock = streams[0].clock
    for log in (raw for raw in streams if isinstance(raw, RawEvents)):
        if not clock.on_calendar and log.clock.unit != clock.unit and not log.unit_stated:
            raise HarkenError(
                f"{place}: the signals count {clock.unit}, and the events' times have no unit. "
                'Put it in the header, as in "time (s)", or pass --time-unit.'
            )
        clock = replace(clock, zone=log.clock.zone) if clock.zone is UTC else clock
    return Recording(name, tuple(read), clock)
