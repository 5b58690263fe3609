"""Ways of writing numbers and settings that several makers share."""

import math
import re
from datetime import timedelta

import numpy as np

from harken.data.arrays import Integers
from harken.readers.loggers.batches import Bytes

_UTC_OFFSET = re.compile(r"(?:GMT|UTC)?\s*(?:([+-]?)\s*(0?\d|1[0-4])(?::([0-5]\d))?(?::00)?)?")


def settings_in(text: bytes) -> dict[str, str]:
    """Lines of the form "Name: value", by their names in lower case."""
    lines = text.removeprefix(b"\xef\xbb\xbf").split(b"\n")
    pairs = (line.decode("latin-1").partition(":") for line in lines)
    return {name.strip().lower(): value.strip(" \t\r\0") for name, colon, value in pairs if colon}


def number_in(text: str | None) -> float:
    """NaN if it is none. The makers' programs write the decimal mark of their computer."""
    try:
        return float((text or "").replace(",", "."))
    except ValueError:
        return math.nan


def utc_offset_in(text: str | None) -> timedelta | None:
    """From "GMT +01:00" or "-05:00:00"."""
    if not text or not (match := _UTC_OFFSET.fullmatch(text)):
        return None
    sign, hours, minutes = match.groups()
    return timedelta(hours=int(hours or 0), minutes=int(minutes or 0)) * (-1 if sign == "-" else 1)


def twelve_bits(groups: Bytes, position: int) -> Integers:
    """One of the signed 12-bit numbers that are packed, high bits first, along the last axis."""
    byte, odd = divmod(3 * position, 2)
    words = groups[..., byte : byte + 2].view(">i2")[..., 0].astype(np.int16)
    if odd:
        words <<= 4
    words >>= 4
    return words
