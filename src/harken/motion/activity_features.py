"""What one device's motion looks like around each half-second block.

Model files hold weights for these features, so a change here needs a new format version.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from harken.data.arrays import Floats, Mask
from harken.data.units import GRAVITY_MPS2
from harken.motion.blocks import (
    BLOCK_CELLS,
    change_per_cell,
    lagged_products,
    over_window,
    shifted,
    to_blocks,
    window_mean,
)
from harken.motion.vectors import chord, direction, dot, length

#: How far the features of a block reach.
BLOCKS_BEFORE = 18
BLOCKS_AFTER = 6

#: Gait is described over this many blocks on either side: 2.5 s, or two strides.
_GAIT_REACH = 2
_VERTICAL = 0
_LAGS_FOR_TEXTURE = (1, 2, 5)
_LAGS_FOR_RHYTHM = (7, 10, 12, 14, 19, 24, 29)


def compress(values: Floats, scale: float) -> Floats:
    """Linear below `scale` and logarithmic above, so that small changes count too."""
    # This is arcsinh, for which NumPy has no fast loop on most processors.
    size = np.abs(values / scale)
    return np.asarray(np.copysign(np.log(size + np.sqrt(size * size + 1)), values))


def _log_size(power: Floats) -> Floats:
    return np.asarray(np.log(power + 1e-5))


class DeviceMotion:
    """One device's cells, split along gravity.

    Takes acceleration in m/s² and, if there is one, angular rate in rad/s, both of shape
    (cells, 3). With `use_axes` false, no feature changes when the device is turned.
    """

    def __init__(self, acc: Floats, gyr: Floats | None, *, use_axes: bool) -> None:
        self._use_axes = use_axes
        acc_g = to_blocks(acc) / GRAVITY_MPS2
        self._mean_g = acc_g.mean(axis=1)
        self._size_g = length(acc_g).mean(axis=0)
        self.tilt = direction(self._mean_g)

        gravity_g = self._gravity_g()
        up, body_g = direction(gravity_g), acc_g - gravity_g
        vertical_g = dot(body_g, up)
        horizontal_g = body_g - vertical_g * up
        jerk = change_per_cell(acc_g)
        scalars = [vertical_g, length(horizontal_g), length(jerk), dot(jerk, up)]
        # Their lengths, and products between them, do not depend on the axes.
        vectors = [horizontal_g]
        axes = [*body_g]
        self._spin: Floats | None = None
        if gyr is not None:
            spin = to_blocks(gyr)
            yaw = dot(spin, up)
            vectors.append(spin - yaw * up)
            scalars += [yaw, length(vectors[-1])]
            axes += [*spin]
            self._spin = spin.mean(axis=1)
        if use_axes:
            scalars += axes
        self._channels = np.stack([*scalars, *(axis for vector in vectors for axis in vector)])
        self._scalars = self._channels[: len(scalars)]
        self._vector_starts = range(len(scalars), len(self._channels), 3)
        self._power = lagged_products(self._channels, [(c, c, 0) for c in range(len(scalars))])

    def _gravity_g(self) -> Floats:
        """One-second means at the blocks' edges, joined by straight lines."""
        start = (shifted(self._mean_g, -1) + self._mean_g)[:, None] / 2
        end = (shifted(self._mean_g, 1) + self._mean_g)[:, None] / 2
        share = (np.arange(BLOCK_CELLS, dtype=np.float32)[:, None] + 0.5) / BLOCK_CELLS
        gravity_g: Floats = start + (end - start) * share
        return gravity_g

    @cached_property
    def steady_tilt(self) -> Floats:
        return direction(window_mean(self._mean_g, 1))

    @property
    def movement_g(self) -> Floats:
        """The spread of acceleration over 1.5 s."""
        return np.sqrt(window_mean(self._power[0] + self._power[1], 1))

    @property
    def walking(self) -> Mask:
        """Where the body bounces for 3.5 s on end without tilting."""
        bounce = self._power[_VERTICAL]
        bouncing = (over_window(bounce, 3, np.minimum) > 0.03**2) & (
            window_mean(bounce, 3) > 0.06**2
        )
        return bouncing & (
            chord(shifted(self.steady_tilt, -2), shifted(self.steady_tilt, 2)) < 0.25
        )

    def features(self) -> Iterator[Floats]:
        """Groups of features, each of shape (features, blocks)."""
        yield from self._energy()
        yield from self._gait()
        yield from self._turning()
        yield from self._rising()
        if self._use_axes:
            yield from self._orientation()

    def _energy(self) -> Iterator[Floats]:
        brief, wide = _log_size(self._power), _log_size(window_mean(self._power, 1))
        yield from (shifted(brief, blocks) for blocks in (-1, 0, 1))
        yield from (shifted(wide, blocks) for blocks in (-3, 3))
        yield from (shifted(wide[:2], blocks) for blocks in (-6, -9))
        yield shifted(brief[:2], 5)

    def _gait(self) -> Iterator[Floats]:
        """The shape, texture and rhythm of each channel."""
        mean = window_mean(self._scalars.mean(axis=1), _GAIT_REACH)
        variance = np.maximum(window_mean(self._power, _GAIT_REACH) - mean * mean, 0) + 1e-4
        spread = np.sqrt(variance)
        cubes = (self._scalars * self._scalars * self._scalars).mean(axis=1)
        third = window_mean(cubes, _GAIT_REACH) - mean * (3 * variance + mean * mean)
        yield np.log(variance)
        yield compress(third / (variance * spread), 1)
        yield (over_window(self._scalars.max(axis=1), _GAIT_REACH, np.maximum) - mean) / spread
        yield (over_window(self._scalars.min(axis=1), _GAIT_REACH, np.minimum) - mean) / spread
        for count, lags in ((len(mean), _LAGS_FOR_TEXTURE), (2, _LAGS_FOR_RHYTHM)):
            products = self._products([(c, c, lag) for lag in lags for c in range(count)])
            covariance = products.reshape(len(lags), count, -1) - mean[:count] * mean[:count]
            yield from np.clip(covariance / variance[:count], -1.5, 1.5)
        yield from self._sway(spread[_VERTICAL])

    def _sway(self, vertical_spread: Floats) -> Iterator[Floats]:
        """How horizontal motion keeps time with the bounce. This tells stairs from level ground."""
        couplings = []
        for start in self._vector_starts:
            xyz = range(start, start + 3)
            moments = self._products([(a, b, 0) for a in xyz for b in xyz])
            power = moments[0] + moments[4] + moments[8] + 1e-4
            yield (moments * moments).sum(axis=0, keepdims=True) / (power * power)
            repeats = self._products([(a, a, lag) for a in xyz for lag in (2, 6, 12)])
            yield np.clip(repeats.reshape(3, 3, -1).sum(axis=0) / power, -1.5, 1.5)
            terms = [(a, _VERTICAL, lag) for a in xyz for lag in (4, 2, 0)]
            leading = self._products(terms).reshape(3, 3, -1)
            terms = [(_VERTICAL, a, lag) for a in xyz for lag in (2, 4)]
            trailing = self._products(terms).reshape(3, 2, -1)
            coupling = np.concatenate([leading, trailing], axis=1) / (
                np.sqrt(power) * vertical_spread
            )
            couplings.append(coupling / np.maximum(length(coupling) / 1.5, 1))
            yield length(couplings[-1])
            if self._use_axes:
                yield from couplings[-1][:, 1:4]
        yield from (dot(couplings[0][:, :lag], couplings[0][:, lag, None]) for lag in range(1, 5))

    def _products(self, terms: list[tuple[int, int, int]]) -> Floats:
        return window_mean(lagged_products(self._channels, terms), _GAIT_REACH)

    @cached_property
    def _tilt_at(self) -> dict[int, Floats]:
        offsets = (-18, -12, -8, -6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6)
        return {blocks: shifted(self.tilt, blocks) for blocks in offsets}

    def _turning(self) -> Iterator[Floats]:
        """How far the device has tilted, and is about to."""
        at = self._tilt_at
        yield compress(np.stack([chord(self.tilt, at[blocks]) for blocks in at if blocks]), 0.03)
        yield compress(np.stack([chord(at[-blocks], at[blocks]) for blocks in (1, 2, 4, 6)]), 0.1)
        spans = ((-4, 4), (-8, 2), (-2, 6), (-8, 6), (-12, 6), (-18, 0), (3, 6))
        yield np.stack([chord(at[start], at[end]) for start, end in spans])

    def _rising(self) -> Iterator[Floats]:
        """Vertical acceleration, and the height gained between two moments of rest."""
        at = {blocks: shifted(self._size_g, blocks) for blocks in range(-10, 7)}
        baseline_g = np.mean(list(at.values()), axis=0)
        yield compress(np.stack([at[blocks] - baseline_g for blocks in range(-6, 7)]), 0.02)
        for first, last in ((-3, 3), (-6, 1), (-1, 6), (-5, 5), (-10, 2)):
            middle = (first + last) / 2
            height = np.sum([(middle - k) * at[k] for k in range(first, last + 1)], axis=0)
            yield compress(height[None], 0.04)

    def _orientation(self) -> Iterator[Floats]:
        at = self._tilt_at
        yield from (self.steady_tilt, *(at[blocks] for blocks in (-12, -8, -4, 0, 4, 6)))
        for blocks in (-12, -8, -4, -2, -1, 1, 2, 4, 6):
            yield compress(at[blocks] - self.tilt, 0.05)
        yield from (compress(at[blocks] - at[-blocks], 0.1) for blocks in (3, 6))
        if self._spin is not None:
            spin = compress(self._spin, 0.1)
            yield from (shifted(spin, blocks) for blocks in range(-2, 3))
