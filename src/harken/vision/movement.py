"""The motion gate: what has changed in a small grey copy of the picture, and which way it went."""

from dataclasses import dataclass

import cv2
import numpy as np

from harken.data.arrays import Floats, Mask
from harken.vision.blazepose import Picture

_SMALL_PIXELS = 160 * 120
#: In levels out of 255, once a dim picture has been lifted.
_LEAST_CHANGE, _NOISE_MARGIN = 14.0, 6.0
_BRIGHT_LEVEL, _MOST_GAIN = 200, 5.0
_BLANK_SPREAD = 4
_FEWEST_PIXELS = 6
#: If this much changes at once, it is the light or the camera, not a person.
_SCENE_SHARE = 0.6
_SPECK = np.ones((2, 2), np.uint8)


def small_grey(picture: Picture) -> Picture | None:
    """None for a blank picture, as from a covered lens or a lost signal."""
    height, width = picture.shape[:2]
    scale = np.sqrt(_SMALL_PIXELS / (height * width))
    size = (max(round(width * scale), 32), max(round(height * scale), 32))
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    while grey.shape[0] >= 4 * size[1]:
        grey = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    small = cv2.blur(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), (2, 2))
    # A clock in the corner of a black picture does not make it a view of the room.
    low, high = np.quantile(small[::2, ::2], [0.02, 0.98])
    return None if high - low < _BLANK_SPREAD else np.asarray(small)


@dataclass(frozen=True)
class Movement:
    """The moving pixels. Places and shifts are in the pixels of the full picture."""

    #: Shape (n, 2): where each was, and how far it went.
    places: Floats
    shifts: Floats

    def inside(self, low: Floats, high: Floats) -> Mask:
        return np.asarray(((self.places >= low) & (self.places <= high)).all(axis=1))

    def __getitem__(self, rows: Mask) -> "Movement":
        return Movement(self.places[rows], self.shifts[rows])

    def __bool__(self) -> bool:
        return len(self.places) >= _FEWEST_PIXELS

    @property
    def shift(self) -> Floats:
        """Of the faster half. The rest is largely background that has come into view."""
        if not self:
            return np.zeros(2)
        sizes = np.hypot(*self.shifts.T)
        return np.asarray(np.median(self.shifts[sizes >= np.quantile(sizes, 0.4)], axis=0))


STILL = Movement(np.empty((0, 2)), np.empty((0, 2)))


class MotionGate:
    """Compares each picture with the last one that moved, so that slow movement adds up."""

    def __init__(self) -> None:
        self._before: Picture | None = None
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(1)
        # Small patches that keep their brightness follow a falling body even at 5 frames a second.
        self._flow.setPatchSize(5)
        self._flow.setPatchStride(3)
        self._flow.setUseMeanNormalization(False)

    def push(self, small: Picture, full_height: int) -> Movement:
        if self._before is None:
            self._before = small
            return STILL
        gain = min(_BRIGHT_LEVEL / max(float(np.quantile(small[::4, ::4], 0.98)), 1), _MOST_GAIN)
        change = cv2.absdiff(small, self._before)
        noise = float(np.quantile(change[::3, ::3], 0.4))
        least = max(_LEAST_CHANGE / max(gain, 1), _NOISE_MARGIN * noise)
        changed = cv2.morphologyEx((change > least).view(np.uint8), cv2.MORPH_OPEN, _SPECK)
        count = cv2.countNonZero(changed)
        if count < _FEWEST_PIXELS and noise < _LEAST_CHANGE / _NOISE_MARGIN:
            return STILL
        before, self._before = self._before, small
        if not _FEWEST_PIXELS <= count <= _SCENE_SHARE * changed.size:
            return STILL
        flow = self._flow.calc(before, small, None)  # type: ignore[call-overload]
        rows, columns = np.nonzero(changed)
        # What the whole picture shares is the camera shaking.
        shifts = flow[rows, columns] - np.median(flow[::8, ::8], axis=(0, 1))
        scale = full_height / len(small)
        return Movement((np.column_stack([columns, rows]) + 0.5) * scale, shifts * scale)
