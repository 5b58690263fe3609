"""The nineteen body points that colour and depth cameras both give."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from harken.data.arrays import Floats

_PAIRED = ("shoulder", "elbow", "wrist", "hand", "hip", "knee", "ankle", "foot")
POINTS = ("head", "neck", "torso", *(f"{side}_{p}" for p in _PAIRED for side in ("left", "right")))
HEAD, NECK, TORSO = range(3)
#: Each is the left point and the right one.
SHOULDERS, ELBOWS, WRISTS, HANDS, HIPS, KNEES, ANKLES, FEET = (
    [first, first + 1] for first in range(3, len(POINTS), 2)
)
_LIMBS = (
    ([NECK, NECK], SHOULDERS, ELBOWS, WRISTS, HANDS),
    ([TORSO, TORSO], HIPS, KNEES, ANKLES, FEET),
)
BONES = (
    (HEAD, NECK),
    (NECK, TORSO),
    *((limb[i][side], limb[i + 1][side]) for limb in _LIMBS for i in range(4) for side in (0, 1)),
)
#: The order of the points of the same body in a mirror.
MIRRORED = [HEAD, NECK, TORSO, *(index + 1 - 2 * ((index - 3) % 2) for index in range(3, 19))]
#: Heights are estimates, for someone about this tall.
STANDARD_HEIGHT_M = 1.65
#: How long a body that was lost is kept: enough to judge a descent that ends out of sight.
CARRIED_S = 4.0


@dataclass(frozen=True)
class Body:
    """One person in one frame. Lengths are in picture heights, from the top left."""

    #: The same for as long as they stay in view.
    person: int
    #: Shape (19, 2): x and y of `POINTS`.
    points: Floats
    #: How tall they would look standing there.
    height: float
    #: If not, the points are the last ones found, carried along with the picture's motion.
    found: bool
    #: How far their picture has moved down since they were first seen, whatever the points say.
    sunk: float


@dataclass(frozen=True)
class Scene:
    """Who is in one frame."""

    bodies: tuple[Body, ...]
    #: The picture's width over its height.
    aspect: float
    #: A `vision.silhouettes.Silhouette`, only from a depth camera.
    silhouette: Any = None

    @property
    def has_anyone(self) -> bool:
        return bool(self.bodies)


def lean_rad(points: Floats) -> Floats:
    """The trunk's angle from upright, from 0 to pi, for points of shape (..., 19, 2)."""
    up = points[..., NECK, :] - points[..., HIPS, :].mean(axis=-2)
    return np.asarray(np.arctan2(np.abs(up[..., 0]), -up[..., 1]))
