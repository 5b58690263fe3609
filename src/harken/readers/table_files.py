"""The text that a file holds: its own, each member's of a zip, or each sheet's of a workbook."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TextIO

import polars as pl

from harken.data.errors import HarkenError
from harken.readers.limits import (
    MAX_SHEET_CELLS,
    MAX_WORKBOOK_BYTES,
    check_size,
    check_unpacking,
    opened_zip,
)
from harken.readers.names import has_ending, is_hidden, without_ending

TEXT_ENDINGS = (".csv", ".tsv", ".txt")
_WORKBOOK_ENDINGS = (".xlsx", ".xls")
TABLE_ENDINGS = (*TEXT_ENDINGS, ".gz", ".zip", *_WORKBOOK_ENDINGS, ".parquet")
_ENCODING = "utf-8-sig"


@dataclass(frozen=True)
class TextSource:
    #: For messages.
    place: str
    #: The name of the file or sheet, without its ending.
    name: str
    open: Callable[[], AbstractContextManager[TextIO]]
    #: The size of the file that it is read from.
    packed_bytes: int
    line_word: str = "line"


def is_table(path: Path) -> bool:
    return has_ending(path, TABLE_ENDINGS)


@contextmanager
def reading(place: str) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise HarkenError(f"{place}: not UTF-8 text. Save it as CSV UTF-8.") from error
    except (EOFError, zlib.error, gzip.BadGzipFile, csv.Error, pl.exceptions.PolarsError) as error:
        raise _damaged(place, error) from error
    except OSError as error:
        raise HarkenError(f"{place}: cannot be read ({error.strerror or error}).") from error


def _damaged(place: str, error: BaseException) -> HarkenError:
    cause = str(error).partition("\n")[0][:200]
    return HarkenError(f"{place}: damaged or cut off ({cause}). Export it again.")


def sources_in(path: Path) -> list[TextSource]:
    place, ending = str(path), path.suffix.lower()
    with reading(place):
        if not (size_bytes := path.stat().st_size):
            return [TextSource(place, without_ending(path.name), io.StringIO, 0)]
        check_size(place, size_bytes)
        if ending == ".zip":
            return _members(path, size_bytes)
        if ending in _WORKBOOK_ENDINGS:
            return _sheets(path, size_bytes)
        opener: Callable[[], TextIO] = partial(path.open, encoding=_ENCODING)
        if ending == ".gz":
            with path.open("rb") as file:
                file.seek(max(size_bytes - 4, 0))
                _check_stated_size(place, size_bytes, int.from_bytes(file.read(), "little"))
            opener = partial(gzip.open, path, "rt", encoding=_ENCODING)  # type: ignore[assignment]
    return [TextSource(place, without_ending(path.name), opener, size_bytes)]


def _check_stated_size(place: str, packed_bytes: int, stated_bytes: int) -> None:
    """A gzip file ends with its size. In one that is cut off, that is mostly beyond belief."""
    if stated_bytes <= 1032 * packed_bytes:
        check_unpacking(place, packed_bytes, stated_bytes)


def _members(path: Path, size_bytes: int) -> list[TextSource]:
    @contextmanager
    def opened(member: str) -> Iterator[TextIO]:
        with opened_zip(path) as archive, io.TextIOWrapper(archive.open(member), _ENCODING) as text:
            yield text

    with opened_zip(path) as archive:
        names = {member: PurePosixPath(member).name for member in sorted(archive.namelist())}
    sources = [
        TextSource(f"{path}/{member}", without_ending(name), partial(opened, member), size_bytes)
        for member, name in names.items()
        if name.lower().endswith(TEXT_ENDINGS) and not is_hidden(name)
    ]
    if not sources:
        raise HarkenError(f"{path}: it holds no CSV file. Unpack it, and give what it holds.")
    return sources


def _sheets(path: Path, size_bytes: int) -> list[TextSource]:
    """Each sheet as the text of its cells' values, so that it is read just as a CSV file is."""
    import fastexcel

    if path.suffix.lower() == ".xlsx":
        _check_workbook(path)
    try:
        book = fastexcel.read_excel(path)
        sheets = [
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            for name in book.sheet_names
        ]
        texts = {
            sheet.name: sheet.to_polars()
            # A time of day comes with the day before the first.
            .select(pl.all().str.replace(r"^1899-12-3\d ", ""))
            .write_csv(include_header=False, separator="\t")
            for sheet in sheets
            if sheet.visible == "visible" and sheet.height
        }
    except (fastexcel.FastExcelError, pl.exceptions.PolarsError) as error:
        raise _damaged(str(path), error) from error
    if len(texts) <= 1:
        opener = partial(io.StringIO, "".join(texts.values()))
        return [TextSource(str(path), without_ending(path.name), opener, size_bytes, "row")]
    return [
        TextSource(f"{path}, sheet {name}", name, partial(io.StringIO, text), size_bytes, "row")
        for name, text in texts.items()
    ]


def _check_workbook(path: Path) -> None:
    """A sheet takes memory for every cell up to its farthest one, filled or not."""
    with opened_zip(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise HarkenError(f"{path}: it unpacks to more than 1 GiB. Save it as CSV.")
        for sheet in (archive.read(name) for name in archive.namelist() if "worksheets/" in name):
            if not re.search(rb' r="(?:[A-Z]{2}|[A-Z]\d{8})', sheet):
                continue
            columns = (each[1] for each in re.finditer(rb' r="([A-Z]{1,9})', sheet))
            letters = max(columns, key=lambda each: (len(each), each))
            width = sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
            height = max(int(each[1]) for each in re.finditer(rb' r="[A-Z]*(\d{1,12})', sheet))
            if width * height > MAX_SHEET_CELLS:
                raise HarkenError(
                    f"{path}: a sheet reaches column {letters.decode()} and row {height:,}. Delete "
                    "what lies outside the table, or save it as CSV."
                )
