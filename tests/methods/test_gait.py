import math
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from walker import one_after_another, walked

import harken
from harken import GaitTracker, HarkenError, Samples, analyze_gait
from harken.datasets import walks
from harken.motion.steps import DELAY_S

WALK = walked(jitter=0.02)


def turned(table, seed):
    return np.column_stack([table[:, 0], Rotation.random(None, seed).apply(table[:, 1:])])


def errors_s(found_s, true_s):
    """From each true heel strike to the nearest that was found."""
    return np.abs(true_s[:, None] - found_s).min(axis=1)


def test_a_walk_gives_its_heel_strikes_and_times():
    gait = analyze_gait(WALK.table)
    (bout,) = gait.bouts
    assert gait.steps == 60
    assert errors_s(gait.contacts_s, WALK.contacts_s).max() < 0.025
    assert bout.cadence_spm == pytest.approx(110, abs=1)
    assert (bout.step_time_s, bout.stride_time_s) == pytest.approx((60 / 110, 120 / 110), abs=0.01)
    assert bout.stride_regularity > 0.85
    assert (bout.speed_mps, bout.stride_length_m) == (None, None)


@pytest.mark.parametrize(
    ("cadence_spm", "rise_m"), [(45, 0.03), (60, 0.02), (80, 0.012), (170, 0.05)]
)
def test_slow_shuffling_and_running_steps_are_each_counted_once(cadence_spm, rise_m):
    gait = analyze_gait(walked(40, cadence_spm, rise_m=rise_m, jitter=0.02).table)
    assert gait.steps == pytest.approx(40, abs=1)
    assert gait.overall["cadence_spm"] == pytest.approx(cadence_spm, rel=0.02)


@pytest.mark.parametrize("cadence_spm", [65, 105])
def test_a_limp_shows_as_asymmetry_and_not_as_variability(cadence_spm):
    walk = walked(60, cadence_spm, asymmetry=0.3, weak_leg=0.5)
    (bout,) = analyze_gait(walk.table).bouts
    true_s = np.diff(walk.contacts_s)
    true_pct = 100 * abs(true_s[::2].mean() - true_s[1::2].mean()) / true_s.mean()
    assert bout.steps == pytest.approx(60, abs=1)
    assert bout.step_time_asymmetry_pct == pytest.approx(true_pct, abs=2)
    assert max(bout.step_time_cv_pct, bout.stride_time_cv_pct) < 1
    assert bout.step_regularity < bout.stride_regularity - 0.15


def test_variability_is_that_of_the_true_steps_and_a_pause_adds_none():
    walk = walked(200, jitter=0.05)
    step_s = np.diff(walk.contacts_s)
    stride_s = step_s[1:] + step_s[:-1]
    paused = one_after_another(walk.table[:-420], walk.table[420:])
    (bout,) = analyze_gait(paused).bouts
    assert bout.step_time_cv_pct == pytest.approx(100 * step_s.std() / step_s.mean(), rel=0.1)
    assert bout.stride_time_cv_pct == pytest.approx(100 * stride_s.std() / stride_s.mean(), rel=0.1)
    assert bout.step_time_asymmetry_pct < 1.5


def test_a_short_bout_has_a_cadence_but_no_variability():
    (bout,) = analyze_gait(walked(6).table).bouts
    assert (bout.steps, round(bout.cadence_spm)) == (6, 110)
    assert bout.stride_time_cv_pct is bout.step_time_asymmetry_pct is bout.step_regularity is None
    assert analyze_gait(walked(2).table).steps == 0


@pytest.mark.parametrize("rate_hz", [10, 100])
def test_stride_length_is_the_pendulums(rate_hz):
    (bout,) = analyze_gait(walked(rise_m=0.04, rate_hz=rate_hz).table, height_m=1.7).bouts
    stride_m = 2 * 1.25 * 2 * math.sqrt(2 * 0.53 * 1.7 * 0.04 - 0.04**2)
    assert bout.stride_length_m == pytest.approx(stride_m, rel=0.04)
    assert bout.speed_mps == pytest.approx(stride_m * 110 / 120, rel=0.04)


def test_running_has_no_speed():
    assert analyze_gait(walked(40, 170).table, height_m=1.7).overall["speed_mps"] is None


@pytest.mark.parametrize("height", [172, 5.7, 0, -1.7, math.nan, math.inf])
def test_a_height_that_is_not_in_metres_is_refused(height):
    with pytest.raises(HarkenError, match="must be in metres"):
        analyze_gait(WALK.table, height_m=height)


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_turning_the_device_between_bouts_changes_nothing(seed):
    upright = analyze_gait(one_after_another(WALK.table, WALK.table), height_m=1.7)
    table = one_after_another(turned(WALK.table, seed), turned(WALK.table, seed + 1))
    gait = analyze_gait(table, height_m=1.7)
    assert gait.contacts_s == pytest.approx(upright.contacts_s, abs=0.002)
    assert gait.overall == pytest.approx(upright.overall, rel=0.01)


@settings(max_examples=20)
@given(st.floats(10, 400), st.integers(0, 10**6))
def test_any_rate_and_uneven_sampling_give_the_same_walk(rate_hz, seed):
    fine = walked(40, rate_hz=2000).table
    time_s = np.cumsum(np.random.default_rng(seed).uniform(0.6, 1.4, int(31 * rate_hz))) / rate_hz
    gait = analyze_gait(fine[np.searchsorted(fine[:-1, 0], time_s[time_s < fine[-1, 0]])])
    assert gait.steps == pytest.approx(40, abs=1)
    assert gait.overall["cadence_spm"] == pytest.approx(110, abs=1.5)


