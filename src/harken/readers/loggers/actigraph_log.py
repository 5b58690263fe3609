"""Finding the records in an ActiGraph log.bin, as the maker's GT3X-File-Format describes it."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from harken.data.arrays import Integers, Mask
from harken.data.errors import HarkenError
from harken.readers.loggers.batches import Bytes, Rows

_SEPARATOR = 0x1E
_HEAD = np.dtype([("separator", "u1"), ("type", "u1"), ("time_s", "<u4"), ("size", "<u2")])
#: The head, the longest payload and the checksum.
_LONGEST_BYTES = _HEAD.itemsize + 0xFFFF + 1
#: Noise and repeats pack into almost nothing, and would take minutes to go through.
_MOST_DAMAGED_BYTES = 16 * 2**20
_MOST_RECORDS_A_SECOND = 1000


@dataclass(frozen=True)
class Records:
    data: Bytes
    #: Where each payload starts in `data`.
    starts: Integers
    #: The type, the time on the logger's clock and the payload's size of each record.
    heads: Rows

    def __getitem__(self, chosen: Mask | slice) -> "Records":
        return Records(self.data, self.starts[chosen], self.heads[chosen])

    def __len__(self) -> int:
        return len(self.starts)

    def of_type(self, *types: int) -> "Records":
        return self[np.isin(self.heads["type"], types)]

    def payloads(self, size_bytes: int) -> Bytes:
        """The start of each payload, shape (records, size_bytes)."""
        return _rows_at(self.data, self.starts, size_bytes)

    def first_payload(self) -> bytes:
        return self.data[self.starts[0] :][: self.heads["size"][0]].tobytes()


def _rows_at(data: Bytes, starts: Integers, size_bytes: int) -> Bytes:
    if not len(starts):
        return np.empty((0, size_bytes), np.uint8)
    return np.asarray(sliding_window_view(data, size_bytes)[starts])


def packed_float(code: int) -> float:
    """A signed byte of exponent, then three of fraction."""
    exponent, fraction = (code >> 24 ^ 0x80) - 0x80, (code & 0xFFFFFF ^ 0x800000) - 0x800000
    return math.ldexp(fraction, exponent - 23)


class RecordFinder:
    """Gives the records whose checksums hold, and finds the next one after damage."""

    def __init__(self, place: str) -> None:
        self._place = place
        #: Bytes outside all records, apart from the zeros that may pad them.
        self.damaged_bytes = 0
        self._lost = False

    def records(self, batches: Iterable[bytes]) -> Iterator[Records]:
        rest = b""
        for batch in batches:
            rest += batch
            # A record can be judged once it and the one after it are whole.
            if (limit := len(rest) - 2 * _LONGEST_BYTES) > 0:
                records, used = self._starting_before(limit, np.frombuffer(rest, np.uint8))
                rest = rest[used:]
                yield records
        yield self._starting_before(len(rest), np.frombuffer(rest, np.uint8))[0]

    def _starting_before(self, limit: int, data: Bytes) -> tuple[Records, int]:
        starts, ends, heads = _candidates(data)
        # One chance pattern in 256 has a right checksum, so after damage two in a row are needed.
        followed = np.isin(ends, starts) | (ends == len(data))
        count = int(np.searchsorted(starts, limit))
        chosen, position = [], 0
        for row, (start, end) in enumerate(
            zip(starts[:count].tolist(), ends.tolist(), strict=False)
        ):
            if start < position:
                continue
            if start > position:
                self._skip(data[position:start])
                position = start
            if not self._lost or followed[row]:
                chosen.append(row)
                position, self._lost = end, False
        self._skip(data[position:limit])
        records = Records(data, starts[chosen] + _HEAD.itemsize, heads[chosen])
        self._check_limits(records)
        return records, max(position, limit)

    def _check_limits(self, records: Records) -> None:
        if self.damaged_bytes > _MOST_DAMAGED_BYTES:
            cause = f"more than {_MOST_DAMAGED_BYTES >> 20} MiB of its log is damaged"
        elif len(records) > _MOST_RECORDS_A_SECOND * len(np.unique(records.heads["time_s"])):
            cause = f"its log has more than {_MOST_RECORDS_A_SECOND:,} records a second"
        else:
            return
        raise HarkenError(f"{self._place}: {cause}. Download it from the logger again.")

    def _skip(self, data: Bytes) -> None:
        damaged_bytes = int(np.count_nonzero(data))
        self.damaged_bytes += damaged_bytes
        self._lost |= damaged_bytes > 0


def _candidates(data: Bytes) -> tuple[Integers, Integers, Rows]:
    """The start, end and head of all that looks like a record and has a right checksum."""
    starts = np.flatnonzero(data[: -_HEAD.itemsize] == _SEPARATOR)
    heads = _rows_at(data, starts, _HEAD.itemsize).view(_HEAD)[:, 0]
    ends = starts + heads["size"] + (_HEAD.itemsize + 1)
    inside = ends <= len(data)
    starts, ends, heads = starts[inside], ends[inside], heads[inside]
    right = _xor_between(data, starts, ends) == 0xFF
    return starts[right], ends[right], heads[right]


def _xor_between(data: Bytes, starts: Integers, ends: Integers) -> Bytes:
    """From a running XOR of 8 bytes at a time, so that overlapping spans cost nothing more."""
    words = np.concatenate([data, np.zeros(8 - len(data) % 8, np.uint8)]).view("<u8")
    running = np.bitwise_xor.accumulate(words)

    def before(positions: Integers) -> Integers:
        word, bits = positions >> 3, (8 * (positions & 7)).astype(np.uint64)
        return np.asarray(running[word] ^ (words[word] >> bits << bits))

    folded = before(starts) ^ before(ends)
    for bits in (32, 16, 8):
        folded ^= folded >> bits
    return folded.astype(np.uint8)
