"""What happened around an impact.

Only sizes and angles are used, never an axis, so it does not matter how the device is turned.
Model files hold trees for these features, so a change here needs a new format version.

These are compiled loops because impacts come one or two at a time, when NumPy's cost is per call.
Spans count cells from the impact.
"""

import math

import numpy as np

from harken.data.arrays import Floats, compiled
from harken.data.units import GRAVITY_MPS2
from harken.motion.impacts import CELLS_AFTER, CELLS_BEFORE
from harken.signals.resampling import SPACING

FEATURE_COUNT = 133

#: Two phases before, three of descent, the landing, two of bouncing, and two after.
_PHASE_EDGES = (-CELLS_BEFORE, -60, -36, -19, -10, -3, 4, 12, 24, 48, CELLS_AFTER)
_BEFORE, _AFTER = 1, 8
#: Devices this fast look alike, so the rate of a data set's falls cannot give them away.
_FULL_RATE_HZ = 19.0
#: Above any sensor's noise, which must not tell devices apart.
_NOISE_G = 0.02

# The rows of a window's traces, after x, y and z.
_SIZE, _JERK, _WEIGHT_LOST, _FALLING, _HARD, _SPACING = range(3, 9)

Vector = tuple[float, float, float]


def impact_features(windows: Floats) -> Floats:
    """One row of features for each window from `windows_around`."""
    return _features(np.ascontiguousarray(windows, np.float32))


@compiled
def _features(windows: Floats) -> Floats:
    features = np.empty((len(windows), FEATURE_COUNT), np.float32)
    for number in range(len(windows)):
        traces, row = _traces(windows[number]), [0.0][:0]
        tilts = _describe_phases(traces, row)
        _describe_descent(traces, row)
        for start, stop in ((-19, -3), (-3, 4), (4, 14), (-6, 7)):
            push = _mean_vector(traces, start, stop)
            row.append(_dot(push, tilts[_BEFORE]))
            row.append(_dot(push, tilts[_AFTER]))
            row.append(_distance(push, tilts[_BEFORE]))
            row.append(_distance(push, tilts[_AFTER]))
        # A slow device can miss the peak itself, and needs less of one to raise the alarm.
        row.append(max(_statistics(traces, _SPACING, -12, 12)[0], 1 / _FULL_RATE_HZ))
        assert len(row) == FEATURE_COUNT
        for column in range(FEATURE_COUNT):
            features[number, column] = row[column]
    return features


@compiled
def _traces(window: Floats) -> Floats:
    traces = np.empty((_SPACING + 1, len(window)))
    for cell in range(len(window)):
        size = jerk = 0.0
        for axis in range(3):
            traces[axis, cell] = window[cell, axis] / GRAVITY_MPS2
            size += traces[axis, cell] ** 2
            jerk += (traces[axis, cell] - traces[axis, max(cell - 1, 0)]) ** 2
        size = math.sqrt(size)
        traces[_SIZE, cell], traces[_JERK, cell] = size, math.sqrt(jerk)
        traces[_WEIGHT_LOST, cell] = max(1 - size, 0.0)
        traces[_FALLING, cell], traces[_HARD, cell] = size < 0.6, size > 1.5
        traces[_SPACING, cell] = window[cell, SPACING]
    return traces


@compiled
def _describe_phases(traces: Floats, row: list[float]) -> list[Vector]:
    """Add how hard each phase was and how far the device turned between them; give their tilts."""
    tilts = []
    for phase in range(len(_PHASE_EDGES) - 1):
        start, stop = _PHASE_EDGES[phase], _PHASE_EDGES[phase + 1]
        mean, variance, least, most = _statistics(traces, _SIZE, start, stop)
        row.append(mean)
        row.append(least)
        shaking = 0.0
        for axis in range(3):
            shaking += _statistics(traces, axis, start, stop)[1]
        jerk = _statistics(traces, _JERK, start, stop)[0]
        for value in (most, jerk, math.sqrt(variance), math.sqrt(shaking)):
            row.append(math.log(value + _NOISE_G))
        x, y, z = _mean_vector(traces, start, stop)
        size = math.sqrt(x * x + y * y + z * z) + 1e-9
        tilts.append((x / size, y / size, z / size))
    for later in range(len(tilts)):
        for earlier in range(later):
            if later - earlier == 1 or earlier < 3 or later >= _AFTER:
                row.append(_distance(tilts[earlier], tilts[later]))
    return tilts


@compiled
def _describe_descent(traces: Floats, row: list[float]) -> None:
    """Add the speed gained while weight is missing, and lost again on landing."""
    for cells in (8, 14, 24, 38):
        row.append((1 - _statistics(traces, _SIZE, -cells, -2)[0]) * (cells - 2))
        row.append(_statistics(traces, _WEIGHT_LOST, -cells, -2)[0] * (cells - 2))
        row.append((1 - _statistics(traces, _SIZE, 0, cells)[0]) * cells)
    gained = lost = most_gained = most_lost = 0.0
    for cell in range(CELLS_BEFORE - 37, CELLS_BEFORE + 14):
        gained = max(gained + 1 - traces[_SIZE, cell], 0.0)
        lost = max(lost - 1 + traces[_SIZE, cell], 0.0)
        most_gained, most_lost = max(most_gained, gained), max(most_lost, lost)
    row.append(most_gained)
    row.append(most_lost)
    row.append(_statistics(traces, _FALLING, -24, 0)[0])
    for cells in (12, 48):
        row.append(_statistics(traces, _HARD, -cells, cells)[0])


@compiled
def _statistics(
    traces: Floats, trace: int, start: int, stop: int
) -> tuple[float, float, float, float]:
    """The mean, variance, least and most of one trace over a span."""
    total = squares = 0.0
    least, most = math.inf, -math.inf
    for cell in range(CELLS_BEFORE + start, CELLS_BEFORE + stop):
        value = traces[trace, cell]
        total, squares = total + value, squares + value * value
        least, most = min(least, value), max(most, value)
    mean = total / (stop - start)
    return mean, max(squares / (stop - start) - mean * mean, 0.0), least, most


@compiled
def _mean_vector(traces: Floats, start: int, stop: int) -> Vector:
    x, y = _statistics(traces, 0, start, stop)[0], _statistics(traces, 1, start, stop)[0]
    return x, y, _statistics(traces, 2, start, stop)[0]


@compiled
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@compiled
def _distance(a: Vector, b: Vector) -> float:
    return math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2)