@pytest.fixture(scope="module")
def outing():
    """Three walks, of which the last has a gap."""
    slow = walked(90, 70, jitter=0.05, asymmetry=0.1, seed=1).table
    table = one_after_another(slow, turned(walked(9, 125).table, 0), walked(200, jitter=0.03).table)
    table = table[(table[:, 0] < 170) | (table[:, 0] > 171.5)]
    return Samples(table[:, 0], table[:, 1:].astype(np.float32))


def tracked(samples, cuts):
    """Each bout, with the time at which it was told."""
    tracker, told = GaitTracker(0.0, 1.7), []
    for rows in filter(len, np.split(np.arange(len(samples)), sorted(cuts))):
        tracker.push(samples[rows])
        told += [(bout, samples.time_s[rows[-1]]) for bout in tracker.pull().bouts]
    tracker.advance(math.inf)
    return told + [(bout, samples.time_s[-1]) for bout in tracker.pull().bouts]


@settings(max_examples=15)
@given(st.lists(st.integers(0, 22_000), min_size=1, max_size=25))
def test_chunks_change_nothing(outing, cuts):
    whole, cut = ([bout for bout, _ in tracked(outing, each)] for each in ([], cuts))
    assert len(whole) == 4
    for one, other in zip(whole, cut, strict=True):
        np.testing.assert_equal(astuple(one), astuple(other))


def test_a_live_bout_is_told_soon_after_it_ends(outing):
    told = tracked(outing, range(0, len(outing), 100))
    assert max(told_s - bout.end_s for bout, told_s in told) < DELAY_S + 5


@pytest.mark.parametrize("values", [[[9.8, 0, math.nan]], [[9.8, 0]]])
def test_a_tracker_refuses_samples_that_are_not_whole(values):
    with pytest.raises(HarkenError, match="three finite values"):
        GaitTracker(0.0).push(Samples(np.zeros(1), np.array(values)))


def test_nothing_is_counted_across_a_gap():
    time_s = WALK.table[:, 0]
    gait = analyze_gait(WALK.table[(time_s < 20) | (time_s > 21.5)])
    before, after = gait.bouts
    assert before.end_s < 20 < 21.5 < after.start_s
    assert gait.steps == pytest.approx(57, abs=1)
    assert np.diff(gait.recorded_s).sum() == pytest.approx(time_s[-1] - 1.5, abs=0.1)


def test_steps_lost_in_short_dropouts_do_not_slow_the_cadence():
    table = walked(120).table
    (bout,) = analyze_gait(table[table[:, 0] % 7 < 6.15]).bouts
    assert bout.cadence_spm == pytest.approx(110, abs=1.5)


@pytest.mark.parametrize(("seconds", "noise_mps2"), [(0.05, 0.03), (30, 0), (60, 0.03), (300, 2)])
def test_rest_and_shaking_have_no_steps(seconds, noise_mps2):
    acc = np.random.default_rng(0).normal([0, 0, 9.8], noise_mps2, (round(100 * seconds), 3))
    gait = analyze_gait(acc, rate_hz=100)
    assert (gait.steps, gait.bouts, gait.overall["cadence_spm"]) == (0, (), None)
    assert len(gait.to_frame()) == len(gait.contacts_frame()) == 0


def test_changes_of_posture_and_a_fall_are_not_steps(stranger):
    contacts_s = analyze_gait(stranger.recording).contacts_s
    walks_s = np.array([e[:2] for e in stranger.episodes if e.label == "walking"])
    near = (contacts_s[:, None] > walks_s[:, 0] - 0.7) & (contacts_s[:, None] < walks_s[:, 1] + 0.7)
    assert len(contacts_s) > 55
    assert near.any(axis=1).all()


def test_a_prediction_counts_steps_only_when_asked(stranger):
    prediction = harken.predict("waist", stranger.recording)
    assert "gait" not in vars(prediction)
    assert prediction.gait.steps == analyze_gait(stranger.recording).steps


def real(archive, load):
    if not archive.find():
        pytest.skip(f"{archive.name} is not in the folder that HARKEN_DATA names")
    return load()


def test_real_heel_strikes_are_found_on_time():
    trials = real(walks.IPOL, walks.load_ipol)
    errors = np.concatenate(
        [errors_s(analyze_gait(walk.recording).contacts_s, walk.contacts_s) for walk in trials]
    )
    assert len(trials) == 38
    assert np.mean(errors <= 0.15) > 0.93
    assert errors[errors <= 0.15].mean() < 0.025


def test_real_phones_count_steps_wherever_they_are_carried():
    trials = real(walks.OXFORD, walks.load_oxford)
    errors = [abs(analyze_gait(walk.recording).steps / walk.steps - 1) for walk in trials]
    assert len(errors) == 12
    assert np.mean(errors) < 0.0075


def test_real_straight_walks_have_the_references_speed():
    trials = real(walks.MOBILISED, walks.load_mobilised)
    straight = [walk for walk in trials if len(walk.bouts) == 1]
    assert len(straight) == 4
    for walk in straight:
        (bout,) = analyze_gait(walk.recording, height_m=walk.height_m).bouts
        assert bout.speed_mps == pytest.approx(walk.bouts[0].speed_mps, abs=0.1)
        assert bout.cadence_spm == pytest.approx(walk.bouts[0].cadence_spm, abs=3)
