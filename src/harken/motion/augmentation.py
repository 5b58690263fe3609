"""The same movement as another person or another device would have recorded it."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import uniform_filter1d
from scipy.spatial.transform import Rotation

from harken.data.arrays import Floats, Integers
from harken.data.samples import Samples
from harken.data.units import GRAVITY_MPS2
from harken.motion.blocks import BLOCK_CELLS, RATE_HZ
from harken.motion.devices import DeviceLayout
from harken.signals.resampling import resample


def sampled_at(samples: Samples, rate_hz: float, phase: float = 0.0) -> Samples:
    """What a slower device without a filter would have read."""
    time_s = np.arange(samples.time_s[0] + phase / rate_hz, samples.time_s[-1], 1 / rate_hz)
    axes = [np.interp(time_s, samples.time_s, axis) for axis in samples.values.T]
    return Samples(time_s, np.column_stack(axes).astype(np.float32))


def turned(samples: Samples, rng: np.random.Generator, range_g: float = np.inf) -> Samples:
    """Acceleration from a device that is turned at random and saturates at `range_g`."""
    rotation = Rotation.from_quat(rng.normal(size=4)).as_matrix().astype(np.float32)
    limit_mps2 = range_g * GRAVITY_MPS2
    return Samples(samples.time_s, np.clip(samples.values @ rotation, -limit_mps2, limit_mps2))


def handled(cells: Floats, middle: int, rng: np.random.Generator) -> Floats:
    """Cells in which a hand turns the device over around cell `middle`, as in taking it off."""
    time_s = (np.arange(len(cells)) - middle) / RATE_HZ - rng.uniform(-0.5, 0.5)
    share = np.clip(time_s / rng.uniform(0.4, 1.5) + 0.5, 0, 1)
    axis = rng.normal(size=3)
    angle_rad = share * share * (3 - 2 * share) * rng.uniform(0.8, 3)
    rotation = Rotation.from_rotvec(angle_rad[:, None] * axis / np.linalg.norm(axis))
    return np.column_stack([rotation.apply(cells[:, :3]), cells[:, 3]]).astype(np.float32)


@dataclass(frozen=True)
class Variation:
    """How far a varied copy may depart from a recording."""

    #: Standard deviation of the device's turn about each axis.
    turn_rad: float = 0.3
    #: Largest changes of speed and of strength, as natural logarithms.
    speed: float = 0.15
    strength: float = 0.2
    #: Standard deviation of the accelerometer's offset on each axis.
    offset_g: float = 0.01
    #: The share of copies that are sampled at 10 to 20 Hz.
    slow_share: float = 0.2


class VariedCopies:
    """Copies of cells of shape (cells, streams, 4), each faster or slower, stronger and turned."""

    def __init__(self, cells: Floats, layouts: list[DeviceLayout], variation: Variation) -> None:
        self._count, self._layouts, self._variation = len(cells), layouts, variation
        self._curve = CubicSpline(np.arange(len(cells)), cells[..., :3])

    def draw(self, rng: np.random.Generator) -> tuple[Floats, Integers]:
        """A copy, and for each of its cells the cell that it came from."""
        vary = self._variation
        speed = np.exp(rng.uniform(-vary.speed, vary.speed))
        strength = np.exp(rng.uniform(-vary.strength, vary.strength))
        first = rng.uniform(0, min(BLOCK_CELLS, self._count / 8))
        sources = np.arange(first, self._count - 1, speed)
        cells = self._curve(sources).astype(np.float32)
        for layout in self._layouts:
            rotation = Rotation.from_rotvec(rng.normal(0, vary.turn_rad, 3)).as_matrix()
            acc = cells[:, layout.acc] @ rotation.astype(np.float32)
            gravity = uniform_filter1d(acc, RATE_HZ + 1, axis=0, mode="nearest")
            offset = rng.normal(0, vary.offset_g * GRAVITY_MPS2, 3)
            cells[:, layout.acc] = gravity + (acc - gravity) * strength + offset
            if layout.gyr is not None:
                cells[:, layout.gyr] = cells[:, layout.gyr] @ (rotation * speed).astype(np.float32)
        if rng.random() < vary.slow_share:
            rate_hz, time_s = rng.uniform(10, 20), np.arange(len(cells)) / RATE_HZ
            streams = [sampled_at(Samples(time_s, xyz), rate_hz) for xyz in cells.swapaxes(0, 1)]
            cells = np.stack([resample(stream, RATE_HZ) for stream in streams], axis=1)
        return cells, np.rint(sources[: len(cells)]).astype(np.intp)
