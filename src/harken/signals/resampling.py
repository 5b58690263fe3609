"""Samples at any rate, even or not, onto an even grid of cells."""

import math
from dataclasses import dataclass

import numpy as np

from harken.data.arrays import Floats, Seconds, compiled
from harken.data.samples import NO_SAMPLES, Samples
from harken.data.timing import MAX_SAMPLE_SPACING_S

#: After x, y and z, a cell holds the time between the samples that it was made from.
SPACING = 3


@dataclass(frozen=True)
class Piece:
    """Consecutive rows of a run, which is the time between two gaps."""

    #: The first row's cell. Cell k covers k / rate to (k + 1) / rate after the grid's origin.
    first: int
    values: Floats
    ends_run: bool

    @property
    def stop(self) -> int:
        return self.first + len(self.values)


@compiled
def cell_means(time_s: Seconds, values: Floats, rate_hz: float, first: int, stop: int) -> Floats:
    """The mean over each cell of the line through the samples, shape (cells, 4).

    Averaging is the low-pass filter, and it weighs uneven samples by the time they stand for.
    """
    cells = np.empty((max(stop - first, 0), 4), np.float32)
    left = 0
    for cell in range(first, stop):
        start, end = max(cell / rate_hz, time_s[0]), min((cell + 1) / rate_hz, time_s[-1])
        while left < len(time_s) - 2 and time_s[left + 1] <= start:
            left += 1
        x = y = z = spacing = 0.0
        i = left
        while i < len(time_s) - 1 and time_s[i] < end:
            low, high = max(start, time_s[i]), min(end, time_s[i + 1])
            if high > low:
                step = time_s[i + 1] - time_s[i]
                later = (high - low) * (0.5 * (low + high) - time_s[i]) / step
                earlier = high - low - later
                x += earlier * values[i, 0] + later * values[i + 1, 0]
                y += earlier * values[i, 1] + later * values[i + 1, 1]
                z += earlier * values[i, 2] + later * values[i + 1, 2]
                spacing += (high - low) * step
            i += 1
        row, weight = cell - first, 1 / (end - start)
        cells[row, 0], cells[row, 1], cells[row, 2] = x * weight, y * weight, z * weight
        cells[row, SPACING] = spacing * weight
    return cells


def resample(samples: Samples, rate_hz: float) -> Floats:
    """The cells of samples that have no gap, counted from the first sample."""
    time_s = samples.time_s - samples.time_s[0]
    values = np.ascontiguousarray(samples.values, np.float32)
    return cell_means(time_s, values, float(rate_hz), 0, _first_cell_from(time_s[-1], rate_hz))


def _first_cell_from(time_s: float, rate_hz: float) -> int:
    """The first cell whose middle is not before this time."""
    return math.ceil(time_s * rate_hz - 0.5)


class Resampler:
    """Resamples one stream as it arrives. A run has the cells whose middles it covers.

    Times count from the grid's origin. The look-ahead is one sample.
    """

    def __init__(self, rate_hz: float) -> None:
        self._rate_hz = float(rate_hz)
        self._held = NO_SAMPLES
        self._next = 0

    def push(self, samples: Samples) -> list[Piece]:
        if not len(samples):
            return []
        pieces = []
        after_gaps = np.flatnonzero(np.diff(samples.time_s) > MAX_SAMPLE_SPACING_S) + 1
        for first, stop in zip([0, *after_gaps], [*after_gaps, len(samples)], strict=True):
            run = samples[first:stop]
            pieces += self.advance(run.time_s[0])
            if not len(self._held):
                self._next = _first_cell_from(run.time_s[0], self._rate_hz)
            self._held = Samples.join([self._held, run])
            pieces.append(self._emit(math.floor(run.time_s[-1] * self._rate_hz), ends_run=False))
        return pieces

    def advance(self, now_s: float) -> list[Piece]:
        """Take note that no sample earlier than `now_s` will follow."""
        if not len(self._held) or now_s - self._held.time_s[-1] <= MAX_SAMPLE_SPACING_S:
            return []
        last = self._emit(_first_cell_from(self._held.time_s[-1], self._rate_hz), ends_run=True)
        self._held = NO_SAMPLES
        return [last]

    def _emit(self, stop: int, *, ends_run: bool) -> Piece:
        held, first = self._held, self._next
        self._next = max(stop, first)
        needed = np.searchsorted(held.time_s, self._next / self._rate_hz, side="right") - 1
        self._held = held[max(int(needed), 0) :]
        return Piece(
            first, cell_means(held.time_s, held.values, self._rate_hz, first, stop), ends_run
        )
