"""A recording: named streams on one clock."""

import heapq
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from harken.data.arrays import Floats, Seconds
from harken.data.clock import Clock
from harken.data.samples import CHUNK_SAMPLES, Samples, SampleStore, in_chunks
from harken.data.units import Kind

#: Samples further apart than this have a gap between them; closer ones are interpolated.
MAX_SAMPLE_SPACING_S = 1.0

_SHORT_NAMES = {
    Kind.ACCELERATION: "acc",
    Kind.LINEAR_ACCELERATION: "linear_acc",
    Kind.ANGULAR_RATE: "gyr",
    Kind.MAGNETIC_FIELD: "mag",
    Kind.OTHER: "other",
}


def stream_name(device: str, kind: Kind) -> str:
    return f"{device}_{_SHORT_NAMES[kind]}" if device else _SHORT_NAMES[kind]


@dataclass(frozen=True)
class Timing:
    start_s: float
    last_s: float
    rate_hz: float
    #: Start and end of each gap, shape (n, 2).
    gaps_s: Seconds

    @staticmethod
    def of(store: SampleStore) -> "Timing":
        """Measure samples that are in time order. The rate is the mean outside gaps."""
        start_s = last_s = float(store[:1].time_s[0])
        gaps = []
        for chunk in in_chunks(store):
            time_s = np.concatenate([[last_s], chunk.time_s])
            before = np.flatnonzero(np.diff(time_s) > MAX_SAMPLE_SPACING_S)
            gaps.append(np.column_stack([time_s[before], time_s[before + 1]]))
            last_s = float(time_s[-1])
        gaps_s = np.concatenate(gaps)
        steps, span_s = len(store) - 1, last_s - start_s
        if len(gaps_s) < steps / 2:
            steps, span_s = steps - len(gaps_s), span_s - float(np.diff(gaps_s).sum())
        return Timing(start_s, last_s, steps / span_s if span_s > 0 else 0.0, gaps_s)


@dataclass(frozen=True, eq=False)
class Signal:
    """Three axes of one sensor, sampled evenly or not, in time order."""

    kind: Kind
    store: SampleStore = field(repr=False)
    #: The factor from the stored values to SI units.
    to_si: float = 1.0
    #: Tells the devices of one recording apart. Empty when there is only one.
    device: str = ""
    #: What the reader had to assume or leave out.
    doubts: tuple[str, ...] = ()

    @staticmethod
    def evenly_sampled(
        kind: Kind, values: Floats, rate_hz: float, to_si: float = 1.0, device: str = ""
    ) -> "Signal":
        time_s = np.arange(len(values), dtype=np.float64) / rate_hz
        return Signal(
            kind, Samples(time_s, np.ascontiguousarray(values, np.float32)), to_si, device
        )

    @property
    def name(self) -> str:
        return stream_name(self.device, self.kind)

    @cached_property
    def timing(self) -> Timing:
        return Timing.of(self.store)

    @property
    def end_s(self) -> float:
        """The end of the last sample's period."""
        return self.timing.last_s + 1 / max(self.timing.rate_hz, 1 / MAX_SAMPLE_SPACING_S)

    def __len__(self) -> int:
        return len(self.store)

    def __getitem__(self, rows: slice) -> Samples:
        """Samples in SI units, as float32."""
        stored = self.store[rows]
        values = np.multiply(stored.values, self.to_si, dtype=np.float32, order="C")
        return Samples(np.ascontiguousarray(stored.time_s, np.float64), values)

    def between(self, start_s: float, end_s: float) -> Samples:
        def row_at(time_s: float) -> int:
            return bisect_left(
                range(len(self)), time_s, key=lambda i: self.store[i : i + 1].time_s[0]
            )

        return self[row_at(start_s) : row_at(end_s)]


@dataclass(frozen=True, eq=False)
class Recording:
    name: str
    streams: tuple[Signal, ...]
    clock: Clock = field(default_factory=Clock)

    @property
    def start_s(self) -> float:
        return min(stream.timing.start_s for stream in self.streams)

    @property
    def end_s(self) -> float:
        return max(stream.end_s for stream in self.streams)

    @property
    def doubts(self) -> list[str]:
        return list(dict.fromkeys(doubt for stream in self.streams for doubt in stream.doubts))

    def within(self, spans_s: Seconds) -> "Recording":
        """With gaps in place of all other time."""
        kept = [(s, Samples.join([s.between(*span) for span in spans_s])) for s in self.streams]
        streams = tuple(replace(s, store=samples, to_si=1.0) for s, samples in kept)
        return replace(self, streams=streams)

    def describe(self) -> dict[str, Any]:
        """What was read, as `harken inspect --json` prints it."""
        return {"recording": self.name, "streams": [self._describe(s) for s in self.streams]}

    def _describe(self, stream: Signal) -> dict[str, Any]:
        timing, written = stream.timing, self.clock.written
        return {
            "name": stream.name,
            "kind": stream.kind.value,
            "device": stream.device or None,
            "unit": stream.kind.unit,
            "samples": len(stream),
            "rate_hz": round(timing.rate_hz, 3),
            "start": written(timing.start_s),
            "duration_s": round(stream.end_s - timing.start_s, 3),
            "first": [float(f"{value:.7g}") for value in stream[:1].values[0]],
            "gaps": [{"start": written(a), "end": written(b)} for a, b in timing.gaps_s],
            "doubts": list(stream.doubts),
        }


def interleave(
    streams: dict[str, Signal], size: int = CHUNK_SAMPLES
) -> Iterator[tuple[str, Samples]]:
    """Chunks of several streams in the order of their first times, as if they arrived live."""

    def named(name: str) -> Iterator[tuple[str, Samples]]:
        return ((name, chunk) for chunk in in_chunks(streams[name], size))

    return heapq.merge(*map(named, streams), key=lambda item: item[1].time_s[0])
