"""Finding the moments at which a body goes down."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from harken.data.arrays import Floats
from harken.data.skeleton import HEAD, HIPS, NECK, TORSO, Body, Scene, lean_rad
from harken.data.timing import MAX_SAMPLE_SPACING_S
from harken.vision.trajectories import AFTER_S, BEFORE_S, OFFSETS_S, Trajectory

#: A descent loses this many body heights in the half second around it, and no moment near it more.
_LEAST_DROP, _HALF_SPAN_S, _APART_S = 0.1, 0.25, 0.8
#: Columns of a row. The first six are those of a `Trajectory`.
_HEAD, _SUNK, _HEIGHT = 0, 3, 6


class Descent(NamedTuple):
    #: When it was fastest.
    time_s: float
    trajectory: Trajectory
    #: Where the trunk landed, as shares of the picture's width and height.
    landing: tuple[float, float]


@dataclass
class _Path:
    times_s: deque[float] = field(default_factory=deque)
    rows: deque[list[float]] = field(default_factory=deque)
    #: How many of the rows have been judged.
    judged: int = 0
    last_descent_s: float = -math.inf


class Descents:
    """Takes the bodies of each frame. A descent is final `AFTER_S` later, however frames arrive.

    Someone who is not seen again, because the footage or their track ends, is taken to stay where
    they were last.
    """

    def __init__(self) -> None:
        self._paths: dict[int, _Path] = {}

    def push(self, time_s: float, scene: Scene) -> list[Descent]:
        found = self.advance(time_s)
        for body in scene.bodies:
            path = self._paths.setdefault(body.person, _Path())
            path.times_s.append(time_s)
            path.rows.append(_row(body, scene.aspect))
        return found

    def advance(self, now_s: float) -> list[Descent]:
        """Take note that no frame earlier than `now_s` will follow."""
        found: list[Descent] = []
        for person, path in list(self._paths.items()):
            found += _judge(path, now_s - AFTER_S)
            if path.judged == len(path.rows):
                del self._paths[person]
        return sorted(found, key=lambda descent: descent.time_s)


def _row(body: Body, aspect: float) -> list[float]:
    y = body.points[:, 1]
    return [
        float(y[HEAD] + y[NECK]) / 2,
        float(y[HIPS].mean()),
        float(y.max()),
        body.sunk,
        float(lean_rad(body.points)),
        float(not body.found),
        body.height,
        *np.clip(body.points[TORSO] / (aspect, 1), 0, 1).tolist(),
    ]


def _judge(path: _Path, until_s: float) -> Iterator[Descent]:
    while path.judged < len(path.rows) and (time_s := path.times_s[path.judged]) < until_s:
        times_s, rows = np.array(path.times_s), np.array(path.rows)
        known = times_s <= time_s + AFTER_S
        known &= times_s >= time_s - BEFORE_S - MAX_SAMPLE_SPACING_S
        found = _descent_at(time_s, times_s[known], rows[known])
        if found and time_s - path.last_descent_s > _APART_S:
            path.last_descent_s = time_s
            yield found
        path.judged += 1
        while path.times_s[0] < time_s - BEFORE_S - MAX_SAMPLE_SPACING_S:
            path.times_s.popleft()
            path.rows.popleft()
            path.judged -= 1


def _descent_at(time_s: float, times_s: Floats, rows: Floats) -> Descent | None:
    height = float(np.median(rows[times_s <= time_s, _HEIGHT][-15:]))
    level = (rows[:, _HEAD] + rows[:, _SUNK]) / 2 / height
    near_s = times_s[np.abs(times_s - time_s) <= _APART_S]
    later, earlier = (np.interp(near_s + s, times_s, level) for s in (_HALF_SPAN_S, -_HALF_SPAN_S))
    if near_s[np.argmax(later - earlier)] != time_s or (later - earlier).max() < _LEAST_DROP:
        return None
    window = np.column_stack([np.interp(time_s + OFFSETS_S, times_s, each) for each in rows.T])
    x, y = np.median(window[np.abs(OFFSETS_S - 0.8) < 0.55, -2:], axis=0).tolist()
    trajectory = Trajectory(*(window[:, :4] / height).T, *window[:, 4:6].T)
    # Points that go down while the picture does not have only jumped.
    moved = trajectory.features().picture_drop > _LEAST_DROP
    walked = trajectory.only_walked(edge=1 / height)
    # A body that was never found in all this time is only being carried by something else.
    is_descent = moved and not walked and not trajectory.lost.all()
    return Descent(time_s, trajectory, (x, y)) if is_descent else None
