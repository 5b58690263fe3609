"""Rests: stretches in which an accelerometer shows no sign of life, not even breathing.

A sensor's own noise averages out over a second, and the movement of a breath does not. So a
stretch is lifeless if the means of its seconds differ no more than that noise explains.
"""

import math
from typing import NamedTuple

import numpy as np

from harken.data.arrays import Floats, Seconds, compiled
from harken.data.samples import Samples
from harken.data.timing import MAX_SAMPLE_SPACING_S
from harken.data.units import GRAVITY_MPS2

#: Things on a table lie on their back or their face. A sleeper's limb may be lifeless for minutes.
FLAT_AFTER_S, TILTED_AFTER_S = 120, 1800
_FLAT_COSINE = math.cos(math.radians(6))
_WINDOW_S = 30
#: The spread within a second, and the drift of its mean, from which it is no longer quiet.
_QUIET_MPS2 = 0.03 * GRAVITY_MPS2
#: A rest that is certain outlasts a knock on the table.
_DISTURBED_MPS2 = 0.06 * GRAVITY_MPS2
#: A sensor's filter makes its noise less than white, and its last digit flickers.
_NOISE_ALLOWANCE, _FLICKER_MPS2 = 2.5, 0.0005 * GRAVITY_MPS2
#: A fall shakes a whole second, where putting a device down is a click.
_HARD_PEAK_MPS2, _HARD_SPREAD_MPS2 = 2 * GRAVITY_MPS2, 0.5 * GRAVITY_MPS2
_BRISK_MPS2, _WALK_S = 0.1 * GRAVITY_MPS2, 20

_STATE = np.dtype(
    [
        # The second under way.
        ("first_s", "f8"),
        ("last_s", "f8"),
        ("count", "f8"),
        ("total", "f8", 3),
        ("squares", "f8"),
        ("peak", "f8"),
        # The quiet stretch under way, and its last window.
        ("since_s", "f8"),
        ("seconds", "i8"),
        ("resting", "f8", 3),
        ("previous", "f8", 3),
        ("slow", "f8"),
        ("noise", "f8"),
        ("certain_s", "f8"),
        ("jolt_s", "f8"),
        ("brisk_seconds", "i8"),
        ("walked_s", "f8"),
    ]
)


class Rest(NamedTuple):
    start_s: float
    #: When it had lasted long enough to be one.
    certain_s: float
    #: Infinite while it lasts.
    end_s: float
    #: The last hard jolt before it.
    jolt_s: float
    #: The end of the last brisk movement before it that lasted as a walk does.
    walked_s: float


@compiled
def _follow(states: np.ndarray, time_s: Seconds, values: Floats) -> Seconds:
    """Go on through more samples, and give the rests that they end as rows like `Rest`."""
    state, ended, count = states[0], np.empty((len(time_s) // FLAT_AFTER_S + 2, 5)), 0
    for row, now_s in enumerate(time_s):
        gap = now_s - state.last_s > MAX_SAMPLE_SPACING_S
        if state.count and (gap or now_s - state.first_s >= 1 - 1e-4):
            length = drift = step = 0.0
            for axis in range(3):
                mean = state.total[axis] / state.count
                length += mean**2
                drift += (mean - state.resting[axis]) ** 2
                step += (mean - state.previous[axis]) ** 2
                state.previous[axis], state.total[axis] = mean, 0.0
            spread = max(state.squares / state.count - length, 0.0)
            certain = state.certain_s < np.inf
            limit = (_DISTURBED_MPS2 if certain else _QUIET_MPS2) ** 2
            goes_on = not gap and spread < limit and (drift < limit or not state.seconds)
            if goes_on and not certain:
                if not state.seconds:
                    state.since_s, state.resting[:] = state.first_s, state.previous
                    step = 0.0
                state.seconds += 1
                state.slow += step / 2
                state.noise += spread / state.count
                if not state.seconds % _WINDOW_S:
                    allowed = _NOISE_ALLOWANCE * state.noise + _WINDOW_S * _FLICKER_MPS2**2
                    # Without any noise the sensor is frozen, which says nothing of where it is.
                    goes_on = state.slow < allowed and state.noise > 1e-12
                    flat = state.previous[2] ** 2 > _FLAT_COSINE**2 * length
                    if goes_on and state.seconds >= (FLAT_AFTER_S if flat else TILTED_AFTER_S):
                        state.certain_s = now_s
                    state.slow = state.noise = 0.0
            if not goes_on:
                if certain:
                    end_s = state.last_s + 1e-6 if gap else state.first_s
                    before_s = state.jolt_s, state.walked_s
                    ended[count] = state.since_s, state.certain_s, end_s, *before_s
                    count += 1
                state.seconds, state.certain_s = 0, np.inf
                state.slow = state.noise = 0.0
            if state.peak > _HARD_PEAK_MPS2**2 and spread > _HARD_SPREAD_MPS2**2:
                state.jolt_s = state.first_s
            state.brisk_seconds = state.brisk_seconds + 1 if spread > _BRISK_MPS2**2 else 0
            if state.brisk_seconds >= _WALK_S:
                state.walked_s = state.first_s
            state.count = state.squares = state.peak = 0.0
        if not state.count:
            state.first_s = now_s
        size = 0.0
        for axis in range(3):
            state.total[axis] += values[row, axis]
            size += np.float64(values[row, axis]) ** 2
        state.last_s, state.count = now_s, state.count + 1
        state.squares, state.peak = state.squares + size, max(state.peak, size)
    return ended[:count]


class RestFinder:
    """Follows one accelerometer. How its samples are cut into chunks makes no difference."""

    def __init__(self) -> None:
        self._states = np.zeros(1, _STATE)
        self._state = self._states[0]
        self._state["certain_s"] = math.inf
        self._state["jolt_s"] = self._state["walked_s"] = -math.inf

    def push(self, samples: Samples) -> list[Rest]:
        """The rests that have ended, and then the one under way."""
        values = np.ascontiguousarray(samples.values, np.float32)
        time_s = np.ascontiguousarray(samples.time_s, np.float64)
        ended = _follow(self._states, time_s, values).tolist()
        return [*(Rest(*row) for row in ended), *self._under_way()]

    def _under_way(self) -> list[Rest]:
        if (state := self._state)["certain_s"] == math.inf:
            return []
        before_s = state["jolt_s"], state["walked_s"]
        return [Rest(state["since_s"], state["certain_s"], math.inf, *before_s)]

    def advance(self, now_s: float) -> list[Rest]:
        """A gap ends a rest, as the first sample after it would."""
        if not self._state["count"] or now_s - self._state["last_s"] <= MAX_SAMPLE_SPACING_S:
            return self._under_way()
        rests = self.push(Samples(np.array([now_s]), np.zeros((1, 3), np.float32)))
        self._state["count"] = 0
        return rests

    @property
    def second_from_s(self) -> float:
        """The start of the second that is not yet judged; infinite in a gap."""
        return float(self._state["first_s"]) if self._state["count"] else math.inf

    @property
    def quiet_from_s(self) -> float:
        """The start of what may yet turn out to be a rest."""
        return float(self._state["since_s"]) if self._state["seconds"] else self.second_from_s
