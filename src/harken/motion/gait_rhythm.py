"""How fast and how regularly the body's motion repeats, second by second."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from harken.data.arrays import Floats, Mask
from harken.motion.gait_cycles import peaks_only, sliding_correlation

RATE_HZ = 25
WINDOW_S = 6
#: From a run to 40 steps a minute.
STRIDE_RANGE_S = (0.6, 3.0)
_USUAL_STRIDE_S = 1.2
#: Below this correlation the best stride is chance, and the usual one is a better guess.
_CREDIBLE = 0.4
_VOTING_S, _FEWEST_VOTES = 3, 2
_LEAST_BOUNCE_MPS2 = 0.08
_BOUNCE_WEIGHT, _PRIOR_WEIGHT = 0.5, 0.2


class Rhythm(NamedTuple):
    """For the window around each whole second."""

    step_s: Floats
    #: Of all three axes, a stride apart. Zero at rest.
    correlation: Floats
    #: Of the vertical alone, a step and a stride apart (Moe-Nilssen and Helbostad, 2004).
    step_regularity: Floats
    stride_regularity: Floats


def rhythm_of(body_mps2: Floats, vertical_mps2: Floats) -> Rhythm:
    """From acceleration without gravity at `RATE_HZ`, shapes (samples, 3) and (samples,)."""
    half = WINDOW_S * RATE_HZ // 2
    padded = np.pad(np.column_stack([body_mps2, vertical_mps2]), ((half, half), (0, 0)))
    windows = sliding_window_view(padded, 2 * half, axis=0)[::RATE_HZ].transpose(0, 2, 1)
    moving = np.flatnonzero(windows[..., 3].std(axis=1) > _LEAST_BOUNCE_MPS2)
    found = np.zeros((4, len(windows)))
    if len(moving):
        found[:, moving] = _in_windows(windows[moving])
    return Rhythm(_steadied(found[0], found[1] >= _CREDIBLE), *found[1:])


def _steadied(step_s: Floats, credible: Mask) -> Floats:
    """The median of the credible steps nearby, so that starts, stops and turns keep the pace."""
    votes = np.pad(np.where(credible, step_s, np.inf), _VOTING_S, constant_values=np.inf)
    votes = np.sort(sliding_window_view(votes, 2 * _VOTING_S + 1))
    count = np.isfinite(votes).sum(axis=1)
    median_s = votes[np.arange(len(votes)), (count - 1) // 2]
    return np.where(count >= _FEWEST_VOTES, median_s, _USUAL_STRIDE_S / 2)


def _in_windows(windows: Floats) -> Rhythm:
    shortest, longest = (round(seconds * RATE_HZ) for seconds in STRIDE_RANGE_S)
    lags = np.arange(longest + 3)
    whole = sliding_correlation(np.ascontiguousarray(windows[..., :3]), lags[shortest - 1 : -1])
    vertical = sliding_correlation(np.ascontiguousarray(windows[..., 3:]), lags)
    strides, peaks = lags[shortest : longest + 1], peaks_only(whole)

    # One step or two strides repeat too, but only in a stride does the body bounce twice.
    turns = lags / strides[:, None]
    waves = 2 * np.cos(4 * np.pi * turns) * (turns < 1) / strides[:, None]
    two_bounces = np.einsum("wl,sl->ws", vertical, waves)
    unusual = np.log2(strides / (_USUAL_STRIDE_S * RATE_HZ)) ** 2
    score = peaks + _BOUNCE_WEIGHT * two_bounces - _PRIOR_WEIGHT * unusual
    best = np.where(peaks > 0, score, -np.inf).argmax(axis=1)
    stride, correlation = strides[best], np.maximum(peaks[np.arange(len(best)), best], 0)

    def highest_near(lag: Floats) -> Floats:
        near = np.abs(lags - lag[:, None]) <= 0.1 * stride[:, None]
        return np.asarray(np.where(near, vertical, -1).max(axis=1))

    regularities = highest_near(stride / 2), highest_near(1.0 * stride)
    return Rhythm(stride / 2 / RATE_HZ, correlation, *regularities)
