"""Features of a home at given moments, from the changes before them and, offline, after them.

Model files hold weights for these features, so a change here needs a new format version.
"""

from collections.abc import Callable, Iterator

import numpy as np

from harken.ambient.changes import Meter, Sensors
from harken.ambient.moments import MEMORY_S
from harken.data.arrays import Floats, Integers, Seconds, compiled
from harken.data.clock import DAY_S
from harken.data.events import Events

#: From times since the start to the readings of the clock on the wall.
WallClock = Callable[[Seconds], Seconds]

_COUNTED_BEFORE_NOW_S, _COUNTED_BEFORE_LAST_S = (300, 3600), (60, 600)
#: A meter is read at evenly spaced moments of each of these spans.
_METER_SPANS_S, _METER_READINGS = (5, 20, 120, 1200), 10
_TINY_S = 1e-7


def home_features(
    changes: Events, sensors: Sensors, at_s: Seconds, wall: WallClock | None, *, live: bool
) -> Floats:
    """A row for each of the sorted moments. Without `wall`, the time of day is not used."""
    count = len(sensors.switches)
    switched = changes[changes.sensor < count]
    sides = [(1, switched, at_s)]
    if not live:
        # The future is the past of the reversed recording, in which on and off swap.
        later = switched[::-1]
        mirrored = Events(-later.time_s, later.sensor, 1 - later.value, later.names)
        sides.append((-1, mirrored, -at_s - _TINY_S))
    parts = [_states(switched, count, at_s), _table(_time_of_day(at_s, wall), at_s)]
    for sign, events, moments_s in sides:
        seen = np.searchsorted(events.time_s, moments_s, side="right")
        last_s = np.where(seen > 0, np.append(0, events.time_s)[seen], moments_s)
        parts += _of_latest(events, count, seen, moments_s)
        parts.append(_of_each(events, count, moments_s, last_s))
        columns = _time_of_day(sign * last_s, wall)
        for number, meter in enumerate(sensors.meters, count):
            columns += _of_meter(changes[changes.sensor == number], meter, at_s, sign)
        parts.append(_table(columns, at_s))
    return np.concatenate(parts, axis=1, dtype=np.float32)


def _table(columns: list[Floats], at_s: Seconds) -> Floats:
    return np.array(columns, np.float32).reshape(len(columns), len(at_s)).T


def _age(seconds: Seconds) -> Floats:
    return np.log1p(np.minimum(seconds, MEMORY_S))


def _states(switched: Events, count: int, at_s: Seconds) -> Floats:
    seen = np.searchsorted(switched.time_s, at_s, side="right")
    return _states_after(switched.sensor, switched.value, count, seen)


@compiled
def _states_after(sensor: Integers, value: Floats, count: int, seen: Integers) -> Floats:
    states, now, done = np.empty((len(seen), count), np.float32), np.zeros(count, np.float32), 0
    for row in range(len(seen)):
        while done < seen[row]:
            now[sensor[done]] = value[done]
            done += 1
        for number in range(count):
            states[row, number] = now[number]
    return states


def _time_of_day(at_s: Seconds, wall: WallClock | None) -> list[Floats]:
    if wall is None:
        return []
    share = wall(at_s) % DAY_S / DAY_S
    return [share, (share + 0.5) % 1, np.sin(2 * np.pi * share), np.cos(2 * np.pi * share)]


def _of_latest(events: Events, count: int, seen: Integers, at_s: Seconds) -> Iterator[Floats]:
    """The last sensor, the one before it, and the time since it changed and since it took over."""
    time_s, sensor = np.r_[-np.inf, events.time_s], np.r_[-1, events.sensor]
    arrivals = np.where(np.diff(sensor, prepend=-1) != 0, np.arange(len(sensor)), 0)
    arrived = np.maximum.accumulate(arrivals)[seen]
    yield np.column_stack([_age(at_s - time_s[seen]), _age(at_s - time_s[arrived])])
    for rows in (seen, np.maximum(arrived - 1, 0)):
        yield sensor[rows, None] == np.arange(count)


def _of_each(events: Events, count: int, at_s: Seconds, last_s: Seconds) -> Floats:
    """Those counted from the last change stay as they are through a silence, which they explain."""
    from_s = [at_s - s for s in _COUNTED_BEFORE_NOW_S] + [
        last_s - s for s in _COUNTED_BEFORE_LAST_S
    ]
    seen = np.searchsorted(events.time_s, [at_s, *from_s], side="right")
    own = events.time_s, np.ascontiguousarray(events.sensor), events.value
    raw = _ages_and_counts(*own, count, at_s, last_s, seen, np.argsort(at_s, kind="stable"))
    return np.log(np.add(raw, 1, out=raw), out=raw)


@compiled
def _ages_and_counts(
    time_s: Seconds,
    sensor: Integers,
    value: Floats,
    count: int,
    at_s: Seconds,
    last_s: Seconds,
    seen: Integers,
    order: Integers,
) -> Floats:
    """For each sensor, four ages and how often it came on after each further row of `seen`."""
    width = 3 + len(seen)
    raw = np.empty((len(at_s), count * width), np.float32)
    on_s, off_s = np.full(count, -1e18), np.full(count, -1e18)
    ons, done = np.zeros((count, len(seen)), np.int64), np.zeros(len(seen), np.int64)
    for row in order:
        for span in range(len(seen)):
            for event in range(done[span], seen[span, row]):
                ons[sensor[event], span] += value[event] == 1
                if span == 0 and value[event] == 1:
                    on_s[sensor[event]] = time_s[event]
                elif span == 0 and value[event] == 0:
                    off_s[sensor[event]] = time_s[event]
            done[span] = seen[span, row]
        for number in range(count):
            on, off, first = on_s[number], off_s[number], number * width
            raw[row, first] = min(at_s[row] - on, MEMORY_S)
            raw[row, first + 1] = min(at_s[row] - off, MEMORY_S)
            raw[row, first + 2] = min(last_s[row] - max(on, off), MEMORY_S)
            raw[row, first + 3] = min(abs(off - on), MEMORY_S)
            for span in range(1, len(seen)):
                raw[row, first + 3 + span] = ons[number, 0] - ons[number, span]
    return raw


def _of_meter(own: Events, meter: Meter, at_s: Seconds, sign: int) -> Iterator[Floats]:
    def scaled(time_s: Seconds) -> Floats:
        return (own.value_at(time_s, meter.usual) - meter.usual) / meter.spread

    now = scaled(at_s + (sign < 0))
    yield now
    for span_s in _METER_SPANS_S:
        lags_s = np.linspace(0, sign * span_s, _METER_READINGS)
        readings = scaled(at_s[:, None] - lags_s)
        yield from (readings.mean(axis=1), np.sqrt(readings.std(axis=1)))
    yield np.arcsinh(4 * (now - readings.mean(axis=1)))
