"""What a body does over a window, from its points alone."""

from collections.abc import Sequence

import numpy as np

from harken.data.arrays import Floats
from harken.data.skeleton import ANKLES, HEAD, HIPS, TORSO, Body, Scene, lean_rad

#: In body heights. Of people who move less than this, the first to be seen is followed.
_STILL_SPREAD = 0.03


def main_person(scenes: Sequence[Scene]) -> list[Body] | None:
    """The one who is most in view and moves the most, in every frame.

    Frames without them take the nearest with. None if nobody is there for a quarter of the window.
    """
    paths: dict[int, dict[int, Body]] = {}
    for row, scene in enumerate(scenes):
        for body in scene.bodies:
            paths.setdefault(body.person, {})[row] = body

    def interest(path: dict[int, Body]) -> float:
        bodies = list(path.values())
        spread = np.std([body.points for body in bodies], axis=0).mean() / bodies[0].height
        return len(path) * max(float(spread), _STILL_SPREAD)

    path = max(paths.values(), key=interest, default={})
    if len(path) < len(scenes) / 4:
        return None
    rows = np.array(list(path))
    return [path[rows[np.abs(rows - row).argmin()]] for row in range(len(scenes))]


def in_body_heights(bodies: Sequence[Body]) -> Floats:
    """Points of shape (frames, 19, 2), from the trunk's mean place. Where they stand is no clue."""
    points = np.array([body.points for body in bodies])
    return np.asarray(
        (points - points[:, TORSO].mean(axis=0)) / np.median([b.height for b in bodies])
    )


def pose_features(bodies: Sequence[Body]) -> Floats:
    """Posture in each third of the window, and how much and how fast each point moves."""
    points = in_body_heights(bodies)
    posture = points - points[:, TORSO, None]
    extent = np.ptp(points, axis=1)
    hips, feet = (points[:, pair].mean(axis=1) for pair in (HIPS, ANKLES))
    # The same in a mirror, so that little data goes further.
    outline = np.column_stack(
        [
            np.minimum(lean_rad(points), np.pi / 2),
            extent,
            extent[:, 1] / (extent.sum(axis=1) + 1e-6),
            np.abs(feet - points[:, HEAD]),
            feet[:, 1] - hips[:, 1],
        ]
    )
    series = np.column_stack([outline, points[:, TORSO], posture.reshape(len(points), -1)])
    thirds = [part.mean(axis=0) for part in np.array_split(series, 3)]
    speed = np.abs(np.diff(series, axis=0)).mean(axis=0)
    return np.concatenate([*thirds, series.std(axis=0), speed], dtype=np.float32)
