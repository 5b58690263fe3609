"""The limits on what is read, and archives that are checked against them."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harken.data.errors import HarkenError

#: A month of nine axes at 100 Hz is 30 GiB as text.
MAX_FILE_BYTES = 64 * 2**30
MAX_ARCHIVE_MEMBERS = 10_000
MAX_LINE_BYTES = 2**20
MAX_LINES_ABOVE_HEADER = 200
MAX_COLUMNS = 2000
#: Of events and labels. A busy home has a million events a year.
MAX_ROWS_IN_MEMORY = 20_000_000
MAX_WORKBOOK_BYTES = 2**30
MAX_SHEET_CELLS = 50_000_000
#: Readings pack about 5 to 1, and those of an idle logger 350 to 1. Deflate can reach 1,032.
MAX_PACKING_RATIO = 500
#: Below this, unpacking is quick at any ratio.
_ANY_RATIO_BYTES = 64 * 2**20


def check_size(place: str, size_bytes: int) -> None:
    if size_bytes > MAX_FILE_BYTES:
        raise HarkenError(f"{place}: larger than {MAX_FILE_BYTES >> 30} GiB. Split it by time.")


def check_unpacking(place: str, packed_bytes: int, unpacked_bytes: int) -> None:
    check_size(place, unpacked_bytes)
    if unpacked_bytes > max(MAX_PACKING_RATIO * packed_bytes, _ANY_RATIO_BYTES):
        raise HarkenError(
            f"{place}: it unpacks to more than {MAX_PACKING_RATIO} times its size, as no "
            "recording does. If you trust it, unpack it first."
        )


@contextmanager
def opened_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    """A member never gives more than its stated size, so that size can be trusted."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if len(members) > MAX_ARCHIVE_MEMBERS:
                raise HarkenError(
                    f"{path}: more than {MAX_ARCHIVE_MEMBERS:,} files. Give one recording."
                )
            if any(member.flag_bits & 1 for member in members):
                raise HarkenError(f"{path}: it has a password. Unpack it first.")
            check_unpacking(str(path), path.stat().st_size, sum(m.file_size for m in members))
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError) as error:
        raise HarkenError(f"{path}: damaged or cut off ({error}). Export it again.") from error
    except OSError as error:
        raise HarkenError(f"{path}: cannot be read ({error.strerror or error}).") from error
