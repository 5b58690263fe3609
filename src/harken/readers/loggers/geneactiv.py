"""GENEActiv files (.bin): a text header, then pages of 300 samples in hexadecimal.

The layout and the calibration are those of the maker's instruction manual.
"""

import re
from binascii import unhexlify
from collections.abc import Iterable, Iterator
from datetime import date
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np

from harken.data.arrays import Floats, Mask, Seconds
from harken.data.clock import DAY_S
from harken.data.errors import HarkenError
from harken.data.units import Kind
from harken.readers.loggers.batches import Bytes, Rows, batches_of, with_neighbours, without
from harken.readers.loggers.blocks import CUT_OFF, RATE_TOLERANCE, BlockCollector, Blocks, left_out
from harken.readers.loggers.fields import number_in, settings_in, twelve_bits, utc_offset_in
from harken.readers.options import ReadOptions
from harken.readers.sensor_table import RawStream

_PAGE_SAMPLES = 300
_SAMPLE_BYTES = 6
_PAGE_DIGITS = 2 * _SAMPLE_BYTES * _PAGE_SAMPLES
#: A header is under 2 kB, and a page under 4 kB.
_LONGEST_TEXT_BYTES = 2**16
_PAGE_MARK = b"Recorded Data"
_PAGE_HEAD = re.compile(
    rb"\s{0,8}(?:[^\n]{0,80}\n)?Sequence Number: ?(\d{1,9})\s{1,40}"
    rb"Page Time: ?(\d{4}-\d\d?-\d\d?) ([01]?\d|2[0-3]):([0-5]?\d):([0-5]?\d)[:.,](\d{1,3})\s"
    rb"(?:[^\n]{0,80}\n){1,8}?Measurement Frequency: ?(\d{1,4}(?:[.,]\d{1,6})?)(?: ?Hz)?\s+"
)
_PAGE = np.dtype(
    [
        ("sequence", np.int64),
        ("start_s", np.float64),
        ("rate_hz", np.float64),
        ("count", np.int64),
        ("data", f"V{_PAGE_SAMPLES * _SAMPLE_BYTES}"),
    ]
)
#: Gains and offsets are in hundredths of a count, and the sensor gives about 256 counts a g.
_USUAL_GAIN = 25_600
#: Days of pages. Past this, reading on only delays the bad news.
_MOST_DAMAGED_PAGES = 100_000


def read_bin(path: Path, options: ReadOptions) -> list[RawStream]:
    place = str(path)
    with path.open("rb") as file:
        header, mark, rest = file.read(_LONGEST_TEXT_BYTES).partition(_PAGE_MARK)
        if b"Device Identity" not in header[:100]:
            raise HarkenError(
                f'{place}: not a GENEActiv file, which starts with "Device Identity". That is the '
                "only kind of .bin that Harken reads; export others as CSV."
            )
        settings = settings_in(header)
        gains, offsets = _calibration(settings, place)
        utc_offset = utc_offset_in(settings.get("time zone"))
        collector, parser = BlockCollector(place, options, utc_offset), _PageParser(place)
        batches = chain([rest], batches_of(file, path.stat().st_size, place)) if mark else []
        for pages, own in with_neighbours(parser.pages(batches), 2):
            step_s, stray = _timing(pages)
            parser.damaged += int(stray[own].sum())
            sound = pages[kept := without(stray, own)]
            values = {Kind.ACCELERATION: _calibrated_g(sound, gains, offsets)}
            collector.add(Blocks(sound["start_s"], step_s[kept], sound["count"], values))
    doubts = left_out(parser.damaged, "damaged pages")
    if parser.cut_off or parser.seen < number_in(settings.get("number of pages")):
        doubts.append(CUT_OFF)
    if utc_offset is None and options.zone is None:
        doubts.append("The header's time zone cannot be read. Pass --timezone to set it.")
    return collector.finish(doubts)


def _calibration(settings: dict[str, str], place: str) -> tuple[Floats, Floats]:
    gains, offsets = (
        np.array([number_in(settings.get(f"{axis} {name}")) for axis in "xyz"])
        for name in ("gain", "offset")
    )
    if not (np.abs([2 * (gains - _USUAL_GAIN), offsets]) < _USUAL_GAIN).all():
        raise HarkenError(
            f"{place}: the gains and offsets in its header are missing or damaged, so its values "
            "cannot be put in g. Extract it from the logger again."
        )
    return gains, offsets


