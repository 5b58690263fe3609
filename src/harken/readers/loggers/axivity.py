"""Axivity AX3 and AX6 files (.cwa), as Open Movement's cwa.h describes them."""

import struct
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from harken.data.arrays import Floats, Integers, Mask, Seconds
from harken.data.clock import DAY_S
from harken.data.errors import HarkenError
from harken.data.units import Kind
from harken.readers.loggers.batches import Rows, batches_of, with_neighbours, without
from harken.readers.loggers.blocks import CUT_OFF, RATE_TOLERANCE, BlockCollector, Blocks, left_out
from harken.readers.options import ReadOptions
from harken.readers.sensor_table import RawStream

_HEADER_BYTES = 1024
_BLOCK = np.dtype(
    [
        ("mark", "S2"),
        ("length", "<u2"),
        ("fraction", "<u2"),
        ("session", "<u4"),
        ("sequence", "<u4"),
        ("stamp", "<u4"),
        ("scales", "<u2"),
        ("temperature", "<u2"),
        ("events", "u1"),
        ("battery", "u1"),
        ("rate", "u1"),
        ("layout", "u1"),
        ("stamp_row", "<i2"),
        ("count", "<u2"),
        ("data", "u1", 480),
        ("checksum", "<u2"),
    ]
)
_PACKED = 0x30
#: The samples in a full block, by its layout: the number of axes, then the bytes for each.
_CAPACITY = np.zeros(256, np.int64)
_CAPACITY[[_PACKED, 0x32, 0x62, 0x92]] = 120, 80, 40, 26
_RESUMED = 1
#: At the highest rates, 40 blocks in a row may have the same stamp.
_MARGIN_BLOCKS = 128
#: A stamp is taken when the sensor's buffer is emptied, which can be late.
_STAMP_SLACK_S = 0.25
_COUNTS_PER_MICROTESLA = 16


def read_cwa(path: Path, options: ReadOptions) -> list[RawStream]:
    collector = BlockCollector(str(path), options)
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES)
        if len(header) < _HEADER_BYTES or not header.startswith(b"MD"):
            raise HarkenError(
                f"{path}: it does not start with the header of an Axivity file. Download it from "
                "the logger again."
            )
        sieve = _Sieve(session=struct.unpack_from("<I", header, 7)[0])
        batches = batches_of(file, path.stat().st_size, str(path), _BLOCK.itemsize)
        for blocks, own in with_neighbours(sieve.sound_blocks(batches), _MARGIN_BLOCKS):
            start_s, step_s, stray = _timing(blocks)
            sieve.damaged += int(stray[own].sum())
            if len(sound := blocks[kept := without(stray, own)]):
                counts = sound["count"].astype(np.int64)
                collector.add(Blocks(start_s[kept], step_s[kept], counts, _values(sound, header)))
    return collector.finish(sieve.doubts())


