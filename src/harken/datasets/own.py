"""One's own recordings with their labels, from a folder or from memory."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from harken.data.dataset import Dataset, LabelledRecording, Source
from harken.data.errors import HarkenError, listed, warn
from harken.data.names import name_key
from harken.data.progress import progress
from harken.readers.labels import LabelRows, open_labels, rows_by_recording
from harken.readers.names import name_without_ending, natural_order
from harken.readers.options import ReadOptions
from harken.readers.pictures import is_video
from harken.readers.recordings import read_recording
from harken.readers.sensor_list import is_sensor_list
from harken.readers.streams import LABELS_NAME, holds_readings
from harken.readers.table_files import is_table
from harken.readers.tables import Table, from_frame


def label_files(folder: Path) -> list[Path]:
    named = (p for p in folder.iterdir() if name_without_ending(p).lower() == LABELS_NAME)
    return list(filter(is_table, named))


def load_folder(folder: Path, options: ReadOptions, *, keep_outside: bool = False) -> Dataset:
    """Labels outside their recording are refused, unless they are to be kept and looked at."""
    entries = [
        p
        for p in sorted(folder.iterdir())
        if holds_readings(p) or is_video(p) or (p.is_dir() and p.name[0] not in "._")
        if not is_sensor_list(p)
    ]
    labels = label_files(folder)
    if len(labels) != 1:
        raise HarkenError(
            f"{folder}: it needs one labels.csv, with the columns "
            f"recording,subject,start,end,label; it has {len(labels)}."
        )
    entries.remove(labels[0])
    by_name: dict[str, list[Path]] = {}
    for path in entries:
        for name in {name_key(path.name), name_key(name_without_ending(path))}:
            by_name.setdefault(name, []).append(path)
    used: set[Path] = set()

    def find(name: str, rows: LabelRows) -> tuple[str, Path]:
        key = name_key(name).removeprefix("./").rstrip("/")
        # A spreadsheet makes 7 of 007.
        padded = (p for k, each in by_name.items() if k.lstrip("0") == key for p in each)
        paths = by_name.get(key) or by_name.get(key.rstrip(".")) or list(padded)
        if len(paths) != 1:
            cause = (
                f"could be any of {listed(p.name for p in paths)}"
                if paths
                else f"is not in {folder}"
            )
            raise rows.table.error(
                rows.line, f"the recording {name!r} {cause}. Give its file's name."
            )
        used.add(paths[0])
        return name_without_ending(paths[0]), paths[0]

    dataset = _labelled(
        name_without_ending(folder), open_labels(labels[0]), find, options, keep_outside
    )
    if unlabelled := [path.name for path in entries if path not in used]:
        warn(f"{folder}: no labels for {listed(unlabelled)}, so they are left out.")
    return dataset


def load_mapping(recordings: Mapping[str, Any], labels: Any, options: ReadOptions) -> Dataset:
    """`labels` is a path or a data frame."""

    def find(name: str, rows: LabelRows) -> tuple[str, Any]:
        if name not in recordings:
            raise rows.table.error(
                rows.line, f"the recording {name!r} is not among {listed(recordings)}."
            )
        return name, recordings[name]

    table = (
        from_frame(labels, "labels") if hasattr(labels, "columns") else open_labels(Path(labels))
    )
    return _labelled("own data", table, find, options)


def _labelled(
    name: str,
    labels: Table,
    find: Callable[[str, LabelRows], tuple[str, Any]],
    options: ReadOptions,
    keep_outside: bool = False,
) -> Dataset:
    # Every name is checked before the first long read.
    found: dict[str, tuple[Any, LabelRows]] = {}
    for written, rows in rows_by_recording(labels).items():
        recording_name, source = find(written, rows)
        if recording_name in found:
            rows = found[recording_name][1].joined(rows)
        found[recording_name] = (source, rows)
    items = []
    for recording_name in progress(sorted(found, key=natural_order), "Recordings", len(found)):
        source, rows = found[recording_name]
        recording = read_recording(source, options, recording_name)
        if episodes := rows.episodes(recording, options, keep_outside=keep_outside):
            if recording.log and recording.only_events and not keep_outside:
                recording = replace(recording, streams=(recording.log.covering(episodes.spans_s),))
            items.append(LabelledRecording(recording, rows.subject, episodes))
    for doubt in dict.fromkeys(doubt for item in items for doubt in item.recording.doubts):
        warn(doubt)
    if not items:
        raise HarkenError(f"{labels.place}: every label is no_data.")
    return Dataset(Source(name), tuple(items))
