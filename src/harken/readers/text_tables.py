"""Tables in text: where the header is, what parts the cells, and the rows in batches."""

import csv
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import polars as pl

from harken.data.errors import HarkenError
from harken.readers.columns import is_unit, with_unit
from harken.readers.limits import (
    MAX_COLUMNS,
    MAX_LINE_BYTES,
    MAX_LINES_ABOVE_HEADER,
    check_unpacking,
)
from harken.readers.table_files import TextSource, reading, sources_in
from harken.readers.tables import LINE, Table, from_parquet

_BATCH_BYTES = 8 * 2**20
#: A row may be one byte long and still take memory for each column.
_BATCH_CELLS = 2**25
_SPACES = " "
#: The comma comes late, as it may be a decimal mark.
_SEPARATORS = ("\t", ";", "|", ",", _SPACES)
_STARTS_AS_A_NUMBER = re.compile(r"[-+\u2212]?[.,]?\d")

IsHeader = Callable[[Sequence[str]], bool]


class CutOffError(HarkenError):
    """The last line is not whole. The rows before it were given."""


def open_table(path: Path, is_header: IsHeader, example: str) -> Table:
    """The first table in a file whose header `is_header` accepts."""
    if path.suffix.lower() == ".parquet":
        return from_parquet(path)
    texts = list(map(Text, sources_in(path)))
    if table := next(filter(None, (text.under_header(is_header) for text in texts)), None):
        return table
    raise texts[0].without_header(example)


class Text:
    def __init__(self, source: TextSource) -> None:
        self.source = source
        #: The lines that may be above the rows, and the first of those.
        self.opening: list[str] = []
        with reading(source.place), source.open() as text:
            for _ in range(MAX_LINES_ABOVE_HEADER + 2):
                self.opening.append(line := text.readline(MAX_LINE_BYTES))
                if len(line) == MAX_LINE_BYTES:
                    raise _too_long(source)

    @property
    def first_line(self) -> str:
        return next(filter(None, map(str.strip, self.opening)), "")

    @property
    def starts_with_numbers(self) -> bool:
        return bool(_STARTS_AS_A_NUMBER.match(self.first_line.lstrip('"')))

    def without_header(self, example: str, way_out: str = "") -> HarkenError:
        if not self.first_line:
            return HarkenError(f"{self.source.place}: the file is empty.")
        return HarkenError(
            f'{self.source.place}: no header such as "{example}" was found; it starts with '
            f"{self.first_line[:80]!r}. {way_out}".strip()
        )

    def under_header(self, is_header: IsHeader) -> Table | None:
        """The header is the first line that is accepted, with the units from the line below it."""
        # A title may well have words that a header could have, so spaces are the last resort.
        for separators in (_SEPARATORS[:-1], [_SPACES]):
            for row, line in enumerate(self.opening[:-1]):
                separator = max(separators, key=lambda each: len(self._cells(line, each)))
                if is_header(headers := self._cells(line, separator)):
                    return self._below(row, headers, separator)
        return None

    def _below(self, row: int, headers: list[str], separator: str) -> Table:
        named = list(filter(None, headers))
        if row and len(set(named)) < len(named):
            # As "Accelerometer" over x, y and z, and "Gyroscope" over the next three.
            above = self._cells(self.opening[row - 1], separator) + [""] * len(headers)
            groups = pl.Series(above).replace("", None).forward_fill().fill_null("")
            over = zip(groups, headers, strict=False)
            headers = [header and f"{group} {header}".strip() for group, header in over]
        below = self._cells(self.opening[row + 1], separator)
        has_units = any(is_unit(cell) or cell == "-" for cell in below) and not any(
            map(_STARTS_AS_A_NUMBER.match, below)
        )
        if has_units:
            pairs = zip_longest(headers, below[: len(headers)], fillvalue="")
            headers = [with_unit(header, unit) for header, unit in pairs]
        table = _Rows(self.source, separator, row + 1 + has_units, headers).table
        return replace(table, preamble=self.opening[:row])

    def named(self, names: Sequence[str], numeric: Collection[int]) -> Table | None:
        """The rows start at the first line with numbers or times at the `numeric` positions."""
        for row, line in enumerate(self.opening):
            for separator in _SEPARATORS:
                cells = self._cells(line, separator)
                if len(cells) >= len(names) and all(
                    _STARTS_AS_A_NUMBER.match(cells[position]) for position in numeric
                ):
                    headers = [*names, *[""] * (len(cells) - len(names))]
                    table = _Rows(self.source, separator, row, headers).table
                    return replace(table, preamble=self.opening[:row])
        return None

    def _cells(self, line: str, separator: str) -> list[str]:
        with reading(self.source.place):
            return _cells(line, separator)


