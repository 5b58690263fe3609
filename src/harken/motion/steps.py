"""Telling steps from the other bounces of a body, as acceleration arrives."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from harken.data.arrays import Floats, Mask, Seconds, compiled
from harken.motion import footfalls
from harken.motion.footfalls import RATE_HZ, Footfalls, find_footfalls
from harken.motion.gait_rhythm import STRIDE_RANGE_S
from harken.signals.context import Context
from harken.signals.resampling import SPACING, Piece

#: Two strides: the least in which anything repeats.
FEWEST_STEPS = 4
#: That of the slowest walk, with a margin. Anything longer holds a pause.
LONGEST_STRIDE_S = 1.1 * STRIDE_RANGE_S[1]

_MEASURES = ["contact_s", "rise_m", "step_regularity", "stride_regularity"]
#: `after_dropout` says that samples lack since the step before, so a step may have been missed.
STEP = np.dtype([*((name, np.float64) for name in _MEASURES), ("after_dropout", np.bool_)])
Steps = NDArray[Any]
NO_STEPS: Steps = np.empty(0, STEP)

#: A firm footfall has this bounce, and this share of the highest within so many steps.
_FIRM_MPS2, _FIRM_SHARE, _FIRM_STEPS = 0.15, 0.2, 2.5
#: Sure walking has this bounce and correlation, and strides and tilt that differ by no more.
_SURE_MPS2, _SURE_CORRELATION, _SURE_STRIDE_RATIO, _SURE_TILT_DEG = 0.3, 0.5, 1.4, 20
#: Walking about a room repeats no better than random sway, but its heels land sharply.
_ROUGH_CORRELATION, _ROUGH_SHARPNESS = 0.3, 2.0
#: It vouches for footfalls this near in time and in tilt that have this share of its bounce.
_NEAR_S, _NEAR_TILT_DEG, _NEAR_SHARE = 4.0, 35, 0.35
#: A soft step comes this many steps after the last, with this share of its bounce.
_SOFT_DUE, _SOFT_SHARE = (0.65, 1.3), 0.1
#: It still lands with a jolt, which sway and the ringing of a filter lack.
_SOFT_SHARPNESS = 1.0
_DROPOUT_S = 0.3
#: That of the footfalls, and 17 s for the rules here.
_REACH_S = footfalls.REACH_S + 17
_BATCH_S = 8
#: The longest from a step to its being told.
DELAY_S = _REACH_S + _BATCH_S


class StepFinder:
    """Takes pieces of a grid at `RATE_HZ` whose first stream is acceleration with gravity."""

    def __init__(self) -> None:
        reach = _REACH_S * RATE_HZ
        self._context = Context(before=reach, after=reach, step=_BATCH_S * RATE_HZ)
        #: No step before this will follow. Times count from the grid's origin.
        self.told_until_s = 0.0

    def push(self, piece: Piece) -> Steps:
        frame = self._context.push(piece)
        if not frame.has_ready_rows or len(frame.values) < RATE_HZ:
            return NO_STEPS
        self.told_until_s = (frame.first + frame.ready.stop - 1) / RATE_HZ
        cells = frame.values[:, 0]
        found = find_footfalls(cells, frame.first)
        found = found[_are_steps(found)]
        rows = found["cell"] - frame.first
        dropped = np.cumsum(cells[:, SPACING] > _DROPOUT_S)[rows]
        steps = np.empty(len(found), STEP)
        for name in _MEASURES:
            steps[name] = found[name]
        steps["after_dropout"] = np.diff(dropped, prepend=0) > 0
        ready: Mask = (rows >= frame.ready.start) & (rows < frame.ready.stop)
        return steps[ready]


def _are_steps(found: Footfalls) -> Mask:
    """Sure walking, the like footfalls around it, and one soft step after any of those."""
    contact_s, bounce, step_s = (
        found[name].copy() for name in ("contact_s", "bounce_mps2", "step_s")
    )
    highest = _highest_near(contact_s, bounce, _FIRM_STEPS * step_s)
    firm = np.flatnonzero(bounce >= np.maximum(_FIRM_MPS2, _FIRM_SHARE * highest))
    kept = np.zeros(len(found), np.bool_)
    if len(firm) < FEWEST_STEPS:
        return kept
    sure_bounces = _sure_bounces(found[firm])
    kept[firm] = _vouched_for(contact_s[firm], bounce[firm], found["up"][firm], sure_bounces)
    # A weak leg, a pivot and the step that closes a walk hardly bounce, but they come on time.
    after = np.diff(contact_s) / step_s[1:]
    due = (after > _SOFT_DUE[0]) & (after < _SOFT_DUE[1])
    due[:-1] &= ~kept[2:] | (after[1:] > _SOFT_DUE[0])
    due &= found["sharpness"][1:] >= _SOFT_SHARPNESS
    kept[1:] |= kept[:-1] & due & (bounce[1:] > _SOFT_SHARE * bounce[:-1])
    return kept


def _sure_bounces(firm: Footfalls) -> Floats:
    """For every two strides in a row, their median bounce if they are surely walking, else 0."""
    rows = sliding_window_view(firm, FEWEST_STEPS)
    contact_s, up = rows["contact_s"], rows["up"]
    strides_s = contact_s[:, 2:] - contact_s[:, :-2]
    # In a turn the level axes do not repeat, but the vertical does.
    vertical = np.minimum(rows["step_regularity"], rows["stride_regularity"])
    bounce = np.median(rows["bounce_mps2"], axis=1)
    correlation = np.maximum(rows["correlation"], vertical).mean(axis=1)
    paces = strides_s / (2 * rows["step_s"][:, 1:-1])
    on_beat = (np.abs(np.log(paces)) <= np.log(_SURE_STRIDE_RATIO)).all(axis=1)
    sharp = np.median(rows["sharpness"], axis=1) >= _ROUGH_SHARPNESS
    sure = (
        (bounce >= _SURE_MPS2)
        & (strides_s.max(axis=1) <= LONGEST_STRIDE_S)
        & (strides_s.max(axis=1) <= _SURE_STRIDE_RATIO * strides_s.min(axis=1))
        & ((up[:, 0] * up[:, -1]).sum(axis=1) >= np.cos(np.radians(_SURE_TILT_DEG)))
        & (correlation >= np.where(on_beat & sharp, _ROUGH_CORRELATION, _SURE_CORRELATION))
    )
    return np.where(sure, bounce, 0)


@compiled
def _highest_near(time_s: Seconds, values: Floats, reach_s: Seconds) -> Floats:
    firsts = np.searchsorted(time_s, time_s - reach_s)
    stops = np.searchsorted(time_s, time_s + reach_s)
    highest = np.empty(len(values))
    for i in range(len(values)):
        highest[i] = values[firsts[i] : stops[i]].max()
    return highest


@compiled
def _vouched_for(contact_s: Seconds, bounce: Floats, up: Floats, sure_bounces: Floats) -> Mask:
    kept, least_cosine = np.zeros(len(contact_s), np.bool_), np.cos(np.radians(_NEAR_TILT_DEG))
    for sure in np.flatnonzero(sure_bounces):
        first = np.searchsorted(contact_s, contact_s[sure] - _NEAR_S)
        stop = np.searchsorted(contact_s, contact_s[sure + FEWEST_STEPS - 1] + _NEAR_S)
        x, y, z = up[sure + FEWEST_STEPS // 2]
        for i in range(first, stop):
            same_tilt = x * up[i, 0] + y * up[i, 1] + z * up[i, 2] >= least_cosine
            kept[i] |= same_tilt and bounce[i] >= _NEAR_SHARE * sure_bounces[sure]
    return kept
