"""Bounces of the body that could be steps, from an accelerometer that is turned any way."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from harken.data.arrays import Floats, Integers, compiled
from harken.motion import gait_rhythm
from harken.motion.gait_cycles import vertex
from harken.motion.gait_rhythm import Rhythm, rhythm_of
from harken.motion.vectors import direction, dot
from harken.signals.resampling import SPACING

RATE_HZ = 2 * gait_rhythm.RATE_HZ
#: How far a footfall's measures reach either way, through all the filters together.
REACH_S = 15

FOOTFALL = np.dtype(
    [
        ("cell", np.int64),
        ("contact_s", np.float64),
        ("bounce_mps2", np.float64),
        # The jolt, over that of a sine wave with this bounce.
        ("sharpness", np.float64),
        ("up", np.float64, 3),
        # How much higher the body is half a step before and after.
        ("rise_m", np.float64),
        *((name, np.float64) for name in Rhythm._fields),
    ]
)
Footfalls = NDArray[Any]

_GRAVITY_S, _HEADING_S, _NOISE_S = 3.0, 4.0, 0.12
_LEAST_BOUNCE_MPS2 = 0.08
_FORWARD_WEIGHT = 0.5
#: In steps: how long before the bounce's crest the heel lands, and how far from that it may.
_HEEL_LEAD, _HEEL_SPREAD = 0.2, 0.3
_SHORTEST_STEP_S = 0.2


def find_footfalls(cells: Floats, first: int) -> Footfalls:
    """In cells at `RATE_HZ`, shape (cells, 4), that start a whole second into their run."""
    acc = np.ascontiguousarray(cells[:, :3].T, np.float64)
    gravity = _smoothed(acc, _GRAVITY_S)
    up, body = direction(gravity), acc - gravity
    vertical = dot(acc, up)
    vertical -= _smoothed(vertical, _GRAVITY_S)
    clean = _smoothed(vertical, _NOISE_S)
    rhythm = rhythm_of(_smoothed(body, _NOISE_S).T[::2], clean[::2])
    second = np.minimum((np.arange(len(cells)) + RATE_HZ // 2) // RATE_HZ, len(rhythm.step_s) - 1)
    step = np.rint(RATE_HZ * rhythm.step_s).astype(np.intp)[second]

    # The body vaults over the leg, so forwards is where acceleration leads the vertical by a
    # quarter of a step. Delayed by as much, it adds to the bounce of those who barely lift.
    bounce, level = _at_step_rate(vertical, step), body - up * dot(body, up)
    forward = dot(level, direction(_smoothed(level * np.gradient(bounce), _HEADING_S)))
    bounce -= _FORWARD_WEIGHT * np.gradient(_at_step_rate(forward, step)) * step / (2 * np.pi)
    crests = _crests(bounce, step)

    # A landing heel pushes the body up, and brakes it one cell later.
    braking = -np.diff(_smoothed(forward, _NOISE_S))
    jolt = np.pad(np.diff(clean), (1, 1)) + np.pad(braking, (0, 2))
    contacts = _hardest(jolt, crests, step)

    found = np.empty(len(crests), FOOTFALL)
    found["cell"] = first + contacts
    between = vertex(*(jolt[contacts + offset] for offset in (-1, 0, 1)))
    found["contact_s"] = (found["cell"] + between) / RATE_HZ
    found["bounce_mps2"], found["up"] = bounce[crests], up.T[crests]
    found["sharpness"] = jolt[contacts] * step[crests] / (2 * np.pi * bounce[crests])
    for name, values in rhythm._asdict().items():
        found[name] = values[second[crests]]
    # The line between sparse samples cuts the curves, by a known share.
    kept = np.sinc(np.minimum(cells[crests, SPACING] / found["step_s"], 0.3)) ** 2
    found["rise_m"] = _rises_m(vertical, crests, step) / kept
    return _apart(found[np.argsort(found["contact_s"], kind="stable")])


def _smoothed(values: Floats, width_s: float) -> Floats:
    """Along the last axis, under a Hann window."""
    reach = round(width_s * RATE_HZ / 2)
    weights = np.hanning(2 * reach + 1) / reach
    padded = np.pad(np.atleast_2d(values), ((0, 0), (reach, reach)), "symmetric")
    return _filtered(padded, weights).reshape(values.shape)


@compiled
def _filtered(rows: Floats, weights: Floats) -> Floats:
    sums = np.zeros((len(rows), rows.shape[1] - len(weights) + 1))
    whole = len(weights) - len(weights) % 4
    for row in range(len(rows)):
        # Four weights a pass, over as much as stays in the processor's nearest cache.
        for first in range(0, sums.shape[1], 1024):
            total = sums[row, first : first + 1024]
            for shift in range(0, whole, 4):
                (a, b, c, d), x = weights[shift : shift + 4], rows[row, first + shift :]
                for i in range(len(total)):
                    total[i] = total[i] + a * x[i] + b * x[i + 1] + c * x[i + 2] + d * x[i + 3]
            for shift in range(whole, len(weights)):
                a, x = weights[shift], rows[row, first + shift :]
                for i in range(len(total)):
                    total[i] += a * x[i]
    return sums


@compiled
def _at_step_rate(values: Floats, step: Integers) -> Floats:
    """A band-pass filter two steps long, which has no gain at zero or at a step's harmonics."""
    passed, widest = np.empty(len(values)), step.max()
    padded = np.zeros((1, len(values) + 2 * widest))
    padded[0, widest:-widest], first = values, 0
    for stop in range(1, len(values) + 1):
        reach = step[first]
        if stop == len(values) or step[stop] != reach:
            phase = np.pi * np.arange(-reach, reach + 1) / reach
            weights = np.cos(2 * phase) * (1 + np.cos(phase)) / reach
            around = padded[:, widest + first - reach : widest + stop + reach].copy()
            passed[first:stop], first = _filtered(around, weights)[0], stop
    return passed