class _Sieve:
    """Lets through the blocks that are whole and belong to this recording."""

    def __init__(self, session: int) -> None:
        self._session = session
        self._layout = 0
        self._foreign = 0
        self._cut_off = False
        self.damaged = 0

    def sound_blocks(self, batches: Iterable[bytes]) -> Iterator[Rows]:
        for batch in batches:
            count, self._cut_off = len(batch) // _BLOCK.itemsize, len(batch) % _BLOCK.itemsize > 0
            blocks = np.frombuffer(batch, _BLOCK, count)
            words = blocks.view("<u2").reshape(count, _BLOCK.itemsize // 2)
            whole = (
                (blocks["mark"] == b"AX")
                & (words.sum(axis=1, dtype=np.uint16) == 0)
                & (blocks["count"] <= _CAPACITY[blocks["layout"]])
                & (_rate_hz(blocks) > 1)
                & np.isfinite(_stamp_s(blocks["stamp"]))
            )
            blank = np.isin(words[~whole], (0, 0xFFFF)).all(axis=1)
            self.damaged += int((~blank).sum())
            filled = whole & (blocks["count"] > 0)
            ours = filled & self._belongs(blocks, filled)
            self._foreign += int((filled & ~ours).sum())
            yield blocks if ours.all() else blocks[ours]

    def _belongs(self, blocks: Rows, filled: Mask) -> Mask:
        if not self._layout and filled.any():
            # A header that was rewritten, say to hide the person, may name no block's session.
            named = filled & (blocks["session"] == self._session)
            first = blocks[(named if named.any() else filled).argmax()]
            self._session, self._layout = int(first["session"]), int(first["layout"])
        return np.asarray((blocks["session"] == self._session) & (blocks["layout"] == self._layout))

    def doubts(self) -> list[str]:
        return [
            *left_out(self.damaged, "damaged blocks"),
            *left_out(self._foreign, "blocks of another recording"),
            *[CUT_OFF] * self._cut_off,
        ]


def _rate_hz(blocks: Rows) -> Seconds:
    return np.asarray(3200 / 2.0 ** (15 - (blocks["rate"] & 15)))


def _stamp_s(packed: Integers) -> Seconds:
    """Seconds from 1970 for the bits YYYYYYMM MMDDDDDh hhhhmmmm mmssssss; NaN for no date."""
    bits = packed.astype(np.int64)
    year, month, day = bits >> 26, bits >> 22 & 15, bits >> 17 & 31
    hour, minute, second = bits >> 12 & 31, bits >> 6 & 63, bits & 63
    months = np.datetime64("2000-01") + (12 * year + month - 1)
    dates = months.astype("M8[D]") + (day - 1)
    real = (month >= 1) & (month <= 12) & (dates.astype("M8[M]") == months)
    real &= (hour < 24) & (minute < 60) & (second < 60)
    seconds = dates.astype(np.int64) * DAY_S + 3600 * hour + 60 * minute + second
    return np.where(real, seconds, np.nan)


def _timing(blocks: Rows) -> tuple[Seconds, Seconds, Mask]:
    """Each block's start and step, and whether its stamp alone breaks an unbroken sequence.

    The sensor runs a few per cent off its rate. A stamp gives the time of one sample in or near
    its block, and within a run of blocks the other times lie on the lines between the stamps.
    """
    rate_hz, counts = _rate_hz(blocks), blocks["count"].astype(np.int64)
    firsts = np.cumsum(counts) - counts
    fraction_s = np.where(blocks["fraction"] >> 15, (blocks["fraction"] & 0x7FFF) / 2**15, 0)
    stamp_s = _stamp_s(blocks["stamp"]) + fraction_s
    # For readers that know no fractions, the logger has moved the row back to the whole second.
    stamped = firsts + blocks["stamp_row"] + (fraction_s * np.floor(rate_hz)).astype(np.int64)

    passed_s, due_s = np.diff(stamp_s), np.diff(stamped) / rate_hz[1:]
    follows = (np.diff(blocks["sequence"]) == 1) & (np.diff(rate_hz) == 0)
    follows &= (blocks["events"][1:] & _RESUMED) == 0
    on_time = np.abs(passed_s - due_s) <= RATE_TOLERANCE * due_s + _STAMP_SLACK_S
    on_time &= (passed_s >= 0) & (due_s >= 0)
    opens = np.r_[True, ~(follows & on_time)]
    jumps = follows & ~on_time
    stray = np.r_[False, jumps] & np.r_[jumps, False]

    # Runs are moved far apart, so that one search serves them all.
    runs = np.cumsum(opens)
    knots = opens | np.r_[True, (passed_s > 0) & (due_s > 0)]
    knot_rows, knot_s = (stamped + (runs << 32))[knots], stamp_s[knots]
    lowest = np.searchsorted(runs[knots], runs)
    highest = np.searchsorted(runs[knots], runs, side="right") - 1

    def time_s(rows: Integers) -> Seconds:
        rows = rows + (runs << 32)
        after = np.minimum(np.maximum(np.searchsorted(knot_rows, rows), lowest + 1), highest)
        before = np.maximum(after - 1, lowest)
        apart = np.maximum(knot_rows[after] - knot_rows[before], 1)
        step_s = np.where(after > before, (knot_s[after] - knot_s[before]) / apart, 1 / rate_hz)
        return np.asarray(knot_s[before] + (rows - knot_rows[before]) * step_s)

    start_s = time_s(firsts)
    step_s = (time_s(firsts + counts) - start_s) / counts
    return start_s, step_s, stray | (step_s * rate_hz < 0.1)


def _values(blocks: Rows, header: bytes) -> dict[Kind, Floats]:
    layout = int(blocks["layout"][0])
    if layout == _PACKED:
        return {Kind.ACCELERATION: _unpacked_g(np.ascontiguousarray(blocks["data"]).view("<i4"))}
    sensors, rows = layout // 16 // 3, _CAPACITY[layout]
    raw = blocks["data"].view("<i2")[:, : rows * sensors * 3].reshape(-1, rows, sensors, 3)

    def scaled(sensor: int, per_count: Floats) -> Floats:
        # Copying whole samples is several times as fast as copying their axes.
        counts = np.ascontiguousarray(raw[:, :, sensor].view("V6")).view("<i2")
        return np.asarray(counts * per_count.astype(np.float32).reshape(-1, 1, 1))

    values = {Kind.ACCELERATION: scaled(min(sensors - 1, 1), 0.5 ** (8 + (blocks["scales"] >> 13)))}
    if sensors > 1:
        # A block that names no range has the header's, or else 2,000 deg/s.
        stated, in_header = blocks["scales"] >> 10 & 7, header[35] & 15
        halvings = np.where(stated, stated, in_header if 0 < in_header < 8 else 2)
        values[Kind.ANGULAR_RATE] = scaled(0, 8000 / 2.0**halvings / 2**15)
    if sensors > 2:
        values[Kind.MAGNETIC_FIELD] = scaled(2, np.array(1 / _COUNTS_PER_MICROTESLA))
    return values


def _unpacked_g(words: Integers) -> Floats:
    """From the bits eezzzzzz zzzzyyyy yyyyyyxx xxxxxxxx: each axis times 2^e, in 1/256 g."""
    g_per_count = (1 << (words >> 30 & 3)).astype(np.float32) / 256
    values = np.empty((*words.shape, 3), np.float32)
    for axis in range(3):
        counts = words << (22 - 10 * axis)
        counts >>= 22
        np.multiply(counts, g_per_count, out=values[..., axis], dtype=np.float32)
    return values
