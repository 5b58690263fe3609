"""Finding a public data set's files: unpacked, in an archive, or downloaded once."""

import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from harken.data.arrays import Floats
from harken.data.downloads import cache_folder, download
from harken.data.errors import HarkenError

DATA_VARIABLE = "HARKEN_DATA"
MAX_MEMBER_BYTES = 2**30

_ENDINGS = ("", ".zip", ".tar.xz", ".tar.gz", ".tar")


@dataclass(frozen=True)
class Archive:
    """Where a public set can be had. Only one with a known hash is ever downloaded."""

    name: str
    address: str
    sha256: str | None = None
    #: What its publisher calls the download or its top folder.
    other_names: tuple[str, ...] = ()

    def find(self) -> Path | None:
        folder = os.environ.get(DATA_VARIABLE)
        names = (self.name, *self.other_names) if folder else ()
        paths = (Path(folder or "", name + ending) for name in names for ending in _ENDINGS)
        return next((path for path in paths if path.exists()), None)

    def fetch(self) -> Path:
        if found := self.find():
            return found
        advice = (
            f"Get it from {self.address}, and put it in the folder that {DATA_VARIABLE} names, "
            f"as {self.name}.zip or unpacked as {self.name}/."
        )
        if self.sha256 is None:
            raise HarkenError(f"{self.name} is not on this computer. {advice}")
        return download(self.address, self.sha256, cache_folder() / f"{self.name}.zip", advice)

    def files(self, pattern: str) -> Iterator[tuple[re.Match[str], bytes]]:
        """Each file whose path ends in `pattern`, in no set order. Nothing is unpacked to disk."""
        path, wanted = self.fetch(), re.compile(rf"(?:^|/)(?:{pattern})$")
        found = False
        try:
            for match, content in _walk(path, wanted):
                found = True
                yield match, content
        except (
            OSError,
            EOFError,
            tarfile.TarError,
            zipfile.BadZipFile,
            lzma.LZMAError,
            zlib.error,
        ) as error:
            raise HarkenError(f"{path}: damaged or cut off ({error}). Get it again.") from error
        if not found:
            raise HarkenError(
                f"{path} does not hold the files of {self.name}. Get it from {self.address}."
            )


def _walk(path: Path, wanted: re.Pattern[str]) -> Iterator[tuple[re.Match[str], bytes]]:
    if path.is_dir():
        for file in path.rglob("*"):
            if match := wanted.search(file.as_posix()):
                yield match, file.read_bytes()
    elif path.suffix == ".zip":
        yield from _walk_zip(path, wanted, nested=False)
    else:
        with tarfile.open(path, "r|*") as archive:
            for member in archive:
                if (match := wanted.search(member.name)) and member.isfile():
                    _check_size(member.name, member.size)
                    yield match, archive.extractfile(member).read()  # type: ignore[union-attr]


def _walk_zip(
    source: Path | io.BytesIO, wanted: re.Pattern[str], *, nested: bool
) -> Iterator[tuple[re.Match[str], bytes]]:
    with zipfile.ZipFile(source) as archive:
        for member in archive.infolist():
            _check_size(member.filename, member.file_size)
            if match := wanted.search(member.filename):
                yield match, archive.read(member)
            elif (
                member.filename.endswith(".zip")
                and not nested
                and "__MACOSX" not in member.filename
            ):
                yield from _walk_zip(io.BytesIO(archive.read(member)), wanted, nested=True)


def _check_size(name: str, size_bytes: int) -> None:
    if size_bytes > MAX_MEMBER_BYTES:
        raise HarkenError(f"{name} unpacks to more than 1 GiB, which no file of a known set does.")


def numbers(match: re.Match[str], content: bytes, columns: int, *, header_lines: int = 0) -> Floats:
    """A file of numbers between spaces, commas or semicolons, as shape (rows, columns)."""
    body = content.split(b"\n", header_lines)[-1]
    words = pl.Series([body.translate(bytes.maketrans(b",;\r\n\t", b"     ")).decode("latin-1")])
    try:
        values = words.str.split(" ").explode().replace("", None).drop_nulls().cast(pl.Float64)
        return np.asarray(values.to_numpy().reshape(-1, columns))
    except (pl.exceptions.PolarsError, ValueError) as error:
        raise HarkenError(
            f"{match.string}: not {columns} numbers a row. Get the set again."
        ) from error
