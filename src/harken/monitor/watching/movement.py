"""Whether someone moves, and whether they are up again after a fall."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from harken.data.arrays import Floats
from harken.data.samples import NO_SAMPLES, Samples
from harken.data.skeleton import HIPS, Body, lean_rad
from harken.data.units import GRAVITY_MPS2

#: A second in which acceleration spreads by more is one with movement.
_STIRRING_MPS2 = 0.05 * GRAVITY_MPS2
#: Movement is kept up if it fills half of this time.
_KEPT_UP_S = 10
#: The fall itself is no movement after it.
_SETTLING_S = 3.0
_UPRIGHT_RAD = math.radians(40)
#: In body heights. The points of someone who keeps still wander by less.
_STEP = 0.3


class WornMovement:
    """Someone who struggles on the floor moves too, so at the waist their posture also counts."""

    def __init__(self, *, shows_posture: bool) -> None:
        self._shows_posture = shows_posture
        #: When it last showed any movement, and anything at all.
        self.stirred_s = self.known_until_s = -math.inf
        self._rest = NO_SAMPLES
        self._stirring = deque[tuple[float, Floats]]()
        #: The last moments of movement that was kept up, with the way that gravity pointed.
        self._kept_up = deque[tuple[float, Floats]](maxlen=60)
        self._postures: dict[float, Floats | None] = {}

    def push(self, samples: Samples) -> None:
        samples = Samples.join([self._rest, samples])
        seconds = np.floor(samples.time_s)
        starts = np.flatnonzero(np.diff(seconds, prepend=-np.inf))
        self._rest, self.known_until_s = samples[starts[-1] :], float(seconds[-1])
        counts = np.diff(starts)[:, None]
        means = np.add.reduceat(samples.values, starts)[:-1] / counts
        squares = np.add.reduceat(np.square(samples.values), starts)[:-1] / counts
        for row in np.flatnonzero((squares - means**2).sum(axis=1) > _STIRRING_MPS2**2):
            self.stirred_s = time_s = float(seconds[starts[row]]) + 1
            self._stirring.append((time_s, means[row]))
            while self._stirring[0][0] <= time_s - _KEPT_UP_S:
                self._stirring.popleft()
            if len(self._stirring) >= _KEPT_UP_S / 2:
                self._kept_up.append((time_s, np.sum([mean for _, mean in self._stirring], axis=0)))

    def is_up_after(self, fall_s: float) -> bool:
        if fall_s not in self._postures:
            before = [way for time_s, way in self._kept_up if time_s < fall_s - _SETTLING_S]
            self._postures[fall_s] = before[-1] if before and self._shows_posture else None
        upright = self._postures[fall_s]
        return any(
            time_s >= fall_s + _SETTLING_S + _KEPT_UP_S
            and (upright is None or _angle_rad(way, upright) < _UPRIGHT_RAD)
            for time_s, way in self._kept_up
        )


def _angle_rad(one: Floats, other: Floats) -> float:
    return math.atan2(float(np.linalg.norm(np.cross(one, other))), float(one @ other))


class SeenMovement:
    """A visitor who walks about is not the one who fell, so everyone in view must be upright."""

    def __init__(self) -> None:
        self.stirred_s = self.known_until_s = self._up_s = -math.inf
        self._anchors: dict[int, Floats] = {}
        self._upright_since_s = math.inf

    def push(self, time_s: float, bodies: Sequence[Body]) -> None:
        self.known_until_s, anchors = time_s, {}
        upright = bodies and all(b.found and lean_rad(b.points) < _UPRIGHT_RAD for b in bodies)
        self._upright_since_s = min(self._upright_since_s, time_s) if upright else math.inf
        for body in bodies:
            hips = body.points[HIPS, :].mean(axis=0)
            anchors[body.person] = anchor = self._anchors.get(body.person, hips)
            if body.found and np.linalg.norm(hips - anchor) > _STEP * body.height:
                anchors[body.person], self.stirred_s = hips, time_s
                if time_s - self._upright_since_s > 1:
                    self._up_s = time_s
        self._anchors = anchors

    def is_up_after(self, fall_s: float) -> bool:
        return self._up_s > fall_s + _SETTLING_S
