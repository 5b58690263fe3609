"""Steps gathered into bouts of walking, and what each bout measures."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from harken.data.arrays import Floats, Mask, Seconds
from harken.motion.gait_rhythm import WINDOW_S
from harken.motion.steps import FEWEST_STEPS, LONGEST_STRIDE_S, NO_STEPS, Steps

#: A longer pause ends a bout, as Mobilise-D defines one.
LONGEST_PAUSE_S = 3.0
#: Variability and asymmetry from fewer steady strides, of two steps each, are mostly chance.
FEWEST_STEADY_STRIDES = 10

#: The leg's share of a person's height (Drillis and Contini), and the factor by which a pendulum
#: of that length falls short of a step (Zijlstra and Hof, 2003).
_LEG_SHARE, _PENDULUM_FACTOR = 0.53, 1.25
#: Anyone faster is running, which is no pendulum.
_FASTEST_WALK_SPM = 150
#: A steady stride is this near to the bout's median, in a stretch of so many steps.
_STEADY_SHARE, _STEADY_STEPS = 0.25, 6
_SETTLING_STEPS = 2


@dataclass(frozen=True)
class Bout:
    """Walking without a pause. A measure is None where there is too little to tell."""

    #: Its heel strikes, on the recording's clock.
    contacts_s: Seconds = field(repr=False, compare=False)
    start_s: float
    end_s: float
    steps: int
    cadence_spm: float | None
    step_time_s: float | None
    stride_time_s: float | None
    step_time_cv_pct: float | None
    stride_time_cv_pct: float | None
    step_time_asymmetry_pct: float | None
    step_regularity: float | None
    stride_regularity: float | None
    stride_length_m: float | None
    speed_mps: float | None

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s


class BoutFinder:
    """Holds the steps of the bout that is under way, and nothing else."""

    def __init__(self, origin_s: float, height_m: float | None) -> None:
        self._origin_s, self._height_m = origin_s, height_m
        self._open = NO_STEPS

    def push(self, steps: Steps, told_until_s: float) -> list[Bout]:
        """The bouts that have ended, given that no step before `told_until_s` will follow."""
        steps = np.concatenate([self._open, steps])
        pauses_s = np.diff(steps["contact_s"], append=told_until_s)
        *ended, self._open = np.split(steps, np.flatnonzero(pauses_s > LONGEST_PAUSE_S) + 1)
        return [
            measured(each, self._origin_s, self._height_m)
            for each in ended
            if len(each) >= FEWEST_STEPS
        ]


def measured(steps: Steps, origin_s: float, height_m: float | None) -> Bout:
    time_s = steps["contact_s"]
    step_s = np.diff(time_s)
    step_s[steps["after_dropout"][1:]] = math.nan
    stride_s = step_s[1:] + step_s[:-1]
    whole = stride_s <= LONGEST_STRIDE_S
    # The first and last steps start and stop the body, or are its rising and sitting down.
    if whole[1:-1].any():
        whole[[0, -1]] = False
    cadence_spm, stride_time_s = _mean(120 / stride_s[whole]), _mean(stride_s[whole])
    length_m = speed_mps = None
    if height_m and cadence_spm and stride_time_s and cadence_spm <= _FASTEST_WALK_SPM:
        step_m = step_lengths_m(steps["rise_m"][1:], height_m)
        length_m = float((step_m[1:] + step_m[:-1])[whole].mean())
        speed_mps = length_m / stride_time_s
    inner = steps[np.minimum(time_s - time_s[0], time_s[-1] - time_s) >= WINDOW_S / 2]
    evenness = _evenness(step_s[_SETTLING_STEPS:-_SETTLING_STEPS])
    return Bout(
        contacts_s=origin_s + time_s,
        start_s=float(origin_s + time_s[0]),
        end_s=float(origin_s + time_s[-1]),
        steps=len(steps),
        cadence_spm=cadence_spm,
        step_time_s=stride_time_s and stride_time_s / 2,
        stride_time_s=stride_time_s,
        **evenness._asdict(),
        step_regularity=_median(inner["step_regularity"]),
        stride_regularity=_median(inner["stride_regularity"]),
        stride_length_m=length_m,
        speed_mps=speed_mps,
    )


def step_lengths_m(rise_m: Floats, height_m: float) -> Floats:
    """The chord of an inverted pendulum that rises so far."""
    leg_m = _LEG_SHARE * height_m
    rise_m = np.minimum(rise_m, leg_m)
    return np.asarray(_PENDULUM_FACTOR * 2 * np.sqrt(rise_m * (2 * leg_m - rise_m)))


class _Evenness(NamedTuple):
    step_time_cv_pct: float | None = None
    stride_time_cv_pct: float | None = None
    step_time_asymmetry_pct: float | None = None


def _evenness(step_s: Seconds) -> _Evenness:
    """Feet are told apart only by taking turns, so each steady stretch has its own two."""
    stretches = _steady_stretches(step_s)
    counts = [len(each) for each in stretches]
    if sum(counts) < 2 * FEWEST_STEADY_STRIDES:
        return _Evenness()
    feet = [(each[::2], each[1::2]) for each in stretches]
    squares = sum(len(foot) * foot.var() for pair in feet for foot in pair)
    spread_s = math.sqrt(squares / (sum(counts) - 2 * len(feet)))
    lead_s = np.average([abs(one.mean() - other.mean()) for one, other in feet], weights=counts)
    stride_s = np.concatenate([each[1:] + each[:-1] for each in stretches])
    percent_per_s = 100 / float(stride_s.mean())
    return _Evenness(
        2 * percent_per_s * spread_s,
        percent_per_s * float(stride_s.std(ddof=1)),
        2 * percent_per_s * float(lead_s),
    )


def _steady_stretches(step_s: Seconds) -> list[Seconds]:
    """The step times between pauses, stumbles and steps that were missed."""
    stride_s = step_s[1:] + step_s[:-1]
    usual_s = _median(stride_s[np.isfinite(stride_s)])
    if usual_s is None:
        return []
    steady: Mask = np.pad(np.abs(stride_s / usual_s - 1) <= _STEADY_SHARE, 1, mode="edge")
    edges = np.flatnonzero(np.diff(np.pad(steady[1:] & steady[:-1], 1))).reshape(-1, 2)
    return [step_s[first:stop] for first, stop in edges if stop - first >= _STEADY_STEPS]


def _mean(values: Floats) -> float | None:
    return float(values.mean()) if len(values) else None


def _median(values: Floats) -> float | None:
    return float(np.median(values)) if len(values) else None
