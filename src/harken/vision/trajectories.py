"""A body's path around a descent, and what in it tells a fall."""

from typing import NamedTuple

import numpy as np

from harken.data.arrays import Floats

BEFORE_S, AFTER_S = 2.0, 2.5
_RATE_HZ = 10
OFFSETS_S = np.arange(-BEFORE_S * _RATE_HZ, AFTER_S * _RATE_HZ + 1) / _RATE_HZ
_NOW = round(BEFORE_S * _RATE_HZ)
_BEFORE, _AT_REST = slice(_NOW - 15, _NOW - 3), slice(_NOW + _RATE_HZ, None)
#: In body heights a second.
_GOING_DOWN = 0.3
_FULL_HEIGHT, _UPRIGHT_RAD = 0.7, 0.5


class FallFeatures(NamedTuple):
    """Each grows with the chance of a fall, up to a limit past which more would say nothing."""

    #: In body heights: the most lost in 0.4 s, and by the picture's motion alone in a second.
    speed: float
    picture_drop: float
    #: The share of the head's height above the floor that is lost in a second.
    height_lost: float
    #: The shares of the whole descent that take 0.4 s and 1.5 s. Lying down comes in stages.
    suddenness: float
    in_one_go: float
    #: Afterwards, from 0 to 1.
    head_low: float
    hips_low: float
    flat_or_lost: float
    #: The least of those three: bending is flat but not low, and crouching low but not flat.
    down: float


class Trajectory(NamedTuple):
    """A value at each of `OFFSETS_S`. Places count downwards in the picture, in body heights."""

    head: Floats
    hips: Floats
    #: The lowest of all points.
    bottom: Floats
    sunk: Floats
    lean_rad: Floats
    lost: Floats

    @property
    def depth(self) -> float:
        """How far it goes down in all."""
        return float(self._level[_NOW:].max() - self._level[:_NOW].min())

    @property
    def _level(self) -> Floats:
        return (self.head + self.sunk) / 2

    @property
    def _lost_going_down(self) -> Floats:
        """Someone who is lost after they have come to rest is still as they were last seen."""
        speed = np.gradient(self._level) * _RATE_HZ
        moving = np.clip(speed / _GOING_DOWN, 0, 1) * self.lost
        return np.asarray(self.lost * np.maximum.accumulate(moving))

    def only_walked(self, edge: float) -> bool:
        """Walking towards a high camera goes down the picture too, but at full height.

        `edge` is the picture's lower edge, over which such a walk may leave.
        """
        standing = (self.bottom - self.head > _FULL_HEIGHT) & (self.lean_rad < _UPRIGHT_RAD)
        # Points are unreliable once the hips are out of the picture.
        in_view = self.hips < edge
        stayed = in_view[-1] and self.lost[_AT_REST].mean() < 0.3
        left = self.bottom[0] < edge and not in_view[-1]
        return bool((stayed or left) and (in_view & ~standing).sum() <= 1)

    def features(self) -> FallFeatures:
        floor, whole = np.median(self.bottom[_BEFORE]), max(self.depth, 0.45)
        hips_drop = max(float(np.median(self.hips[_AT_REST]) - np.median(self.hips[_BEFORE])), 0)
        # Further from the camera, the floor is higher in the picture. So is a bed, but the hips
        # do not go down on the way from sitting on it to lying.
        landing = np.clip(np.median(self.bottom[_AT_REST]), floor - hips_drop, floor)
        head_low, hips_low = (
            1 - float(np.clip((landing - np.quantile(part[_AT_REST], 0.3)) / standing, 0.1, 1))
            for part, standing in ((self.head, 0.6), (self.hips, 0.45))
        )
        # Being lost says little of someone who only went down as far as a chair.
        lost = self._lost_going_down * min(head_low / 0.4, 1)
        flatness = np.maximum(np.minimum(self.lean_rad / (np.pi / 2), 1), lost)
        # Someone on the floor is often taken to be upright, but seldom all the time.
        flat = (flatness[_AT_REST].mean() + np.quantile(flatness[_NOW + 3 :], 0.85)) / 2
        above = np.maximum(floor - self.head[_NOW - _RATE_HZ : _NOW + 1], 0.45)
        # Points can jump, as when someone is found again, so the picture has to agree.
        speed = min(_drops(self._level, 0.4).max(), 1.4 * _drops(self.sunk, 0.4).max())
        return FallFeatures(
            speed=min(speed, 0.45),
            picture_drop=min(_drops(self.sunk, 1).max(), 0.6),
            height_lost=min((_drops(self.head, 1) / above).max(), 1),
            suddenness=min(speed / whole, 0.45),
            in_one_go=_drops(self._level, 1.5).max() / whole,
            head_low=head_low,
            hips_low=hips_low,
            flat_or_lost=flat,
            down=min(head_low, hips_low, flat),
        )

    def staying_down(self) -> "Trajectory":
        """The same, had the person stayed at their lowest."""
        rows = np.minimum(np.arange(len(self.head)), _NOW + self._level[_NOW:].argmax())
        return Trajectory(*(part[rows] for part in self))

    def lost_half_way(self) -> "Trajectory":
        """The same, had their points not been found again after the fastest moment."""
        rows = np.minimum(np.arange(len(self.head)), _NOW)
        carried = self.sunk - self.sunk[rows]
        head, hips, bottom = (part[rows] + carried for part in self[:3])
        lost = np.maximum(self.lost, OFFSETS_S > 0)
        return Trajectory(head, hips, bottom, self.sunk, self.lean_rad[rows], lost)


def _drops(level: Floats, span_s: float) -> Floats:
    """Over each span of this length that holds the fastest moment."""
    cells = round(span_s * _RATE_HZ)
    return np.asarray(level[_NOW : _NOW + cells + 1] - level[_NOW - cells : _NOW + 1])