class _Rows:
    def __init__(
        self, source: TextSource, separator: str, skipped: int, headers: list[str]
    ) -> None:
        # Spreadsheets may fill a line with separators up to their last column.
        while len(headers) > MAX_COLUMNS and not headers[-1]:
            headers.pop()
        if len(headers) > MAX_COLUMNS:
            raise HarkenError(f"{source.place}: more than {MAX_COLUMNS:,} columns. Keep fewer.")
        self._source, self._separator, self._skipped = source, separator, skipped
        self.table = Table(
            source.place, headers, self._batches, source.line_word, (), separator == ";"
        )

    def _batches(self, numeric: Collection[int]) -> Iterator[pl.DataFrame]:
        source, headers = self._source, self.table.headers
        # Polars' own batched reader maps the file, so its memory would grow with the length.
        with reading(source.place), source.open() as text:
            for _ in range(self._skipped):
                text.readline(MAX_LINE_BYTES)
            line, read_bytes = self._skipped + 1, 0
            while block := text.read(min(_BATCH_BYTES, _BATCH_CELLS // len(headers))):
                if len(rest := text.readline(MAX_LINE_BYTES)) == MAX_LINE_BYTES:
                    raise _too_long(source)
                block += rest
                check_unpacking(
                    source.place, source.packed_bytes, read_bytes := read_bytes + len(block)
                )
                batch = self._parse(block, numeric, line)
                line += batch.height
                last = block[block.rfind("\n") + 1 :]
                cells = len(_cells(last, self._separator))
                if last.strip() and cells < len(list(filter(None, headers))):
                    yield batch.head(-1)
                    raise CutOffError(
                        f"{source.place}, line {line - 1}: the file is cut off after {cells} "
                        "cells. Delete this line, or export it again."
                    )
                yield batch

    def _parse(self, block: str, numeric: Collection[int], first_line: int) -> pl.DataFrame:
        """Numbers are parsed at once if all are plain; otherwise the text is kept to look at."""
        width, separator = len(self.table.headers), self._separator
        if separator == _SPACES:
            block = pl.Series([block]).str.replace_all(r"(?m)^ +| +$|( ) +", "${1}").item()
        # One more column catches rows with too many cells, which would shift the values.
        names = [str(position) for position in range(width + 1)]
        source = f"{separator.join(names)}\n{block}".encode()

        def parse(numbers: Collection[int]) -> pl.DataFrame:
            return pl.read_csv(
                source,
                separator=separator,
                schema={name: pl.Float64 if int(name) in numbers else pl.String for name in names},
                decimal_comma=separator == ";" and "." not in block,
                truncate_ragged_lines=True,
            )

        try:
            batch = parse(numeric)
        except pl.exceptions.ComputeError:
            batch = parse(())
        batch = batch.with_row_index(LINE, first_line)
        if (extra := batch.filter(pl.col(names[-1]).str.strip_chars() != "")).height:
            raise self.table.error(
                extra[LINE][0],
                f"more cells than the header's {width}. With decimal commas, separate cells by "
                "semicolons.",
            )
        return batch.drop(names[-1])


def _too_long(source: TextSource) -> HarkenError:
    return HarkenError(f"{source.place}: a line is longer than 1 MiB, so this is no table.")


def _cells(line: str, separator: str) -> list[str]:
    if separator == _SPACES:
        return re.split(r"\s+(?![(\[\s])", line.strip())
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=separator != "\t"), [])
    return [re.sub(r"[\s\x00]+", " ", cell).strip() for cell in cells]
