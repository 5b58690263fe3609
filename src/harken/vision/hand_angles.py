"""The four kinds of angle between hands and body of Batool and Javeed (2022)."""

import numpy as np

from harken.data.arrays import Floats
from harken.data.skeleton import HANDS, KNEES, NECK, TORSO

ANGLES = (
    *(
        f"{side}_hand_to_{part}"
        for part in ("upper", "centre", "lower")
        for side in ("left", "right")
    ),
    "hand_to_hand",
)
_CENTRE = [2, 3]


def hand_angles(points: Floats) -> Floats:
    """From points of shape (frames, 19, 2) to the `ANGLES`, in radians, shape (frames, 7).

    A hand's angle is that of the line to it from the neck, the torso or between the knees: 0
    straight down, and growing outwards. The line between the hands is 0 when they are level.
    """
    origins = np.stack([points[:, NECK], points[:, TORSO], points[:, KNEES].mean(axis=1)], axis=1)
    lines = points[:, None, HANDS] - origins[:, :, None]
    to_body = np.arctan2(lines[..., 0] * [1, -1], lines[..., 1]).reshape(len(points), -1)
    across, down = (points[:, HANDS[0]] - points[:, HANDS[1]]).T
    return np.column_stack([to_body, np.arctan2(-down, across)])


def sampled_angles(points: Floats, every: int = 15, centre_every: int = 25) -> Floats:
    """The angles at every 15th frame, shape (steps, 7). Those to the centre change every 25th."""
    angles, rows = hand_angles(points), np.arange(every // 2, len(points), every)
    sampled = angles[rows]
    held = np.minimum(rows // centre_every * centre_every + centre_every // 2, len(points) - 1)
    sampled[:, _CENTRE] = angles[held][:, _CENTRE]
    return np.asarray(sampled)
