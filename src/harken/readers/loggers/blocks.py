"""Turning a logger's blocks of evenly spaced samples into streams."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from harken.data.arrays import Floats, Integers, Seconds
from harken.data.errors import HarkenError
from harken.data.recording import Signal
from harken.data.samples import Samples
from harken.data.units import Kind
from harken.readers.options import ReadOptions
from harken.readers.ordering import Collector
from harken.readers.sensor_table import RawStream
from harken.readers.times import logger_clock

#: How far a sensor's true rate may be from the one that was set. Beyond it, time has jumped.
RATE_TOLERANCE = 0.2
CUT_OFF = "The file is cut off, and is read as far as it goes. Copy it again for the rest."
_UNITS = {Kind.ACCELERATION: "g", Kind.ANGULAR_RATE: "deg/s", Kind.MAGNETIC_FIELD: "uT"}


@dataclass(frozen=True)
class Blocks:
    #: The logger's own clock at each block's first sample, in seconds from 1970.
    start_s: Seconds
    step_s: Seconds
    #: How many of each block's rows are samples.
    counts: Integers
    #: Each sensor's readings, shape (blocks, rows, 3).
    values: dict[Kind, Floats]


def left_out(count: int, what: str) -> list[str]:
    return [f"Left out {what}: {count:,}."] if count else []


class BlockCollector:
    """Takes the blocks of sensors that are sampled together. Times only ever increase."""

    def __init__(
        self,
        place: str,
        options: ReadOptions,
        utc_offset: timedelta | None = None,
        device: str = "",
    ) -> None:
        self._place, self._options, self._device = place, options, device
        self._utc_offset = utc_offset
        self._collectors: dict[Kind, Collector] = {}
        self._backward = 0
        self.count = 0
        #: The earliest and the latest sample, on the logger's own clock.
        self.first_s, self.last_s = np.inf, -np.inf

    def add(self, blocks: Blocks) -> None:
        if not len(blocks.counts):
            return
        if not self.count:
            self.first_s = float(blocks.start_s[0])
            self._shift_s, self._clock = logger_clock(
                self.first_s, self._utc_offset, self._options.zone
            )
        counts = self._counts_in_order(blocks)
        rows = np.arange(next(iter(blocks.values.values())).shape[1], dtype=np.float64)
        used = slice(None) if (counts == len(rows)).all() else (rows < counts[:, None]).ravel()
        before, self.count = self.count, self.count + int(counts.sum())
        if rate_hz := self._options.rate_hz:
            time_s = self.first_s + self._shift_s + np.arange(before, self.count) / rate_hz
        else:
            time_s = np.multiply.outer(blocks.step_s, rows)
            time_s += (blocks.start_s + self._shift_s)[:, None]
            time_s = time_s.ravel()[used]
        for kind, values in blocks.values.items():
            collector = self._collectors.setdefault(kind, Collector(self._place))
            collector.add(Samples(time_s, values.reshape(-1, 3)[used]))

    def _counts_in_order(self, blocks: Blocks) -> Integers:
        """0 for blocks from a time that has passed: sorting would weave two signals into one."""
        ends_s = blocks.start_s + blocks.step_s * (blocks.counts - 1)
        latest_s = np.maximum.accumulate(np.r_[self.last_s, ends_s])
        self.last_s = float(latest_s[-1])
        backward = blocks.start_s < latest_s[:-1] + blocks.step_s / 100
        self._backward += int(blocks.counts[backward].sum())
        return np.where(backward, 0, blocks.counts)

    def finish(self, doubts: Iterable[str]) -> list[RawStream]:
        found = (*doubts, *left_out(self._backward, "samples whose time repeats or goes back"))
        if not self.count:
            raise HarkenError(
                " ".join([f"{self._place}: it holds no samples that can be read.", *found])
                + " Check that the logger recorded, and download it again."
            )
        return [
            RawStream(
                Signal(kind, collector.finish(), device=self._device, doubts=found),
                self._options.unit_of(kind) or _UNITS[kind],
                self._clock,
                self._place,
            )
            for kind, collector in self._collectors.items()
        ]
