"""Settling each stream's unit, by what the file says and by what gravity should weigh."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from harken.data.arrays import Floats
from harken.data.errors import HarkenError, listed
from harken.data.recording import Signal
from harken.data.samples import Samples, in_chunks
from harken.data.timing import MAX_SAMPLE_SPACING_S
from harken.data.units import GRAVITY_MPS2, TO_SI, Kind
from harken.readers.ordering import Collector
from harken.readers.sensor_table import RawStream

#: What the mean over a second of acceleration with gravity comes to, for nearly any activity.
_GRAVITY_RANGE_G = (0.6, 1.5)
#: No body turns this fast in rad/s, and every walk does in deg/s.
_FASTEST_RAD_PER_S = 25.0
#: In SI units, what a worn sensor seldom reads, and what none can.
_RARE_AND_IMPOSSIBLE = {
    Kind.ACCELERATION: (40 * GRAVITY_MPS2, 500 * GRAVITY_MPS2),
    Kind.ANGULAR_RATE: (100.0, 500.0),
}
_GLIMPSES = 200


def in_si_units(streams: Sequence[RawStream]) -> list[Signal]:
    """Where a phone gives gravity and the rest apart, their sum is one more stream."""
    gravities = {
        raw.signal.device: _acceleration(raw) for raw in streams if raw.signal.kind is Kind.GRAVITY
    }
    settled: list[Signal] = []
    for raw in sorted(streams, key=lambda raw: list(Kind).index(raw.signal.kind)):
        if raw.signal.kind is not Kind.GRAVITY:
            gravity = gravities.get(raw.signal.device)
            settled.append(_believable(_scaled(_beside(raw, gravity), settled), raw.place))
    for device, gravity in gravities.items():
        own = {signal.kind: signal for signal in settled if signal.device == device}
        if Kind.ACCELERATION not in own and Kind.LINEAR_ACCELERATION in own:
            settled.insert(0, _sum(own[Kind.LINEAR_ACCELERATION], gravity))
        elif Kind.ACCELERATION not in own:
            settled.append(_unusable(gravity, "Gravity alone shows no movement."))
    return settled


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


def _steady_and_size(seconds: Floats) -> tuple[float, float]:
    """The median size of a second's mean, and of a sample."""
    steady = np.median(np.linalg.norm(seconds.mean(axis=1), axis=1))
    return float(steady), float(np.median(np.linalg.norm(seconds, axis=2)))


def _unit_by_gravity(steady: float) -> str | None:
    # Raw counts near 1,000 a g are common, so mg is never guessed.
    known = TO_SI[Kind.ACCELERATION]
    return next((each for each in ("m/s^2", "g") if _near_gravity(steady * known[each])), None)


def _in(signal: Signal, unit: str) -> Signal:
    """Its factor so far is only a sign."""
    return signal.scaled(TO_SI[signal.kind][unit])


def _beside(raw: RawStream, gravity: Signal | None) -> RawStream:
    """Acceleration that has no unit and no gravity of its own is in the unit of the gravity."""
    signal = raw.signal
    if (
        gravity is None
        or raw.unit
        or signal.kind not in {Kind.ACCELERATION, Kind.LINEAR_ACCELERATION}
    ):
        return raw
    if signal.kind is Kind.ACCELERATION and len(seconds := _glimpses(signal)):
        steady, size = _steady_and_size(seconds)
        if _unit_by_gravity(steady) and size < 2 * steady:
            return raw
    unit = next(
        name for name, factor in TO_SI[Kind.GRAVITY].items() if factor == abs(gravity.to_si)
    )
    return replace(raw, signal=replace(signal, kind=Kind.LINEAR_ACCELERATION), unit=unit)


def _scaled(raw: RawStream, others: list[Signal]) -> Signal:
    signal, unit = raw.signal, raw.unit
    if signal.kind is Kind.ACCELERATION:
        return _acceleration(raw)
    if unit in TO_SI[signal.kind]:
        return _in(signal, unit)
    if unit is not None:
        return _unusable(signal, f"{_unknown_unit(raw)}.")
    if signal.kind is Kind.ANGULAR_RATE:
        return _angular_rate(signal, others)
    return _unusable(signal, f"{signal.name}, the {signal.kind.description}, has no unit.")


def _unknown_unit(raw: RawStream) -> str:
    known = listed(TO_SI[raw.signal.kind])
    return f"{raw.signal.name} is in {raw.unit!r}, which is not one of {known}"


