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
from harken.data.events import EventLog
from harken.data.footage import Footage
from harken.data.samples import CHUNK_SAMPLES, Samples, SampleStore, in_chunks
from harken.data.timing import Timing
from harken.data.units import Kind, stream_name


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
    #: What its file calls the device, if it is the only one and so has no name.
    file_device: str = ""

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
        return Timing.of(chunk.time_s for chunk in in_chunks(self.store))

    @property
    def end_s(self) -> float:
        return self.timing.end_s

    def scaled(self, factor: float) -> "Signal":
        scaled = replace(self, to_si=self.to_si * factor)
        # Measuring the times again would take a pass over a long recording.
        scaled.__dict__["timing"] = self.timing
        return scaled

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


Stream = Signal | EventLog | Footage


@dataclass(frozen=True, eq=False)
class Recording:
    name: str
    streams: tuple[Stream, ...]
    clock: Clock = field(default_factory=Clock)

    @property
    def signals(self) -> list[Signal]:
        return [stream for stream in self.streams if isinstance(stream, Signal)]

    @property
    def log(self) -> EventLog | None:
        return next((stream for stream in self.streams if isinstance(stream, EventLog)), None)

    @property
    def only_events(self) -> bool:
        return all(isinstance(stream, EventLog) for stream in self.streams)

    @property
    def start_s(self) -> float:
        return min(stream.timing.start_s for stream in self.streams)

    @property
    def end_s(self) -> float:
        return max(stream.end_s for stream in self.streams)

    @property
    def span_s(self) -> Seconds:
        return np.array([[self.start_s, self.end_s]])

    @property
    def doubts(self) -> list[str]:
        return list(dict.fromkeys(doubt for stream in self.streams for doubt in stream.doubts))

    def within(self, spans_s: Seconds) -> "Recording":
        """Its signals, with gaps in place of all other time."""
        kept = [(s, Samples.join([s.between(*span) for span in spans_s])) for s in self.signals]
        streams = tuple(replace(s, store=samples, to_si=1.0) for s, samples in kept)
        return replace(self, streams=streams)

    def describe(self) -> dict[str, Any]:
        """What was read, as `harken inspect --json` prints it."""
        return {"recording": self.name, "streams": [self._describe(s) for s in self.streams]}

    def _describe(self, stream: Stream) -> dict[str, Any]:
        timing, written = stream.timing, self.clock.written
        content: dict[str, Any]
        if isinstance(stream, Footage):
            content = {"first": None, "width": stream.size[0], "height": stream.size[1]}
        elif isinstance(stream, EventLog):
            values = stream.events.value
            content = {
                "first": values[np.isfinite(values)][:1].tolist(),
                "sensors": list(stream.events.names),
            }
        else:
            content = {"first": [float(f"{value:.7g}") for value in stream[:1].values[0]]}
        return {
            "name": stream.name,
            "kind": stream.kind.value,
            "device": stream.device or None,
            "unit": stream.kind.unit,
            "samples": len(stream),
            "rate_hz": None if isinstance(stream, EventLog) else round(timing.rate_hz, 3),
            "start": written(timing.start_s),
            "duration_s": round(stream.end_s - timing.start_s, 3),
            **content,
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
