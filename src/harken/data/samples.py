"""Timed samples, in memory or, when there are many, in a temporary file."""

import tempfile
import threading
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from harken.data.arrays import Floats, Integers, Mask, Seconds

CHUNK_SAMPLES = 2**17


@dataclass(frozen=True)
class Samples:
    """Times in seconds, shape (n,), and x, y, z at each, shape (n, 3)."""

    time_s: Seconds
    values: Floats

    def __len__(self) -> int:
        return len(self.time_s)

    def __getitem__(self, rows: slice | Mask | Integers) -> "Samples":
        return Samples(self.time_s[rows], self.values[rows])

    @property
    def are_whole(self) -> bool:
        return np.shape(self.values) == (len(self), 3) and bool(np.isfinite(self.values).all())

    @staticmethod
    def join(parts: Sequence["Samples"]) -> "Samples":
        filled = [part for part in parts if len(part)] or [NO_SAMPLES]
        if len(filled) == 1:
            return filled[0]
        return Samples(
            np.concatenate([part.time_s for part in filled]),
            np.concatenate([part.values for part in filled]),
        )


NO_SAMPLES = Samples(np.empty(0), np.empty((0, 3), np.float32))


class SampleStore(Protocol):
    """Anything that gives its samples by slices."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: slice, /) -> Samples: ...


def in_chunks(store: SampleStore, size: int = CHUNK_SAMPLES) -> Iterator[Samples]:
    for first in range(0, len(store), size):
        yield store[first : first + size]


@dataclass(frozen=True, eq=False)
class RetimedSamples:
    """Samples whose times, from each of `from_s` on, are later by its shift."""

    store: SampleStore
    from_s: Seconds
    shifts_s: Seconds

    def __len__(self) -> int:
        return len(self.store)

    def __getitem__(self, rows: slice) -> Samples:
        samples = self.store[rows]
        part = np.searchsorted(self.from_s[1:], samples.time_s, side="right")
        return Samples(samples.time_s + self.shifts_s[part], samples.values)


class SpooledSamples:
    """Samples in a temporary file, so that a long recording is parsed once and takes no memory."""

    _ROW = np.dtype([("time_s", np.float64), ("values", np.float32, 3)])

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(prefix="harken-")  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._position_lock = threading.Lock()
        self._count = 0

    def append(self, samples: Samples) -> None:
        rows = np.empty(len(samples), self._ROW)
        rows["time_s"], rows["values"] = samples.time_s, samples.values
        with self._position_lock:
            self._file.seek(self._count * self._ROW.itemsize)
            self._file.write(rows.data)
            self._count += len(rows)

    def __len__(self) -> int:
        return self._count

    def __reduce__(self) -> tuple[type[Samples], tuple[Seconds, Floats]]:
        """Another process cannot read this one's file, so it gets the samples."""
        samples = self[:]
        return Samples, (samples.time_s, samples.values)

    def __getitem__(self, rows: slice) -> Samples:
        first, stop, _ = rows.indices(self._count)
        with self._position_lock:
            self._file.seek(first * self._ROW.itemsize)
            data = self._file.read(max(stop - first, 0) * self._ROW.itemsize)
        read = np.frombuffer(data, self._ROW)
        return Samples(read["time_s"].copy(), read["values"].copy())
