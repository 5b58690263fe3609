"""A person's data as a zip file of tables: all of it, or what there is to train on."""

import io
import json
import math
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

import numpy as np
import polars as pl
from sqlalchemy import Connection

from harken.data.arrays import Seconds
from harken.data.episodes import BLANK, FALL, Episode, Episodes, union
from harken.data.events import Events
from harken.data.samples import Samples
from harken.data.units import TO_SI, Kind, stream_name
from harken.methods.prediction import as_plain_text
from harken.monitor.config.schema import HomeConfig
from harken.monitor.store import records, tables
from harken.monitor.store.labels import CONTEXT_S, Label, Teaching, stored_teaching
from harken.monitor.store.readings import stored_events, stored_samples, streams_of

_ALERT_FIELDS = (
    *("kind", "subject", "text", "status", "since_s", "raised_s", "ended_s", "closed_s"),
    *("closed_by", "is_real", "judged_by"),
)
#: Columns that hold what someone wrote.
_WRITTEN = {"label", "subject", "text", "closed_by", "judged_by", "given_by"}
_SLIVER_S = 0.1


def _times(name: str, time_s: Seconds | pl.Series, config: HomeConfig) -> pl.Series:
    microseconds = (pl.Series(name, time_s, pl.Float64) * 1e6).round().cast(pl.Int64)
    moments = microseconds.cast(pl.Datetime("us", "UTC")).dt.convert_time_zone(config.timezone.key)
    return moments.dt.to_string("%Y-%m-%dT%H:%M:%S%.6f%:z")


def _timed(rows: list[Any], columns: Iterable[str], config: HomeConfig) -> pl.DataFrame:
    """Columns in seconds become dates and times, and lose their ending."""
    frame = pl.DataFrame(rows, list(columns), orient="row", infer_schema_length=None)
    return pl.DataFrame(
        _times(each.name[:-2], each, config) if each.name.endswith("_s") else each for each in frame
    )


def _signal(kind: Kind, chunks: Iterable[Samples], config: HomeConfig) -> Iterator[pl.DataFrame]:
    unit = next(name for name, factor in TO_SI[kind].items() if factor == 1)
    names = [f"{stream_name('', kind)}_{axis} ({unit})" for axis in "xyz"]
    for samples in chunks:
        values = pl.DataFrame(np.asarray(samples.values), names, orient="row")
        yield values.insert_column(0, _times("time", samples.time_s, config))


def _event_table(events: Events, config: HomeConfig) -> pl.DataFrame:
    sensors = pl.Series(events.names).gather(events.sensor)
    columns = {"time": _times("", events.time_s, config), "sensor": sensors}
    return as_plain_text(pl.DataFrame(columns | {"state": pl.Series(events.value)}), "sensor")


def _new_archive(file: IO[bytes]) -> zipfile.ZipFile:
    return zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1)


def _add(archive: zipfile.ZipFile, name: str, frames: Iterable[pl.DataFrame]) -> None:
    with io.TextIOWrapper(archive.open(name, "w", force_zip64=True), "utf-8") as member:
        member.writelines(f.write_csv(include_header=not n) for n, f in enumerate(frames))


@dataclass(frozen=True)
class Export:
    connection: Connection
    home: str
    config: HomeConfig
    person: str
    under_way: Sequence[Episode]

    def _episodes(self, span_s: tuple[float, float]) -> Episodes:
        who = self.connection, self.home, self.person
        return records.episodes_with(*who, span_s, self.under_way)

    def _add_readings(
        self, archive: zipfile.ZipFile, folder: str, start_s: float, end_s: float
    ) -> tuple[float, float] | None:
        """Gives the time from the first to the last that there is."""
        who, ends_s = (self.connection, self.home, self.person), list[float]()

        def noted(chunks: Iterable[Samples]) -> Iterator[Samples]:
            for chunk in filter(len, chunks):
                ends_s.extend(chunk.time_s[[0, -1]].tolist())
                yield chunk

        for stream in streams_of(*who, start_s, end_s):
            chunks = noted(stored_samples(*who, stream, start_s, end_s))
            frames = _signal(stream[1], chunks, self.config)
            _add(archive, f"{folder}/{stream_name(*stream)}.csv", frames)
        if len(events := stored_events(self.connection, self.home, start_s, end_s)):
            _add(archive, f"{folder}/events.csv", [_event_table(events, self.config)])
            # Home sensors say something of the quiet time around their events too.
            ends_s = ends_s or [start_s, end_s]
        return (min(ends_s), max(ends_s)) if ends_s else None

    def write_everything(self, file: IO[bytes]) -> None:
        """The home's events and its alerts about nobody in particular are included."""
        who, config, column = (
            (self.connection, self.home, self.person),
            self.config,
            tables.alerts.c,
        )
        about_them = column.home == self.home, column.person.in_([self.person, ""])
        alerts = records.stored_alerts(self.connection, *about_them)
        alert_rows = [[records.alert_write(a).row[f] for f in _ALERT_FIELDS] for a in alerts]
        given = [label[3:] for label in stored_teaching(*who).labels]
        episodes = list(self._episodes((-math.inf, math.inf)))
        contents = {
            "episodes": _timed(episodes, Episode._fields, config),
            "alerts": _timed(alert_rows, _ALERT_FIELDS, config),
            "labels": _timed(given, Label._fields[3:], config),
        }
        with _new_archive(file) as archive:
            archive.writestr("days.json", json.dumps(records.stored_days(*who)))
            archive.writestr("poses.json", json.dumps([a.poses for a in alerts if a.poses]))
            for name, table in contents.items():
                _add(archive, f"{name}.csv", [as_plain_text(table, *_WRITTEN & {*table.columns})])
            self._add_readings(archive, "readings", -math.inf, math.inf)

    def write_training_set(self, file: IO[bytes], *, with_recognised: bool) -> int:
        """A recording for each stretch around labels. Gives the number of recordings."""
        teaching = partial(stored_teaching, self.connection, self.home, self.person)
        spans_s = np.reshape(list(teaching().spans_s), (-1, 2)) + np.array([-CONTEXT_S, CONTEXT_S])
        rows, subject = [], f"{self.home}/{self.person}"
        with _new_archive(file) as archive:
            for start_s, end_s in union(spans_s).tolist():
                name = f"{self.config.clock.moment(start_s):%Y-%m-%dT%H%M%S%z}"
                if recorded_s := self._add_readings(archive, name, start_s, end_s):
                    found = self._episodes(recorded_s) if with_recognised else Episodes()
                    rows += [
                        [name, subject, *each[:3], "person" if each.confidence == 1 else "model"]
                        for each in _to_learn(found, teaching(start_s, end_s)).within(*recorded_s)
                        if each.duration_s > _SLIVER_S
                    ]
            fields = "recording", "subject", "start_s", "end_s", "label", "labelled_by"
            _add(archive, "labels.csv", [as_plain_text(_timed(rows, fields, self.config), "label")])
        return len({row[0] for row in rows})


def _to_learn(found: Episodes, teaching: Teaching) -> Episodes:
    """The model's own labels have no confidence here. A false alarm is `other` if nothing else."""
    learned = Episodes(each.episode for each in teaching.verdicts if each.label != FALL)
    own = [e._replace(confidence=0) for e in found if e.label not in BLANK]
    activities = Episodes(own).activities
    for alarm in learned:
        activities = activities if activities.within(*alarm[:2]) else activities.under(alarm)
    # A fall that nobody has judged is left to the model's word, like the rest.
    corrected = teaching.over(Episodes([*activities, *Episodes(own).falls]))
    return Episodes(each for each in corrected if each.label not in BLANK)
