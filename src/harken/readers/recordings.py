"""One recording from a file, a folder with a file per stream, a data frame or an array."""

import os
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import polars as pl

from harken.data.errors import HarkenError, listed
from harken.data.recording import Recording, Signal, Stream
from harken.data.units import Kind
from harken.readers.cameras import RawFootage, is_camera, read_camera
from harken.readers.columns import is_sensor_header, kind_and_device, words_and_unit
from harken.readers.names import name_without_ending
from harken.readers.options import ReadOptions
from harken.readers.pictures import SOUND_ENDINGS, VIDEO_ENDINGS, is_frame_folder, is_image
from harken.readers.scales import in_si_units
from harken.readers.sensor_table import RawStream, read_sensor_table
from harken.readers.stills import footage_of_array
from harken.readers.tables import TABLE_ENDINGS, from_frame, is_table, open_table

Raw = TypeVar("Raw", RawStream, RawFootage)

LABELS_NAME = "labels"
_EXAMPLE = "time,acc_x (m/s^2),acc_y (m/s^2),acc_z (m/s^2)"
_ARRAY_COLUMNS = [f"{sensor}_{axis}" for sensor in ("acc", "gyr") for axis in "xyz"]
_EACH_ALONE = "Give each recording as an input of its own, as in FOLDER/*.csv."


def read_recording(source: Any, options: ReadOptions, name: str | None = None) -> Recording:
    if isinstance(source, Recording):
        return source if name is None else replace(source, name=name)
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        tables, cameras = _read_path(path, options)
        return _assemble(name or name_without_ending(path), str(path), tables, cameras, options)
    name = name or "recording"
    if not hasattr(source, "columns"):
        array = np.asarray(source)
        if array.ndim > 2:
            return Recording(name, (footage_of_array(array, options.fps or options.rate_hz),))
        source = _frame_of_array(array)
    return _assemble(name, name, read_sensor_table(from_frame(source, name), options), [], options)


def _read_path(path: Path, options: ReadOptions) -> tuple[list[RawStream], list[RawFootage]]:
    if not path.exists():
        raise HarkenError(f"{path}: no such file or folder.")
    if path.is_dir():
        return _read_folder(path, options)
    if is_image(path):
        raise HarkenError(f"{path}: one picture is no recording. Give the folder of its frames.")
    if path.suffix.lower() in SOUND_ENDINGS:
        raise HarkenError(f"{path}: it holds only sound, which Harken does not use.")
    if path.suffix.lower() in VIDEO_ENDINGS:
        return [], [read_camera(path, options.fps or options.rate_hz)]
    return _read_file(path, options), []


def _frame_of_array(array: Any) -> pl.DataFrame:
    if array.ndim != 2 or array.shape[1] not in {3, 4, 6, 7} or array.dtype.kind not in "iuf":
        raise HarkenError(
            "An array needs a row a sample, with time (or pass rate_hz), acceleration x, y, z and "
            f"perhaps angular rate x, y, z; this one has shape {array.shape}."
        )
    names = ["time"] * (array.shape[1] % 3) + _ARRAY_COLUMNS
    return pl.DataFrame(dict(zip(names, array.T, strict=False)))


def _read_file(path: Path, options: ReadOptions) -> list[RawStream]:
    named_kind, _ = _named_by(path)
    return read_sensor_table(open_table(path, is_sensor_header, _EXAMPLE), options, named_kind)


def _named_by(path: Path) -> tuple[Kind | None, str]:
    """What a name such as wrist_gyro.csv says of the sensor and the device."""
    return kind_and_device(words_and_unit(name_without_ending(path) + " ()")[0])


def _read_folder(folder: Path, options: ReadOptions) -> tuple[list[RawStream], list[RawFootage]]:
    entries = sorted(folder.iterdir())
    files = list(filter(is_table, entries))
    if any(name_without_ending(file).lower() == LABELS_NAME for file in files):
        raise HarkenError(
            f"{folder}: this is a folder of many recordings, with their labels. {_EACH_ALONE}"
        )
    filmed = list(filter(is_camera, entries))
    # A few pictures beside a recording's files are thumbnails, not a stream.
    if is_frame_folder(folder, 10 if filmed or files else 2):
        filmed.append(folder)
    if not files and not filmed:
        raise HarkenError(
            f"{folder}: no file here is a video or a frame, or ends in {listed(TABLE_ENDINGS)}. If "
            "its folders are recordings, give each as an input of its own."
        )
    tables = [
        replace(raw, signal=replace(raw.signal, device=raw.signal.device or _named_by(file)[1]))
        for file in files
        for raw in _read_file(file, options)
    ]
    fps = options.fps or (None if files else options.rate_hz)
    cameras = [read_camera(path, fps, named=True) for path in filmed]
    if not options.device:
        tables, cameras = _unnamed_if_one(tables), _unnamed_if_one(cameras)
    return tables, cameras


def _unnamed_if_one(streams: list[Raw]) -> list[Raw]:
    """One sensor of each kind is one device, whatever its files are called."""
    if len({raw.signal.kind for raw in streams}) < len(streams):
        return streams
    return [replace(raw, signal=replace(raw.signal, device="")) for raw in streams]


def _assemble(
    name: str, place: str, tables: list[RawStream], cameras: list[RawFootage], options: ReadOptions
) -> Recording:
    streams: list[RawStream | RawFootage] = [*tables, *cameras]
    if options.device is not None:
        devices = sorted({raw.signal.device for raw in streams} - {""})
        if devices and options.device.lower() not in devices:
            raise HarkenError(f"{place}: no device {options.device!r} among {listed(devices)}.")
        streams = [raw for raw in streams if raw.signal.device in {"", options.device.lower()}]
    if twice := [
        n for n, count in Counter(raw.signal.name for raw in streams).items() if count > 1
    ]:
        raise HarkenError(
            f"{place}: several files hold {twice[0]}, so these are many recordings. {_EACH_ALONE}"
        )
    if len({(raw.clock.on_calendar, raw.clock.zone is None) for raw in streams}) > 1:
        raise HarkenError(
            f"{place}: its files are on different clocks. Write all their times alike, or pass "
            "--timezone if only some name their zone. A video counts seconds from its first frame."
        )
    if max(raw.signal.timing.start_s for raw in streams) > min(raw.signal.end_s for raw in streams):
        raise HarkenError(
            f"{place}: its streams do not overlap in time, so these are many recordings. "
            f"{_EACH_ALONE}"
        )
    read: list[Stream] = []
    for raw in sorted(streams, key=lambda raw: list(Kind).index(raw.signal.kind)):
        if isinstance(raw, RawFootage):
            read.append(raw.signal)
        else:
            others = [stream for stream in read if isinstance(stream, Signal)]
            read.append(in_si_units(raw.signal, raw.unit, raw.place, others))
    return Recording(name, tuple(read), streams[0].clock)
