"""The logs of the CASAS smart homes, which have no header and carry their own labels.

2011-06-15 01:03:39.14962 Bedroom Bedroom ON Sleep
2010-11-04 00:03:50.209589 M003 ON Sleeping begin
2012-07-20,10:38:54.512364,OutsideDoor,ON,Step_Out="begin"
"""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl

from harken.data.arrays import Seconds
from harken.data.episodes import Episode, Episodes, union
from harken.data.errors import HarkenError, listed
from harken.readers.event_table import RawEvents, checked_sensors, event_times, raw_events
from harken.readers.options import ReadOptions
from harken.readers.states import as_events, as_states
from harken.readers.table_files import reading
from harken.readers.tables import LINE, Table

_MOMENT = r"\d{4}-\d\d-\d\d[\s,]+\d\d:\d\d:\d\d(?:\.\d*)?"
_START_BYTES = 1000
_LINE = re.compile(rf"\s*{_MOMENT}[\s,]+[A-Za-z][^\s,]*[\s,]+[^\s,]")
_MARK = r'^(?P<label>.*?)(?:[\s=]+"?(?P<mark>begin|end)"?)?$'
#: The published logs have a few garbled lines. More than this share is another format.
_MOST_GARBLED_SHARE = 0.02


def is_casas_log(start: bytes) -> bool:
    """By its first two lines, as a table's title may start with a timestamp too."""
    lines = start[:_START_BYTES].decode("utf-8-sig", "replace").strip().splitlines()[:2]
    return bool(lines) and all(map(_LINE.match, lines))


def is_casas_file(path: Path) -> bool:
    with reading(str(path)), path.open("rb") as file:
        return is_casas_log(file.read(_START_BYTES))


def read_casas_log(content: bytes, place: str, options: ReadOptions) -> tuple[RawEvents, Episodes]:
    lines = pl.Series(content.decode("utf-8-sig", "replace").splitlines())
    lines = lines.str.replace_all(r"[\s,]+", " ").str.strip_chars()
    rows = _fields(lines, r"(?P<sensor>\S+)")
    if rows["value"].null_count() > rows.height / 2:
        # The layout with an area before the sensor, whose name alone does not tell it apart.
        rows = _fields(lines, r"(?P<area>\S+) (?P<sensor>\S+)")
        area, sensor = pl.col("area"), pl.col("sensor")
        rows = rows.with_columns(
            sensor=pl.when(area == sensor).then(area).otherwise(area + "/" + sensor)
        )
    garbled = rows.filter(pl.col("value").is_null())[LINE]
    table = Table(place, ["time"], lambda _: iter(()), "line")
    if len(garbled) > _MOST_GARBLED_SHARE * rows.height + 1 or len(garbled) == rows.height:
        raise HarkenError(
            f'{place}, line {garbled[0]}: not "date time sensor value" as in a CASAS log. Other '
            "tables need a header, such as time,sensor,value."
        )
    rows = rows.drop_nulls("time").rename({"time": "0"})
    time_s, clock = event_times(table, rows, [0], options)
    read = rows["value"].is_not_null().to_numpy()
    names = checked_sensors(rows["sensor"].filter(read), place)
    events = as_events(time_s[read, 0], names, rows["value"].to_numpy()[read])
    doubts = [f"{place}: garbled, and left out: line {listed(garbled)}."] * bool(len(garbled))
    return raw_events(events, clock, doubts, options), _episodes(time_s[:, 0], rows["rest"])


def _fields(lines: pl.Series, naming: str) -> pl.DataFrame:
    pattern = rf"^(?P<time>{_MOMENT}) {naming} (?P<value>\S+) ?(?P<rest>.*)$"
    rows = lines.str.extract_groups(pattern).struct.unnest().with_row_index(LINE, 1)
    rows = rows.filter(lines != "")
    values = as_states(rows["value"]).set(rows["value"].is_null(), None)
    return rows.with_columns(pl.col("time").str.strip_chars_end("."), value=values)


def _episodes(time_s: Seconds, notes: pl.Series) -> Episodes:
    """From `begin` to `end`. A label without either lasts until the next event."""
    order = np.argsort(time_s, kind="stable")
    time_s, marks = time_s[order], notes.gather(order).str.extract_groups(_MARK).struct.unnest()
    next_s = np.r_[time_s[1:], time_s[-1] + 1]
    spans_s: dict[str, list[tuple[float, float]]] = defaultdict(list)
    begun_s: dict[str, float] = {}
    for at_s, until_s, (label, mark) in zip(time_s, next_s, marks.iter_rows(), strict=True):
        if mark == "begin":
            begun_s[label] = at_s
        elif mark == "end" and label in begun_s:
            spans_s[label].append((begun_s.pop(label), at_s))
        elif label and not mark:
            spans_s[label].append((at_s, until_s))
    return Episodes(
        Episode(start_s, end_s, label)
        for label, spans in spans_s.items()
        for start_s, end_s in union(np.array(spans)).tolist()
        if end_s > start_s
    )
