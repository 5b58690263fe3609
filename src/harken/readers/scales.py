"""Settling a stream's unit, by what the file says and by what gravity should weigh."""

from dataclasses import replace

import numpy as np

from harken.data.arrays import Floats
from harken.data.errors import HarkenError, listed
from harken.data.recording import Signal
from harken.data.units import GRAVITY_MPS2, TO_SI, Kind

#: What the mean over a second of acceleration with gravity comes to, for nearly any activity.
_GRAVITY_RANGE_G = (0.6, 1.5)
#: No body turns this fast in rad/s, and every walk does in deg/s.
_FASTEST_RAD_PER_S = 25.0
_GLIMPSES = 200


def _glimpses(signal: Signal) -> Floats:
    """A second of values from each of many places, shape (places, samples, 3); none all zero."""
    length = min(max(round(signal.timing.rate_hz), 1), len(signal), 1000)
    firsts = np.unique(
        np.linspace(0, len(signal) - length, _GLIMPSES).astype(int) // length * length
    )
    seconds = np.stack([signal[first : first + length].values for first in firsts]).astype(
        np.float64
    )
    return seconds[seconds.any(axis=(1, 2))]


def _near_gravity(size_mps2: float) -> bool:
    return _GRAVITY_RANGE_G[0] < size_mps2 / GRAVITY_MPS2 < _GRAVITY_RANGE_G[1]


def in_si_units(signal: Signal, unit: str | None, place: str, others: list[Signal]) -> Signal:
    """The signal with its factor to SI units. `others` are streams that are settled already."""
    known = TO_SI[signal.kind]
    if unit is not None and unit not in known:
        problem = f"{signal.name} is in {unit!r}, which is not one of {listed(known)}"
        if signal.kind is Kind.ACCELERATION:
            raise HarkenError(f"{place}: {problem}. Convert it, or pass --acc-unit.")
        return _unusable(signal, f"{problem}.")
    if signal.kind is Kind.ACCELERATION:
        return _acceleration(signal, unit, place)
    if unit is not None:
        return replace(signal, to_si=known[unit])
    if signal.kind is Kind.ANGULAR_RATE:
        return _angular_rate(signal, others)
    return _unusable(signal, f"{signal.name} has no unit. Put it in the header.")


def _unusable(signal: Signal, doubt: str) -> Signal:
    return replace(signal, kind=Kind.OTHER, device=signal.name, doubts=(*signal.doubts, doubt))


def _acceleration(signal: Signal, unit: str | None, place: str) -> Signal:
    known, seconds = TO_SI[Kind.ACCELERATION], _glimpses(signal)
    if not len(seconds):
        return replace(
            signal, to_si=known[unit or "g"], doubts=(*signal.doubts, "Every reading is 0.")
        )
    steady = float(np.median(np.linalg.norm(seconds.mean(axis=1), axis=1)))
    size = float(np.median(np.linalg.norm(seconds, axis=2)))
    # Raw counts near 1,000 a g are common, so mg is never guessed.
    likely = next((each for each in ("m/s^2", "g") if _near_gravity(steady * known[each])), None)
    if unit is None and likely and size < 2 * steady:
        return replace(signal, to_si=known[likely])
    if unit is None:
        raise HarkenError(
            f"{place}: acceleration has no unit and does not look like g or m/s² with gravity "
            f'(median size {size:,.4g}). Put the unit in the header, as in "acc_x (g)", or pass '
            "--acc-unit."
        )
    scaled = replace(signal, to_si=known[unit])
    if _near_gravity(steady * known[unit]):
        return scaled
    if steady * known[unit] > GRAVITY_MPS2 or (likely and size < 1.3 * steady):
        guess = f" It looks like {likely}." if likely else ""
        raise HarkenError(
            f"{place}: acceleration is said to be in {unit}, but its median size is {size:,.4g}, "
            f"far from gravity's {GRAVITY_MPS2 / known[unit]:.4g}.{guess} Correct the header, or "
            "pass --acc-unit."
        )
    doubt = f"Gravity has been taken out of {signal.name}. Export the acceleration with gravity."
    return replace(scaled, kind=Kind.LINEAR_ACCELERATION, doubts=(*signal.doubts, doubt))


def _angular_rate(signal: Signal, others: list[Signal]) -> Signal:
    """Small values are rad/s only if the person moved; at rest they could be either."""
    fastest = np.quantile(np.r_[0, np.linalg.norm(_glimpses(signal), axis=2).ravel()], 0.995)
    shaking = [_glimpses(s).std(axis=1).sum(axis=1) for s in others if s.kind is Kind.ACCELERATION]
    moved = any(
        (spread_mps2 > 0.2 * GRAVITY_MPS2).mean() > 0.02
        for spread_mps2 in shaking
        if len(spread_mps2)
    )
    if fastest > 100 * _FASTEST_RAD_PER_S or (fastest <= _FASTEST_RAD_PER_S and not moved):
        return _unusable(
            signal, f"{signal.name} has no unit. Put it in the header, or pass --gyr-unit."
        )
    unit = "deg/s" if fastest > _FASTEST_RAD_PER_S else "rad/s"
    doubt = f"{signal.name} has no unit and is taken as {unit}. Pass --gyr-unit if that is wrong."
    return replace(signal, to_si=TO_SI[Kind.ANGULAR_RATE][unit], doubts=(*signal.doubts, doubt))
