"""A vector of features for each window, for classifiers that do not read signals themselves.

Model files hold weights for these features, so a change here needs a new format version.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from harken.data.arrays import Floats

_LAGS = (2, 5, 10, 25)
#: In cycles a window. At 2.56 s that is 0.4, 0.8, 1.6 and so on to 25 Hz.
_BAND_EDGES = (1, 2, 4, 6, 8, 12, 16, 24, 36)
_FLOOR = 1e-6
_ROWS_AT_ONCE = 256


def window_features(windows: ArrayLike) -> Floats:
    """From shape (windows, time, channels), with x, y and z of each sensor, to (windows, features).

    For each axis, each sensor's length and the length of its change: level, spread, shape, trend,
    autocorrelation and spectrum. For each pair of axes: their correlation. Sizes are logarithmic.
    """
    values = np.asarray(windows)
    if values.ndim != 3 or values.shape[2] % 3 or values.shape[1] < 2 * _BAND_EDGES[-1]:
        raise ValueError(
            f"Expected windows of at least {2 * _BAND_EDGES[-1]} samples with three channels a "
            f"sensor, not shape {values.shape}."
        )
    parts = (
        values[first : first + _ROWS_AT_ONCE] for first in range(0, len(values), _ROWS_AT_ONCE)
    )
    return np.concatenate([np.hstack(list(_features(part))) for part in parts])


def _features(windows: Floats) -> Iterator[Floats]:
    axes = np.ascontiguousarray(windows.swapaxes(1, 2), np.float64)
    count, channels, samples = axes.shape
    sensors = axes.reshape(count, -1, 3, samples)
    lengths = [np.linalg.norm(each, axis=2) for each in (sensors, np.gradient(sensors, axis=3))]
    signals = np.concatenate([axes, *lengths], axis=1)
    mean = signals.mean(axis=2)
    centred = signals - mean[..., None]
    spread = np.sqrt(np.square(centred).mean(axis=2) + _FLOOR)
    scores = centred / spread[..., None]

    yield from (mean, np.log(spread))
    yield from _shape(scores)
    half = samples // 2
    yield np.arcsinh(20 * (signals[..., half:].mean(axis=2) - signals[..., :half].mean(axis=2)))
    yield from ((scores[..., lag:] * scores[..., :-lag]).mean(axis=2) for lag in _LAGS)
    yield from _spectrum(centred)
    first, second = np.triu_indices(channels, 1)
    yield (scores[:, :channels] @ scores[:, :channels].swapaxes(1, 2))[:, first, second] / samples


def _shape(scores: Floats) -> Iterator[Floats]:
    ordered, squares, last = np.sort(scores, axis=2), scores * scores, scores.shape[2] - 1
    yield from (np.arcsinh(ordered[..., round(share * last)]) for share in (0, 0.25, 0.5, 0.75, 1))
    yield np.arcsinh((squares * scores).mean(axis=2))
    yield np.log1p((squares * squares).mean(axis=2))


def _spectrum(centred: Floats) -> Iterator[Floats]:
    spectrum = np.fft.rfft(centred * np.hanning(centred.shape[2])) / centred.shape[2]
    power = spectrum.real**2 + spectrum.imag**2 + _FLOOR**2
    bands = np.add.reduceat(power, _BAND_EDGES, axis=2)
    yield np.log(bands + _FLOOR / 10).reshape(len(centred), -1)
    shares = power / power.sum(axis=2, keepdims=True)
    yield -(shares * np.log(shares)).sum(axis=2)
    yield np.log1p((shares * np.arange(shares.shape[2])).sum(axis=2))
