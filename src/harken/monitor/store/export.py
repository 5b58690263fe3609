"""All that is stored of a person, as a zip file of tables."""

import io
import json
import math
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np
import polars as pl
from sqlalchemy import Connection

from harken.data.arrays import Seconds
from harken.data.episodes import Episode
from harken.data.units import TO_SI, Kind, stream_name
from harken.methods.prediction import as_plain_text
from harken.monitor.config.schema import HomeConfig
from harken.monitor.store import records, tables
from harken.monitor.store.readings import stored_events, stored_samples, streams_of

_ALERT_TIMES = ("since_s", "raised_s", "ended_s", "closed_s")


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


def _signal(
    connection: Connection, home: str, config: HomeConfig, person: str, stream: tuple[str, Kind]
) -> Iterator[pl.DataFrame]:
    kind = stream[1]
    unit = next(name for name, factor in TO_SI[kind].items() if factor == 1)
    names = [f"{stream_name('', kind)}_{axis} ({unit})" for axis in "xyz"]
    for samples in stored_samples(connection, home, person, stream):
        values = pl.DataFrame(np.asarray(samples.values), names, orient="row")
        yield values.insert_column(0, _times("time", samples.time_s, config))


def write_export(
    file: IO[bytes],
    connection: Connection,
    home: str,
    config: HomeConfig,
    person: str,
    under_way: list[Episode],
) -> None:
    """The home's events and its alerts about nobody in particular are included."""
    episodes = records.episodes_with(connection, home, person, (-math.inf, math.inf), under_way)
    column = tables.alerts.c
    alerts = records.stored_alerts(connection, column.home == home, column.person.in_([person, ""]))
    fields = ("kind", "subject", "text", "status", *_ALERT_TIMES, "closed_by")
    alert_rows = [[records.alert_write(alert).row[f] for f in fields] for alert in alerts]
    contents: dict[str, Iterable[pl.DataFrame]] = {
        "episodes.csv": [as_plain_text(_timed(list(episodes), Episode._fields, config), "label")],
        "alerts.csv": [
            as_plain_text(_timed(alert_rows, fields, config), "subject", "text", "closed_by")
        ],
    }
    if len(events := stored_events(connection, home)):
        sensors = pl.Series(events.names).gather(events.sensor)
        columns = {"time": _times("", events.time_s, config), "sensor": sensors}
        table = pl.DataFrame(columns | {"state": pl.Series(events.value)})
        contents["readings/events.csv"] = [as_plain_text(table, "sensor")]
    for stream in streams_of(connection, home, person):
        name = f"readings/{stream_name(*stream)}.csv"
        contents[name] = _signal(connection, home, config, person, stream)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("days.json", json.dumps(records.stored_days(connection, home, person)))
        for name, frames in contents.items():
            with io.TextIOWrapper(archive.open(name, "w", force_zip64=True), "utf-8") as member:
                member.writelines(f.write_csv(include_header=not n) for n, f in enumerate(frames))