@compiled
def _crests(bounce: Floats, step: Integers) -> Integers:
    """Where the bounce is the highest within half a step."""
    is_crest = np.zeros(len(bounce), np.bool_)
    for i in range(1, len(bounce) - 1):
        if bounce[i] >= _LEAST_BOUNCE_MPS2 and bounce[i - 1] < bounce[i] >= bounce[i + 1]:
            near = step[i] // 2
            is_crest[i] = bounce[i] >= bounce[max(i - near, 0) : i + near + 1].max()
    return np.flatnonzero(is_crest)


@compiled
def _hardest(jolt: Floats, crests: Integers, step: Integers) -> Integers:
    """The hardest jolt before each crest, favouring the time at which a heel is due."""
    contacts = crests.copy()
    for number, crest in enumerate(crests):
        due, reach = crest - round(_HEEL_LEAD * step[crest]), round(_HEEL_SPREAD * step[crest])
        best = 0.0
        contacts[number] = max(due, 1)
        for i in range(max(due - reach, 1), min(due + reach, len(jolt) - 1)):
            weighed = jolt[i] * (1 - ((i - due) / reach) ** 2)
            if weighed > best:
                contacts[number], best = i, weighed
    return contacts


@compiled
def _rises_m(vertical: Floats, crests: Integers, step: Integers) -> Floats:
    """The mean height half a step either side, less that at the lowest point near each crest.

    That second difference is the acceleration under a triangle, so no integral can drift.
    """
    rises_m = np.zeros(len(crests))
    for number, crest in enumerate(crests):
        half = step[crest] / 2
        for low in range(crest - 3, crest + 4):
            total = 0.0
            for i in range(max(low - int(half), 0), min(low + int(half) + 1, len(vertical))):
                total += (half - abs(i - low)) * vertical[i]
            rises_m[number] = max(rises_m[number], total / 2 / RATE_HZ**2)
    return rises_m


def _apart(found: Footfalls) -> Footfalls:
    """Two crests can point at one jolt, and the higher one keeps it."""
    close = np.flatnonzero(np.diff(found["contact_s"]) < _SHORTEST_STEP_S)
    later_is_lower = found["bounce_mps2"][close + 1] <= found["bounce_mps2"][close]
    return np.delete(found, close + later_is_lower)
