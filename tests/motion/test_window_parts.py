import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import pearsonr, skew

from harken.motion.gait_cycles import (
    cut_gait_cycles,
    find_gait_cycles,
    sliding_correlation,
    strides_in,
)
from harken.motion.random_turns import RandomTurns
from harken.motion.window_features import window_features

RNG = np.random.default_rng(0)


def walk(time_s, stride_s):
    """Two impacts a stride, the harder at its start, and one sway."""
    phase = 2 * np.pi * time_s / stride_s
    up = 9 + 3 * np.exp(3 * (np.cos(2 * phase) - 1)) + 0.6 * np.cos(phase)
    return np.column_stack([up, np.sin(phase), 0.8 * np.sin(2 * phase)])


def test_the_sliding_correlation_is_pearsons():
    series = RNG.normal(size=100).cumsum()
    found = sliding_correlation(series[None, :, None], np.array([3, 40]))[0]
    assert found == pytest.approx([pearsonr(series[:-k], series[k:])[0] for k in (3, 40)])


@given(st.floats(0.85, 1.5), st.floats(0, 2), st.sampled_from([25, 50, 100]))
def test_a_known_stride_is_found_and_not_a_step_or_two_strides(stride_s, start_s, rate_hz):
    window = walk(start_s + np.arange(round(2.56 * rate_hz)) / rate_hz, stride_s)
    (length,), (correlation,) = strides_in(window[None], rate_hz)
    assert length / rate_hz == pytest.approx(stride_s, abs=0.015)
    assert correlation > 0.9


def test_cycles_run_from_impact_to_impact_and_only_while_walking():
    time_s = np.arange(0, 42, 0.02)
    walking = (time_s > 10.7) & (time_s < 33.3)
    acc = np.where(walking[:, None], walk(time_s, 1.1), [9.8, 0, 0]) + RNG.normal(
        0, 0.05, (2100, 3)
    )
    cycles = np.array(find_gait_cycles(acc, 50))
    assert 18 <= len(cycles) <= 20
    assert 10.7 < cycles[0, 0] < cycles[-1, 1] < 33.3
    assert cycles[:, :2] / 1.1 == pytest.approx((cycles[:, :2] / 1.1).round(), abs=0.04)
    assert np.array_equal(cycles[1:, 0], cycles[:-1, 1])


@pytest.mark.parametrize("samples", [0, 20, 3000])
def test_noise_has_no_cycles(samples):
    assert find_gait_cycles(RNG.normal(5, 2, (samples, 3)), 50) == []


def test_real_walking_has_cycles_and_real_rest_has_none(public):
    covered_s = {"walking": np.zeros(2), "sitting": np.zeros(2), "lying": np.zeros(2)}
    for item in public("uci-hapt").items[::6]:
        for start_s, end_s, label, _ in item.episodes:
            if label in covered_s:
                cycles = find_gait_cycles(
                    item.recording.streams[0].between(start_s, end_s).values, 50
                )
                covered_s[label] += sum(c.end_s - c.start_s for c in cycles), end_s - start_s
    shares = {label: cycles_s / all_s for label, (cycles_s, all_s) in covered_s.items()}
    assert shares["walking"] > 0.85
    assert shares["sitting"] + shares["lying"] < 0.01


def test_cut_cycles_are_the_same_at_any_phase_and_pace_and_noise_stays_as_it_is():
    time_s = np.arange(128) / 50
    noise = RNG.normal(size=(128, 3))
    cut = cut_gait_cycles([walk(time_s + 0.7, 1.0), walk(time_s + 0.92, 1.4), noise], 50)
    assert np.allclose(cut[:2, :, :3], walk(np.arange(128), 64), atol=0.15)
    assert cut[:, 0, 3] == pytest.approx([1.0, 1.4, 0], abs=0.01)
    assert np.allclose(cut[2, :, :3], noise)


def test_window_features_hold_the_usual_statistics_and_are_finite_for_a_dead_channel():
    windows = RNG.gamma(2, size=(300, 128, 6))
    windows[:, :, 3:] = 0
    features, x = window_features(windows), windows[:, :, 0]
    correlation = pearsonr(x, windows[:, :, 1], axis=1)[0]
    for expected in (x.mean(1), np.log(x.std(1)), np.arcsinh(skew(x, axis=1)), correlation):
        assert np.isclose(features, expected[:, None], atol=1e-4).all(axis=0).any()
    assert np.isfinite(features).all()


def test_a_random_turn_moves_all_sensors_alike_and_leaves_the_rest():
    windows = torch.randn(5, 20, 7, generator=torch.Generator().manual_seed(0))
    turned = RandomTurns(strength=0)(windows)

    def dot(each):
        return (each[..., :3] * each[..., 3:6]).sum(dim=2)

    assert torch.allclose(dot(turned), dot(windows), atol=1e-4)
    assert torch.equal(turned[..., 6], windows[..., 6])
    assert not torch.allclose(turned, windows, atol=0.01)
