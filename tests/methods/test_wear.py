"""A device on a table is not worn; a person who lies still, or has fallen, wears it."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import harken
from harken import Samples, Tracker
from harken.data.recording import Recording, Signal
from harken.data.units import Kind
from harken.datasets.simulation import simulate
from harken.report.tables import falls_sentence

RATE_HZ = 25
FLAT, TILTED = (0.1, -0.2, -9.8), (6.0, 0.0, 7.75)
WAIST = harken.load_model("waist")


def acted(*script):
    return simulate(script, rate_hz=RATE_HZ).recording.streams[0][:].values


def still(seconds, gravity=FLAT, breath_mps2=0.0):
    time_s = np.arange(seconds * RATE_HZ) / RATE_HZ
    noise = np.random.default_rng(seconds).normal(0, 0.04, (len(time_s), 3))
    return gravity + noise + breath_mps2 * np.sin(2 * np.pi * 0.25 * time_s)[:, None] * [1, 0, 0]


def recording(*parts):
    return Recording(
        "r", (Signal.evenly_sampled(Kind.ACCELERATION, np.concatenate(parts), RATE_HZ),)
    )


def unworn_s(recorded, model=WAIST, **options):
    episodes = harken.predict(model, recorded, **options).episodes.activities
    assert all(a.end_s == b.start_s for a, b in pairwise(episodes))
    return [(round(e.start_s), round(e.end_s)) for e in episodes if e.label == "not_worn"]


WALK, FALL = acted(("walking", 30)), acted(("walking", 10), ("fall", 1.2), ("lying", 3.8))
PUT_DOWN = recording(WALK, still(300), WALK)


def test_a_device_on_a_table_is_not_worn_from_when_it_was_put_down():
    assert unworn_s(PUT_DOWN) == [(30, 330)]
    assert unworn_s(PUT_DOWN, live=True) == [(150, 330)]
    prediction = harken.predict(WAIST, recording(still(200)))
    assert [episode.label for episode in prediction.episodes] == ["not_worn"]
    assert falls_sentence(prediction).endswith("not worn for 3 min 20 s")


def test_a_tilted_device_takes_half_an_hour():
    assert unworn_s(recording(WALK, still(1500, TILTED), WALK)) == []
    assert unworn_s(recording(WALK, still(1900, TILTED), WALK)) == [(30, 1930)]


def test_someone_who_breathes_wears_it():
    assert unworn_s(recording(WALK, still(2000, breath_mps2=0.04))) == []


@pytest.mark.parametrize("live", [False, True])
def test_stillness_after_a_fall_is_never_not_worn(live):
    stirring = [part for _ in range(30) for part in (still(70, TILTED), WALK[: 5 * RATE_HZ])]
    assert unworn_s(recording(FALL, still(2000), *stirring, still(300)), live=live) == []


def test_a_model_without_a_fall_detector_is_as_careful():
    assert unworn_s(recording(FALL, still(300)), replace(WAIST, fall_detectors=())) == []


def test_after_walking_again_it_can_be_put_down():
    assert unworn_s(recording(FALL, WALK, WALK, WALK, still(200))) == [(105, 305)]


def test_a_gap_beside_a_rest_stays_no_data():
    samples = PUT_DOWN.streams[0][:]
    kept = samples[(samples.time_s < 200) | (samples.time_s >= 330)]
    episodes = harken.predict(WAIST, Recording("r", (Signal(Kind.ACCELERATION, kept),))).episodes
    seconds = episodes.seconds_by_label()
    assert (seconds["not_worn"], seconds["no_data"]) == pytest.approx((170, 130), abs=0.2)


@settings(max_examples=6)
@given(st.integers(0, 10**6), st.booleans())
def test_chunking_never_changes_the_answer(seed, live):
    recorded = recording(WALK, still(150), WALK[:40], still(200), FALL, still(150))
    samples, rng = recorded.streams[0][:], np.random.default_rng(seed)
    cuts = np.unique([0, *rng.integers(len(samples), size=rng.integers(600)), len(samples)])
    tracker, episodes = Tracker(WAIST, 0.0, live=live), []
    for first, stop in pairwise(cuts):
        if rng.random() < 0.5:
            episodes += tracker.advance(samples.time_s[first]).episodes
        episodes += tracker.push("acc", samples[first:stop]).episodes
    episodes += tracker.finish(recorded.end_s).episodes
    assert tuple(sorted(episodes)) == harken.predict(WAIST, recorded, live=live).episodes
    assert [episode.label for episode in episodes].count("not_worn") == 2


def test_a_live_tracker_says_so_while_it_lasts():
    tracker, samples = Tracker(WAIST, 0.0), PUT_DOWN.streams[0][:]
    tracker.push("acc", Samples(samples.time_s[:5000], samples.values[:5000]))
    assert tracker.current.label == "not_worn"


@pytest.mark.parametrize("values", [np.full((1, 3), np.nan), np.zeros((1, 2))])
def test_a_sample_that_is_not_whole_is_refused(values):
    with pytest.raises(harken.HarkenError, match="three finite"):
        Tracker(WAIST, 0.0).push("acc", Samples(np.array([3.0]), values))


def test_nobody_in_a_real_set_is_taken_for_a_table(public):
    assert [item.recording.name for item in public("uci-hapt") if unworn_s(item.recording)] == []
