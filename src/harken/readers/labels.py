"""labels.csv: recording, subject, start, end, label, and perhaps offset_s."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from harken.data.arrays import Seconds
from harken.data.episodes import FALL, NO_DATA, NOT_WORN, OTHER, Episode, Episodes
from harken.data.errors import HarkenError, listed
from harken.data.recording import Recording
from harken.data.units import TICKS_PER_SECOND
from harken.readers.cells import all_rows, as_numbers, as_text, one_spelling
from harken.readers.columns import time_unit_of, words_and_unit
from harken.readers.label_times import LabelTimes, lies_outside, room_s
from harken.readers.options import ReadOptions
from harken.readers.tables import LINE, Table
from harken.readers.text_tables import open_table

_COLUMNS = ("recording", "subject", "start", "end", "label")
_OFFSET = "offset"
#: These count only where the column's own name is not there.
_ALSO_CALLED = {
    "recording": ("file", "filename"),
    "subject": ("person", "participant", "user"),
    "start": ("begin", "from"),
    "end": ("stop", "to", "until"),
    "label": ("activity", "class"),
}


def _column_names(headers: Sequence[str]) -> list[str]:
    fillers = {"time", "id", "name"}
    names = [" ".join(w for w in words_and_unit(each)[0] if w not in fillers) for each in headers]
    meant = {other: name for name in set(_COLUMNS) - set(names) for other in _ALSO_CALLED[name]}
    return [meant.get(name, name) for name in names]


def open_labels(path: Path) -> Table:
    def is_header(headers: Sequence[str]) -> bool:
        return len(set(_column_names(headers)).intersection(_COLUMNS)) >= 2

    return open_table(path, is_header, ",".join(_COLUMNS))


@dataclass(frozen=True)
class LabelRows:
    """The rows of one recording."""

    table: Table
    positions: dict[str, int]
    rows: pl.DataFrame

    @property
    def line(self) -> int:
        return int(self.rows[LINE][0])

    @property
    def subject(self) -> str:
        subjects = self.rows["subject"].unique(maintain_order=True)
        if len(subjects) > 1:
            raise self.table.error(
                self.line,
                f"one recording has several subjects: {listed(subjects)}. It can have one.",
            )
        return str(subjects[0])

    def joined(self, other: "LabelRows") -> "LabelRows":
        return replace(self, rows=pl.concat([self.rows, other.rows]))

    def episodes(
        self, recording: Recording, options: ReadOptions, *, keep_outside: bool
    ) -> Episodes:
        positions = [self.positions["start"], self.positions["end"]]
        times = LabelTimes(self.table, self.rows, positions, self._offsets_s(), recording, options)
        starts_s, ends_s = times.spans_s().T.tolist()
        rows = zip(self.rows[LINE], starts_s, ends_s, self.rows["label"], strict=True)
        episodes = {self._episode(recording, keep_outside, *row) for row in rows}
        return Episodes(episode for episode in episodes if episode.label != NO_DATA)

    def _offsets_s(self) -> Seconds:
        if _OFFSET not in self.positions:
            return np.zeros(self.rows.height)
        position = self.positions[_OFFSET]
        offsets = as_numbers(self.table, self.rows, position)
        if offsets.has_nulls() and offsets.abs().sum():
            raise self.table.error(
                self.rows[LINE][offsets.is_null().arg_true()[0]],
                "offset_s is empty here, and not in the recording's other rows. Give it, or 0.",
            )
        unit = time_unit_of(self.table.headers[position]) or "s"
        return np.asarray(offsets.fill_null(0).to_numpy() / TICKS_PER_SECOND[unit])

    def _episode(
        self,
        recording: Recording,
        keep_outside: bool,
        line: int,
        start_s: float,
        end_s: float,
        label: str,
    ) -> Episode:
        whole = Episode(recording.start_s, recording.end_s, label)
        error, written = self.table.error, recording.clock.written
        if math.isnan(start_s) and math.isnan(end_s):
            if self.rows.drop(LINE).n_unique() > 1:
                raise error(
                    line,
                    f"a row without times covers all of {recording.name}, which has other rows. "
                    "Give it times.",
                )
            return whole
        if math.isnan(start_s) or math.isnan(end_s):
            raise error(line, "give both start and end, or neither to cover the whole recording.")
        if end_s < start_s or (end_s == start_s and label != FALL):
            raise error(
                line, f"the end, {written(end_s)}, is not after the start, {written(start_s)}."
            )
        # A fall may be marked by its moment alone.
        episode = Episode(start_s, end_s if end_s > start_s else start_s + 0.1, label)
        if not lies_outside(np.array([episode[:2]]), recording).any():
            return Episodes([episode]).within(*room_s(recording))[0]
        if not keep_outside:
            raise error(
                line,
                f"the label {label} lies outside {recording.name}, which runs from "
                f"{written(whole.start_s)} to {written(whole.end_s)}. Give times as in the "
                "recording, or an offset_s; harken inspect --report draws both.",
            )
        return episode


def rows_by_recording(table: Table) -> dict[str, LabelRows]:
    names = _column_names(table.headers)
    if missing := [name for name in _COLUMNS if name not in names]:
        raise HarkenError(
            f"{table.place}: the column {listed(missing)} is missing; it needs {listed(_COLUMNS)}."
        )
    if twice := [name for name in (*_COLUMNS, _OFFSET) if names.count(name) > 1]:
        raise HarkenError(f"{table.place}: the column {listed(twice)} is there twice. Rename one.")
    positions = {name: names.index(name) for name in (*_COLUMNS, _OFFSET) if name in names}
    rows = all_rows(table, "labels")
    for name in ("recording", "subject", "label"):
        text = as_text(rows[str(positions[name])])
        if text.has_nulls():
            raise table.error(
                rows[LINE][text.is_null().arg_true()[0]], f"the {name} is empty. Fill it in."
            )
        text = text if name == "recording" else one_spelling(text, (FALL, OTHER, NO_DATA, NOT_WORN))
        rows = rows.with_columns(text.alias(name))
    groups = rows.partition_by("recording", as_dict=True, maintain_order=True)
    return {str(key[0]): LabelRows(table, positions, group) for key, group in groups.items()}
