"""sensors.csv: what each sensor of a home is, and where."""

import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from harken.data.events import SensorFacts
from harken.readers.cells import as_numbers, as_text, without_empty_rows
from harken.readers.columns import words_and_unit
from harken.readers.event_table import event_columns
from harken.readers.names import without_ending
from harken.readers.table_files import is_table
from harken.readers.text_tables import open_table

_NAME = "sensors"


def is_sensor_list(path: Path) -> bool:
    """The events themselves may well be called sensors.csv too."""
    if not is_table(path) or without_ending(path.name).lower() != _NAME:
        return False
    columns = event_columns(open_table(path, any, "sensor,type,room").headers)
    return "sensor" in columns and columns.keys().isdisjoint({"time", "start"})


def read_sensor_list(folders: Sequence[Path]) -> dict[str, SensorFacts]:
    """From the first of these folders that has one."""
    named = (each for folder in folders for each in folder.glob(f"[sS]{_NAME[1:]}.*"))
    path = next(filter(is_sensor_list, named), None)
    if path is None:
        return {}
    table, facts = open_table(path, any, "sensor,type,room"), {}
    names = [" ".join(words_and_unit(each)[0]).replace("bors", "bours") for each in table.headers]
    names[event_columns(table.headers)["sensor"]] = "sensor"
    for batch in map(without_empty_rows, table.batches(())):
        cells = {
            name: as_numbers(table, batch, at) if name == "orientation" else as_text(batch[str(at)])
            for at, name in enumerate(names)
        }
        for row in pl.DataFrame(cells).drop_nulls("sensor").iter_rows(named=True):
            neighbours = filter(None, re.split(r"\s*[;,|]\s*", row.get("neighbours") or ""))
            facts[row["sensor"]] = SensorFacts(
                (row.get("type") or "").lower(),
                (row.get("room") or "").lower(),
                row.get("orientation") or 0.0,
                tuple(neighbours),
            )
    return facts