def _unusable(signal: Signal, doubt: str) -> Signal:
    doubts = (*signal.doubts, doubt)
    return replace(signal, kind=Kind.OTHER, to_si=1.0, device=signal.name, doubts=doubts)


def _acceleration(raw: RawStream) -> Signal:
    signal, unit, place, known = raw.signal, raw.unit, raw.place, TO_SI[Kind.ACCELERATION]
    if unit is not None and unit not in known:
        raise HarkenError(
            f"{place}: {_unknown_unit(raw)}. Export calibrated values, or pass --acc-unit."
        )
    if not len(seconds := _glimpses(signal)):
        return replace(_in(signal, unit or "g"), doubts=(*signal.doubts, "Every reading is 0."))
    steady, size = _steady_and_size(seconds)
    likely = _unit_by_gravity(steady)
    if unit is None and not (likely and size < 2 * steady):
        guess = (
            "may lack gravity" if size > 2 * steady or size < 0.6 else "may be raw counts, or mg"
        )
        raise HarkenError(
            f"{place}: acceleration has no unit and does not look like g or m/s² with gravity "
            f"(median size {size:,.4g}); it {guess}. Put the unit in the header, as in "
            '"acc_x (g)", or pass --acc-unit.'
        )
    unit = unit or likely or "g"
    scaled = _in(signal, unit)
    if _near_gravity(steady * known[unit]):
        if unit != "mg" and (seconds == seconds.round()).all() and seconds.std(axis=(0, 1)).any():
            raise HarkenError(
                f"{place}: acceleration is in whole {unit}, too coarse to show movement. It was "
                "rounded, as spreadsheets do, or is in counts: use the file as it was exported."
            )
        return scaled
    if _near_gravity(size * known[unit]):
        _believable(scaled, place)
    if steady * known[unit] > GRAVITY_MPS2 or (likely and size < 1.3 * steady):
        guess = f"It looks like {likely}." if likely else "It may be raw counts."
        raise HarkenError(
            f"{place}: acceleration is said to be in {unit}, but its median size is {size:,.4g}, "
            f"far from gravity's {GRAVITY_MPS2 / known[unit]:.4g}. {guess} Correct the header, or "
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
    return replace(_in(signal, unit), doubts=(*signal.doubts, doubt))


def _believable(signal: Signal, place: str) -> Signal:
    """A spreadsheet that expects decimal commas reads 1.012 as 1012, and keeps 0.987."""
    if signal.kind not in _RARE_AND_IMPOSSIBLE:
        return signal
    rare, impossible = (each / abs(signal.to_si) for each in _RARE_AND_IMPOSSIBLE[signal.kind])
    count, largest = 0, 0.0
    for chunk in in_chunks(signal.store):
        if (top := max(chunk.values.max(), -chunk.values.min())) > rare:
            count, largest = (
                count + int((np.abs(chunk.values) > rare).sum()),
                max(largest, float(top)),
            )
    if largest <= impossible and count <= 5 + len(signal) / 500:
        return signal
    cause = (
        f"{signal.name} has values up to {largest:,.6g}, which no worn sensor reads. Its unit is "
        "wrong, or a spreadsheet has moved the decimal marks: use the file as it was exported."
    )
    if signal.kind is Kind.ACCELERATION:
        raise HarkenError(f"{place}: {cause}")
    return _unusable(signal, cause)


def _sum(linear: Signal, gravity: Signal) -> Signal:
    """At the times of the first, wherever the second has data."""
    collector = Collector(linear.name)
    for chunk in in_chunks(linear):
        time_s, reach_s = chunk.time_s, MAX_SAMPLE_SPACING_S
        near = gravity.between(time_s[0] - reach_s, time_s[-1] + reach_s)
        if len(near):
            added = [np.interp(time_s, near.time_s, axis) for axis in near.values.T]
            next_s = np.r_[near.time_s, np.inf][np.searchsorted(near.time_s, time_s - reach_s / 2)]
            total = (chunk.values + np.column_stack(added)).astype(np.float32)
            collector.add(Samples(time_s, total)[next_s - time_s <= reach_s / 2])
    if not collector.count:
        return _unusable(gravity, "Gravity was not recorded at the same time as the acceleration.")
    return replace(linear, kind=Kind.ACCELERATION, store=collector.finish(), to_si=1.0)
