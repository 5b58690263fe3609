"""Gait cycles, found by sliding a signal along itself until Pearson's correlation peaks."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from harken.data.arrays import Floats, Integers, compiled
from harken.data.units import GRAVITY_MPS2

#: From a brisk walk to a frail one. A stride is two steps.
STRIDE_RANGE_S = (0.8, 1.8)
#: A person who sits still and breathes is periodic too.
_LEAST_SPREAD_MPS2 = 0.03 * GRAVITY_MPS2
#: Three steps, or two strides, match almost as well as one stride, so the first good peak wins.
_AS_GOOD = 0.85
_SEARCH_WINDOW_S = 3.2


class Strides(NamedTuple):
    #: In samples, with fractions.
    length: Floats
    #: Zero where nothing repeats.
    correlation: Floats


class GaitCycle(NamedTuple):
    start_s: float
    end_s: float
    correlation: float


@compiled
def sliding_correlation(windows: Floats, lags: Integers) -> Floats:
    """Pearson's r between each window and itself `lag` samples later, shape (windows, lags).

    Windows have shape (windows, time, axes). The axes are pooled, so turning them changes nothing.
    """
    samples, least, span = windows.shape[1], lags.min(), lags.max() - lags.min() + 1
    found = np.zeros((len(windows), len(lags)))
    pooled, sum_ab, heads = np.empty((3, len(lags))), np.empty(span), np.zeros((2, samples + 1))
    values = np.empty(samples)
    for row in range(len(windows)):
        pooled[:] = 0
        for axis in range(windows.shape[2]):
            sum_ab[:] = 0
            for i in range(samples):
                a = values[i] = np.float64(windows[row, i, axis])
                heads[0, i + 1], heads[1, i + 1] = heads[0, i] + a, heads[1, i] + a * a
            for i in range(samples - least):
                a, ahead = values[i], values[i + least :]
                # With the lags innermost, the processor sums several of them at once.
                for k in range(min(span, len(ahead))):
                    sum_ab[k] += a * ahead[k]
            for column, lag in enumerate(lags):
                count = samples - lag
                sum_a, sum_b = heads[0, count], heads[0, samples] - heads[0, lag]
                pooled[0, column] += sum_ab[lag - least] - sum_a * sum_b / count
                pooled[1, column] += heads[1, count] - sum_a * sum_a / count
                pooled[2, column] += heads[1, samples] - heads[1, lag] - sum_b * sum_b / count
        for column in range(len(lags)):
            together, earlier, later = pooled[0, column], pooled[1, column], pooled[2, column]
            if earlier > 1e-9 and later > 1e-9:
                found[row, column] = together / np.sqrt(earlier * later)
    return found


def peaks_only(r: Floats) -> Floats:
    """Each row without its two ends, and with zero wherever it has no peak."""
    return np.where((r[:, 1:-1] > r[:, :-2]) & (r[:, 1:-1] >= r[:, 2:]), r[:, 1:-1], 0)


def vertex(before: Floats, at: Floats, after: Floats) -> Floats:
    """How far after the middle of three samples the parabola through them peaks."""
    return np.clip((after - before) / np.maximum(2 * (2 * at - before - after), 1e-9), -0.5, 0.5)


def strides_in(windows_mps2: Floats, rate_hz: float) -> Strides:
    """The stride in each window of acceleration, shape (windows, time, 3)."""
    shortest, longest = (round(seconds * rate_hz) for seconds in STRIDE_RANGE_S)
    if windows_mps2.shape[1] < 1.3 * longest:
        raise ValueError(f"Finding a stride takes windows of {1.3 * STRIDE_RANGE_S[1]:.2f} s.")
    lags = np.arange(shortest - 1, longest + 2)
    windows = np.ascontiguousarray(windows_mps2, np.float64)
    r = sliding_correlation(windows, lags)
    peaks = peaks_only(r)
    best = (peaks >= _AS_GOOD * peaks.max(axis=1, keepdims=True)).argmax(axis=1)
    rows = np.arange(len(r))
    between = vertex(*(r[rows, best + offset] for offset in range(3)))
    moving = windows.var(axis=1).sum(axis=1) > _LEAST_SPREAD_MPS2**2
    return Strides(lags[best + 1] + between, np.maximum(peaks[rows, best], 0) * moving)


def find_gait_cycles(
    acc_mps2: ArrayLike, rate_hz: float, *, threshold: float = 0.5
) -> list[GaitCycle]:
    """The strides in evenly sampled acceleration of shape (samples, 3).

    A cycle runs from an impact to the like impact a stride later. There is one wherever the
    correlation between the signal and itself, that stride apart, reaches `threshold`.
    """
    acc = np.asarray(acc_mps2, np.float64)
    size, width = np.linalg.norm(acc, axis=1), round(_SEARCH_WINDOW_S * rate_hz)
    cycles: list[GaitCycle] = []
    start, in_bout = 0, False

    def impact(first: float, stop: float) -> int:
        return round(first) + int(size[round(first) : round(stop)].argmax())

    while len(acc) >= width and start < len(acc):
        first = min(max(start - width // 4, 0), len(acc) - width)
        (stride,), (correlation,) = strides_in(acc[None, first : first + width], rate_hz)
        if correlation >= threshold and not in_bout:
            start = impact(start, start + stride)
        in_bout = correlation >= threshold and start + 1.1 * stride < len(acc)
        if in_bout:
            end = impact(start + 0.9 * stride, start + 1.1 * stride + 1)
            one, other = size[start:end].std(), size[max(2 * start - end, 0) : end].std()
            if one * 3 > other > _LEAST_SPREAD_MPS2 / 2:
                cycles.append(GaitCycle(start / rate_hz, end / rate_hz, float(correlation)))
        start = end if in_bout else start + width // 8
    return cycles


def cut_gait_cycles(windows: ArrayLike, rate_hz: float, *, threshold: float = 0.5) -> Floats:
    """Each window as two gait cycles that start at its first step's crest, in as many samples.

    Windows have shape (windows, time, channels), with acceleration in m/s² first. A cycle that
    would run past the window's end goes on a stride earlier. A window whose correlation is below
    `threshold` stays as it is. One more channel holds the stride in seconds, or else zero.
    """
    values = np.asarray(windows, np.float32)
    count, samples, _ = values.shape
    stride, correlation = (each[:, None] for each in strides_in(values[..., :3], rate_hz))
    walks, steps = correlation >= threshold, np.arange(samples)
    # The phase of the steps' own frequency is far steadier than the place of the highest peak.
    size = np.linalg.norm(values[..., :3], axis=2)
    bounce = (size - size.mean(axis=1, keepdims=True)) * np.hanning(samples)
    phase = np.angle((bounce * np.exp(4j * np.pi * steps / stride)).sum(axis=1, keepdims=True))
    start = phase / (2 * np.pi) % 1 * stride / 2
    places = start + steps * 2 * stride / samples
    places -= stride * np.ceil(np.maximum(places - (samples - 1), 0) / stride)
    places = np.where(walks, places, steps)
    left, rows = np.minimum(places.astype(np.intp), samples - 2), np.arange(count)[:, None]
    share = (places - left)[..., None]
    cycles = (1 - share) * values[rows, left] + share * values[rows, left + 1]
    stride_s = np.broadcast_to((walks * stride / rate_hz)[..., None], (count, samples, 1))
    return np.concatenate([cycles, stride_s], axis=2, dtype=np.float32)