class _PageParser:
    def __init__(self, place: str) -> None:
        self._place = place
        self.seen = 0
        self.damaged = 0
        self.cut_off = False

    def pages(self, batches: Iterable[bytes]) -> Iterator[Rows]:
        rest = b""
        for batch in batches:
            *texts, rest = _split(rest + batch)
            rest = rest if len(rest) < _LONGEST_TEXT_BYTES else _shortened(rest)
            yield self._parsed(texts)
        yield self._parsed([rest.rstrip(b"\0")], last=True)

    def _parsed(self, texts: list[bytes], last: bool = False) -> Rows:
        pages = np.array([page for text in texts if (page := _page(text, last))], _PAGE)
        self.seen += len(texts)
        if last and not _PAGE_HEAD.match(texts[0]) and len(texts[0]) < _PAGE_DIGITS:
            self.cut_off = True
            return pages
        self.cut_off = bool((pages["count"] < _PAGE_SAMPLES).any())
        self.damaged += len(texts) - len(pages)
        if self.damaged > _MOST_DAMAGED_PAGES:
            raise HarkenError(
                f"{self._place}: more than {_MOST_DAMAGED_PAGES:,} pages are damaged. Extract it "
                "from the logger again."
            )
        return pages[pages["count"] > 0] if last else pages


def _split(text: bytes) -> list[bytes]:
    """At each page's mark. A search for one byte skips the digits ten times as fast."""
    parts, start, found = [], 0, text.find(b"R")
    while found >= 0:
        if not text.startswith(_PAGE_MARK, found):
            found = text.find(_PAGE_MARK, found)
            continue
        parts.append(text[start:found])
        start = found + len(_PAGE_MARK)
        # The page's status, "Recording", comes before its digits.
        status = text.find(b"Recording", start, start + 300)
        skipped = status > 0 and text.find(_PAGE_MARK, start, status) < 0
        found = text.find(b"R", status + 1 if skipped else start)
    return [*parts, text[start:]]


def _shortened(text: bytes) -> bytes:
    """Too long for a page: keep what may be one, and what may begin the next mark."""
    return text[: 2 * _PAGE_DIGITS] + text[-len(_PAGE_MARK) :]


@lru_cache(maxsize=64)
def _midnight_s(text: bytes) -> int:
    day = date(*map(int, text.split(b"-")))
    if not 1970 < day.year < 2200:
        raise ValueError(text)
    return (day - date(1970, 1, 1)).days * DAY_S


def _page(text: bytes, last: bool) -> tuple[int, float, float, int, bytes] | None:
    """The fields of `_PAGE`, or None if it is damaged. Only the last page may be short."""
    if not (head := _PAGE_HEAD.match(text)):
        return None
    sequence, day, hour, minute, second, milliseconds, rate = head.groups()
    digits = text[head.end() :].rstrip()
    if last and len(digits) < _PAGE_DIGITS:
        digits = digits[: len(digits) - len(digits) % (2 * _SAMPLE_BYTES)]
    elif len(digits) != _PAGE_DIGITS:
        return None
    try:
        data, midnight_s = unhexlify(digits), _midnight_s(day)
    except ValueError:
        return None
    count, rate_hz = len(data) // _SAMPLE_BYTES, float(rate.replace(b",", b"."))
    # A sample's last bit is always 0, unless digits are missing before it.
    shifted = count < _PAGE_SAMPLES and any(byte & 1 for byte in data[5::_SAMPLE_BYTES])
    if shifted or rate_hz < 1:
        return None
    start_s = midnight_s + 3600 * int(hour) + 60 * int(minute) + int(second)
    return int(sequence), start_s + int(milliseconds) / 1000, rate_hz, count, data


def _timing(pages: Rows) -> tuple[Seconds, Mask]:
    """Each page's step, and whether its time agrees with neither of its neighbours.

    A stated rate is rounded (85.7 Hz is 300 samples in 3.5 s), so the next page's time sets the
    step. Pages have no checksum, so their neighbours are the only check of their times.
    """
    stated_s, apart = 1 / pages["rate_hz"], np.diff(pages["sequence"])
    passed_s, page_s = np.diff(pages["start_s"]), _PAGE_SAMPLES * stated_s
    agree = (apart > 0) & (np.abs(passed_s - apart * page_s[1:]) < RATE_TOLERANCE * page_s[1:])
    agree &= np.diff(stated_s) == 0
    measured_s = passed_s / np.maximum(apart, 1) / _PAGE_SAMPLES
    with_next, with_last = np.r_[agree, False], np.r_[False, agree]
    step_s = np.select(
        [with_next, with_last], [np.r_[measured_s, 0], np.r_[0, measured_s]], stated_s
    )
    return step_s, ~with_next & ~with_last & (len(pages) > 1)


def _calibrated_g(pages: Rows, gains: Floats, offsets: Floats) -> Floats:
    data: Bytes = np.ascontiguousarray(pages["data"]).view(np.uint8)
    samples = data.reshape(-1, _SAMPLE_BYTES)
    values = np.empty((len(samples), 3), np.float32)
    for axis in range(3):
        scaled = twelve_bits(samples, axis) * np.float32(100 / gains[axis])
        np.subtract(scaled, np.float32(offsets[axis] / gains[axis]), out=values[:, axis])
    return values.reshape(len(pages), _PAGE_SAMPLES, 3)
