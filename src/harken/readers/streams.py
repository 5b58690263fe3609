"""The streams in a table, a file or a folder, with their values still as they were written."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from harken.data.errors import HarkenError, listed
from harken.data.units import Kind
from harken.readers.app_folders import read_app_folder
from harken.readers.cameras import RawFootage, is_camera, read_camera
from harken.readers.casas_log import is_casas_file, read_casas_log
from harken.readers.chosen_columns import ChosenColumns
from harken.readers.columns import is_sensor_header, kind_and_device, words_and_unit
from harken.readers.event_table import RawEvents, is_event_header, read_event_table
from harken.readers.exports import device_in_name, export_of
from harken.readers.logger_tables import read_logger_table
from harken.readers.loggers import LOGGER_ENDINGS, read_logger
from harken.readers.names import has_ending, name_without_ending
from harken.readers.options import ReadOptions
from harken.readers.pictures import SOUND_ENDINGS, VIDEO_ENDINGS, is_frame_folder, is_image
from harken.readers.sensor_list import is_sensor_list
from harken.readers.sensor_table import RawStream, read_sensor_table
from harken.readers.table_files import (
    TABLE_ENDINGS,
    TEXT_ENDINGS,
    TextSource,
    sources_in,
)
from harken.readers.tables import Table, from_parquet
from harken.readers.text_tables import Text

Raw = RawStream | RawEvents | RawFootage

LABELS_NAME = "labels"
EACH_ALONE = "Give each recording as an input of its own, as in FOLDER/*.csv."
_EXAMPLE = 'time,acc_x (m/s^2),acc_y (m/s^2),acc_z (m/s^2)" or "time,sensor,value'


class _NoTableError(HarkenError):
    """A text has no columns that Harken knows, and is not just numbers either."""


def holds_readings(path: Path) -> bool:
    return has_ending(path, (*TABLE_ENDINGS, *LOGGER_ENDINGS))


def read_path(path: Path, options: ReadOptions) -> list[Raw]:
    if not path.exists():
        raise HarkenError(f"{path}: no such file or folder.")
    if path.is_dir():
        return _read_folder(path, options)
    if is_image(path):
        raise HarkenError(f"{path}: one picture is no recording. Give the folder of its frames.")
    if path.suffix.lower() in SOUND_ENDINGS:
        raise HarkenError(f"{path}: it holds only sound, which Harken does not use.")
    if path.suffix.lower() in VIDEO_ENDINGS:
        return [read_camera(path, options.fps or options.rate_hz)]
    return _read_file(path, options)


def read_table(table: Table, options: ReadOptions, file_name: str = "") -> list[Raw]:
    export = export_of(table, file_name)
    if options.columns and (chosen := ChosenColumns.of(options.columns)).fit(table.headers):
        table = chosen.applied(table, export.headers)
        export = replace(export, headers=table.headers, doubts=())
    if is_event_header(table.headers) and not is_sensor_header(export.headers):
        return [read_event_table(table, options)]
    return [*read_sensor_table(table, options, export, _named_by(file_name)[0])]


def _named_by(file_name: str) -> tuple[Kind | None, str]:
    """What a name such as wrist_gyro says of the sensor and the device."""
    kind, device = kind_and_device(words_and_unit(file_name + " ()")[0])
    return kind, device_in_name(file_name) or device


def _read_file(path: Path, options: ReadOptions) -> list[Raw]:
    if path.suffix.lower() in LOGGER_ENDINGS:
        return [*read_logger(path, options)]
    if path.suffix.lower() == ".parquet":
        return read_table(from_parquet(path), options, name_without_ending(path))
    if not options.columns and is_casas_file(path):
        return [read_casas_log(path.read_bytes(), str(path), options)[0]]
    if len(sources := sources_in(path)) == 1:
        return _read_text(sources[0], options)
    _check_one_recording(str(path), [source.name for source in sources])
    return _read_app(sources, options) or _together(sources, options)


def _read_text(source: TextSource, options: ReadOptions, *, alone: bool = True) -> list[Raw]:
    text, table = Text(source), None
    if options.columns:
        table = ChosenColumns.of(options.columns).find(text)
        if table is None and alone and text.first_line:
            raise HarkenError(
                f"{source.place}: --columns does not fit; it starts with {text.first_line[:80]!r}."
            )
    if table is None and (streams := read_logger_table(text, options)):
        return [*streams]
    table = table or text.under_header(lambda row: _is_header(row, source.name))
    if table is None:
        error = text.without_header(_EXAMPLE, "Name its columns with --columns.")
        raise error if text.starts_with_numbers else _NoTableError(*error.args)
    return read_table(table, options, source.name)


def _is_header(headers: Sequence[str], file_name: str) -> bool:
    known = export_of(Table("", list(headers) or [""], lambda _: iter(())), file_name).headers
    return is_sensor_header(known) or is_event_header(headers)


def _read_app(sources: Sequence[TextSource], options: ReadOptions) -> list[Raw]:
    def sensors(source: TextSource) -> list[RawStream]:
        # An app exports all its sensors, those without readings too.
        if not "".join(Text(source).opening[1:]).strip():
            return []
        try:
            streams = _read_text(source, options, alone=False)
        except _NoTableError:
            return []
        return [raw for raw in streams if isinstance(raw, RawStream)]

    return [*(read_app_folder(sources, sensors, options) or [])]


def _together(files: Sequence[TextSource | Path], options: ReadOptions) -> list[Raw]:
    """A file for each stream. Notes and tables of other things may lie between them."""
    streams: list[Raw] = []
    passed_over: dict[str, HarkenError] = {}
    for file in files:
        name = name_without_ending(file) if isinstance(file, Path) else file.name
        try:
            read = (
                _read_file(file, options)
                if isinstance(file, Path)
                else _read_text(file, options, alone=False)
            )
        except _NoTableError as error:
            passed_over[name] = error
            continue
        streams += [_with_device(raw, _named_by(name)[1]) for raw in read]
    if passed_over and not streams:
        raise next(iter(passed_over.values()))
    if passed_over:
        first: Any = streams[0]
        doubt = f"Left out, as they have no columns that Harken knows: {listed(passed_over)}."
        streams[0] = replace(
            first, signal=replace(first.signal, doubts=(*first.signal.doubts, doubt))
        )
    tables = [raw for raw in streams if isinstance(raw, RawStream)]
    return [*_unnamed_if_one(tables, options), *(r for r in streams if isinstance(r, RawEvents))]


def _with_device(raw: Raw, device: str) -> Raw:
    if not isinstance(raw, RawStream):
        return raw
    return replace(raw, signal=replace(raw.signal, device=raw.signal.device or device))


def _check_one_recording(place: str, names: Sequence[str]) -> None:
    if LABELS_NAME in map(str.lower, names):
        raise HarkenError(f"{place}: it holds many recordings, with their labels. {EACH_ALONE}")


def _read_folder(folder: Path, options: ReadOptions) -> list[Raw]:
    entries = sorted(folder.iterdir())
    files = [p for p in entries if holds_readings(p) and not is_sensor_list(p)]
    _check_one_recording(str(folder), list(map(name_without_ending, files)))
    texts = [p for p in [*files, *folder.glob("meta/*.csv")] if p.suffix.lower() in TEXT_ENDINGS]
    if streams := _read_app([each for path in texts for each in sources_in(path)], options):
        return streams
    filmed = list(filter(is_camera, entries))
    # A few pictures beside a recording's files are thumbnails, not a stream.
    if is_frame_folder(folder, 10 if filmed or files else 2):
        filmed.append(folder)
    if not files and not filmed:
        raise HarkenError(
            f"{folder}: no file here is a video or a frame, or ends in "
            f"{listed([*TABLE_ENDINGS, *LOGGER_ENDINGS], 20)}. If its folders are recordings, give "
            "each as an input of its own."
        )
    fps = options.fps or (None if files else options.rate_hz)
    cameras = [read_camera(path, fps, named=True) for path in filmed]
    named = [sources_in(p)[0] if options.columns and p in texts else p for p in files]
    return [*_together(named, options), *_unnamed_if_one(cameras, options)]


def _unnamed_if_one(streams: list[Any], options: ReadOptions) -> list[Any]:
    """One sensor of each kind is one device, whatever its files are called."""
    if options.device or len({raw.signal.kind for raw in streams}) < len(streams):
        return streams
    return [
        replace(raw, signal=replace(raw.signal, device="", file_device=raw.signal.device))
        for raw in streams
    ]
