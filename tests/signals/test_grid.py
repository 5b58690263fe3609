import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harken import HarkenError, Samples
from harken.data.units import Kind
from harken.signals.grid import Grid
from harken.signals.resampling import resample

KINDS = {"acc": Kind.ACCELERATION, "gyr": Kind.ANGULAR_RATE}


def noise(time_s, seed=0):
    values = np.random.default_rng(seed).normal(5, 1, (len(time_s), 3)).astype(np.float32)
    return Samples(np.asarray(time_s, float), values)


def runs(chunks, kinds, live=False):
    """The first cell and the values of each run."""
    grid, pieces = Grid(kinds, 24, 0.0, live=live), []
    for name, chunk in chunks:
        if name:
            grid.push(name, chunk)
        else:
            grid.advance(chunk)
        pieces += grid.pull()
    grid.advance(math.inf)
    found, current = [], []
    for piece in (*pieces, *grid.pull()):
        current.append(piece)
        if piece.ends_run:
            found.append((current[0].first, np.concatenate([each.values for each in current])))
            current = []
    assert not current
    return found


def spans_s(found):
    return [(round(first / 24), round((first + len(values)) / 24)) for first, values in found]


@pytest.mark.parametrize("rate_hz", [10, 19.8, 50, 400])
def test_a_ramp_comes_out_exactly_however_it_was_sampled(rate_hz):
    time_s = np.r_[0, np.sort(np.random.default_rng(0).uniform(0, 10, int(10 * rate_hz))), 10]
    cells = resample(Samples(time_s, np.outer(time_s, [1, 2, -3])), 24)
    assert np.allclose(cells[:, :3], np.outer((np.arange(240) + 0.5) / 24, [1, 2, -3]), atol=1e-4)


def test_vibration_does_not_alias_into_slow_movement():
    time_s = np.arange(4000) / 400
    cells = resample(Samples(time_s, np.outer(np.sin(2 * np.pi * 47 * time_s), [1, 1, 1])), 24)
    assert np.abs(cells[:-1, 0]).max() < 0.03


def test_runs_are_the_time_in_which_every_stream_has_data():
    acc = noise(np.r_[np.arange(0, 10, 0.02), np.arange(20, 40, 0.02)])
    gyr = noise(np.r_[np.arange(2, 25, 0.05), np.arange(30, 50, 0.05)])
    assert spans_s(runs([("acc", acc), ("gyr", gyr)], KINDS)) == [(2, 10), (20, 25), (30, 40)]


@pytest.mark.parametrize(
    ("reading", "seconds", "live", "expected"),
    [
        (9.8, 30, False, [(0, 10), (40, 60)]),
        (9.8, 30, True, [(0, 20), (40, 60)]),
        (9.8, 5, False, [(0, 60)]),
        (0.0, 5, True, [(0, 10), (15, 60)]),
    ],
)
def test_a_dead_accelerometer_is_a_gap(reading, seconds, live, expected):
    acc = noise(np.arange(3000) / 50)
    acc.values[500 : 500 + 50 * seconds] = reading
    assert spans_s(runs([("acc", acc)], {"acc": Kind.ACCELERATION}, live)) == expected


@given(st.integers(0, 10**6), st.booleans())
def test_chunks_and_clock_ticks_change_nothing(seed, live):
    rng = np.random.default_rng(seed)
    streams = {}
    for name in KINDS:
        steps_s = rng.choice(
            [0, 0.02, 0.11, 0.9, 1.3, 7], 900, p=[0.02, 0.6, 0.36, 0.01, 0.005, 0.005]
        )
        streams[name] = noise(np.cumsum(steps_s), seed)
    for reading in (0, 3, 4):
        first = rng.integers(900)
        streams["acc"].values[first : first + rng.integers(300)] = reading
    chunks = []
    for name, samples in streams.items():
        cuts = np.unique([0, *rng.integers(900, size=rng.integers(200)), 900])
        chunks += [(name, samples[a:b]) for a, b in zip(cuts[:-1], cuts[1:], strict=True)]  # noqa: RUF007
    chunks.sort(key=lambda chunk: chunk[1].time_s[0])
    ticked = [step for chunk in chunks for step in ((None, chunk[1].time_s[0]), chunk)]

    whole = runs(streams.items(), KINDS, live)
    for cut in (runs(chunks, KINDS, live), runs(ticked, KINDS, live)):
        assert [first for first, _ in cut] == [first for first, _ in whole]
        assert all(np.array_equal(a, b) for (_, a), (_, b) in zip(cut, whole, strict=True))


def test_samples_from_the_past_are_refused():
    grid = Grid(KINDS, 24, 0.0, live=True)
    grid.push("acc", noise([1, 2]))
    with pytest.raises(HarkenError, match="time order"):
        grid.push("acc", noise([1.5]))
