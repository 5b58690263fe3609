"""A table, a batch of rows at a time, and tables from Parquet and data frames."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from harken.data.errors import HarkenError
from harken.readers.table_files import reading

_BATCH_ROWS = 2**18

#: The column of a batch that holds each row's line in the file, or its row number.
LINE = "line"


@dataclass(frozen=True)
class Table:
    """A header, and batches whose columns are named by position: "0", "1" and so on."""

    place: str
    headers: list[str]
    #: Takes the positions that should hold numbers. A column with anything else comes as text.
    batches: Callable[[Collection[int]], Iterator[pl.DataFrame]]
    line_word: str = "row"
    #: The lines above the header.
    preamble: Sequence[str] = ()
    #: Semicolons part cells where the comma is the decimal mark.
    has_semicolons: bool = False
    #: The columns whose commas an earlier batch has shown to mark thousands.
    grouped: set[int] = field(default_factory=set)

    def error(self, line: int, cause: str) -> HarkenError:
        return HarkenError(f"{self.place}, {self.line_word} {line}: {cause}")


def from_parquet(path: Path) -> Table:
    with reading(str(path)):
        return _from_lazy(pl.scan_parquet(path, glob=False), str(path))


def from_frame(frame: Any, place: str) -> Table:
    """A Polars or pandas data frame. A pandas index of dates counts as the time column."""
    if not isinstance(frame, pl.DataFrame):
        if frame.index.name is not None or frame.index.dtype.kind in "Mm":
            frame = frame.reset_index(names=frame.index.name or "time")
        frame = pl.DataFrame([_from_pandas(frame[name]).alias(str(name)) for name in frame])
    return _from_lazy(frame.lazy(), place)


def _from_pandas(column: Any) -> pl.Series:
    """Polars' own conversion would need PyArrow."""
    if zone := getattr(column.dtype, "tz", None):
        instants = pl.Series(column.dt.tz_convert(None).to_numpy("datetime64[ns]"))
        named = getattr(zone, "key", None) or getattr(zone, "zone", "UTC")
        return instants.dt.replace_time_zone("UTC").dt.convert_time_zone(named)
    if column.dtype.kind in "Mm":
        return pl.Series(column.to_numpy(f"{column.dtype.kind}8[ns]"))
    if column.dtype.kind in "iuf":
        return pl.Series(column.to_numpy(), nan_to_null=True)
    return pl.Series(
        column.astype(str).astype(object).where(column.notna(), None).tolist(), dtype=pl.String
    )


def _from_lazy(rows: pl.LazyFrame, place: str) -> Table:
    headers = rows.collect_schema().names()
    renamed = rows.rename({name: str(position) for position, name in enumerate(headers)})

    def batches(_: Collection[int]) -> Iterator[pl.DataFrame]:
        with reading(place):
            for first in range(0, rows.select(pl.len()).collect().item(), _BATCH_ROWS):
                yield renamed.slice(first, _BATCH_ROWS).collect().with_row_index(LINE, first + 1)

    return Table(place, headers, batches)
