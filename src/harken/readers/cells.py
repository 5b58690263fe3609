"""A table's cells as text and as numbers."""

import re
from collections.abc import Iterable

import numpy as np
import polars as pl

from harken.data.errors import HarkenError
from harken.data.names import name_key
from harken.readers.limits import MAX_ROWS_IN_MEMORY
from harken.readers.tables import LINE, Table

#: As 1,234: the comma may mark thousands or decimals.
EITHER_WAY = r"^[-+]?[1-9]\d{0,2},\d{3}$"
#: What a spreadsheet makes of 9.654618263 or 9.8 where the point is not its decimal mark.
_MANGLED = re.compile(r"-?\d+(\.\d{3}){2,}|\d\d?[-. /]+[^\W\d]{3,4}|[^\W\d]{3}[-. ]+\d\d|#+")
#: Larger values would overflow as float32, and no sensor or clock gives them.
_LARGEST = 1e30


def as_text(column: pl.Series) -> pl.Series:
    """Without the spaces and quotes around them; an empty cell is null."""
    return column.cast(pl.String).str.strip_chars().str.strip_chars('"').replace("", None)


def one_spelling(names: pl.Series, fixed: Iterable[str] = ()) -> pl.Series:
    """Names that differ only by key, spacing or a full stop are one, as most often spelled."""

    def key(name: str) -> str:
        return name_key(name).removesuffix(".")

    tidy = names.str.normalize("NFC").str.replace_all(r"[\s\x00]+", " ").str.strip_chars()
    counts = zip(tidy.unique(maintain_order=True), tidy.unique_counts(), strict=True)
    distinct = [name for name, _ in sorted(counts, key=lambda each: -each[1])]
    spelling = {key(name): name for name in reversed(distinct)}
    spelling |= {each: name for name in fixed for each in (name, name.replace("_", " "))}
    return tidy.replace({name: spelling[key(name)] for name in distinct})


def _commas_mark_thousands(text: pl.Series) -> bool:
    """Beside 1,002 stands 987 or 12.5 only if the comma is no decimal mark."""
    commas = text.filter(text.str.contains(",", literal=True))
    could = len(commas) and commas.str.contains(r"^[-+\u2212]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$").all()
    return bool(could and text.str.contains(r"\.|,.*,|^[-+\u2212]?\d{3}$").any())


def plain_numerals(text: pl.Series, *, grouped: bool = False) -> pl.Series:
    """With a decimal point, and no marks for thousands. The whole column tells which is which."""
    text = text.str.normalize("NFKC").str.replace("\u2212", "-", literal=True)
    text = text.str.replace_all(r"[ '\u2019](\d{3})", "${1}")
    if grouped or _commas_mark_thousands(text):
        return text.str.replace_all(",", "", literal=True)
    has_decimal_points = text.str.contains(r"\.(\d{0,2}$|\d{4})|^[-+]?0\.").any()
    if text.str.contains(",", literal=True).any() and not has_decimal_points:
        text = text.str.replace_all(".", "", literal=True)
    return text.str.replace(",", ".", literal=True)


def as_numbers(
    table: Table, batch: pl.DataFrame, position: int, *, allow_nan: bool = False
) -> pl.Series:
    """Finite numbers, with a decimal point or comma; an empty cell is null."""
    given = batch[str(position)]
    is_numeric = given.dtype.is_numeric()
    if is_numeric or given.dtype == pl.String:
        numbers = given.cast(pl.Float64, strict=False)
        # As in nearly every file. Nulls become NaN here, which is not small.
        if np.abs(numbers.to_numpy()).max(initial=0) < _LARGEST:
            return numbers
    if not is_numeric:
        given = as_text(given)
        numbers = given.cast(pl.Float64, strict=False)
        if numbers.null_count() > given.null_count():
            if _commas_mark_thousands(given):
                table.grouped.add(position)
            plain = plain_numerals(given, grouped=position in table.grouped)
            numbers = plain.cast(pl.Float64, strict=False)
    good = (numbers.abs() < _LARGEST) | (numbers.is_nan() & allow_nan)
    if (bad := ~good.fill_null(False) & given.is_not_null()).any():
        row = bad.arg_true()[0]
        cell = str(given[row])[:40]
        way_out = (
            "A spreadsheet has changed it: use the file as it was exported."
            if _MANGLED.fullmatch(cell)
            else "Correct it, or delete the row to leave a gap."
        )
        raise table.error(
            batch[LINE][row], f"{table.headers[position]} is {cell!r}, not a number. {way_out}"
        )
    return numbers


def without_empty_rows(batch: pl.DataFrame) -> pl.DataFrame:
    columns = batch.drop(LINE).get_columns()
    if any(column.dtype != pl.String and not column.has_nulls() for column in columns):
        return batch
    filled = pl.DataFrame([as_text(column).is_not_null() for column in columns])
    return batch.filter(filled.select(pl.any_horizontal(pl.all())).to_series())


def all_rows(table: Table, what: str) -> pl.DataFrame:
    """The rows that are not empty, of a table that is held in memory."""
    batches, count = [], 0
    for batch in map(without_empty_rows, table.batches(())):
        batches.append(batch)
        if (count := count + batch.height) > MAX_ROWS_IN_MEMORY:
            raise HarkenError(
                f"{table.place}: more than {MAX_ROWS_IN_MEMORY:,} {what}. Split it by time."
            )
    if not count:
        raise HarkenError(f"{table.place}: there is a header but no {what}.")
    return pl.concat(batches)
