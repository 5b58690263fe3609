import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from harken.motion.activity_features import BLOCKS_AFTER, BLOCKS_BEFORE
from harken.motion.blocks import BLOCK_CELLS, RATE_HZ, lagged_products, to_blocks
from harken.motion.devices import DeviceLayout, WornDevices
from harken.motion.impact_features import impact_features
from harken.motion.impacts import find_impacts, windows_around
from harken.signals.resampling import resample

rotations = st.integers(0, 10**6).map(
    lambda seed: Rotation.from_quat(np.random.default_rng(seed).normal(size=4)).as_matrix()
)


def turn(cells, rotation):
    return np.concatenate([cells[..., :3] @ rotation, cells[..., 3:]], axis=-1, dtype=np.float32)


def test_lagged_products_are_block_means_of_plain_products():
    cells = np.random.default_rng(0).normal(size=(120, 2)).astype(np.float32)
    found = lagged_products(to_blocks(cells), [(0, 1, 17)])[0]
    assert np.allclose(
        found[2:], (cells[24:, 0] * cells[7:-17, 1]).reshape(-1, 12).mean(1), atol=1e-6
    )


@pytest.mark.parametrize("any_orientation", [False, True])
def test_a_block_needs_no_more_context_than_is_stated_even_at_the_ends(any_orientation):
    cells = np.random.default_rng(0).normal(4, 3, (40 * BLOCK_CELLS, 2, 4)).astype(np.float32)
    whole, by_block = (
        WornDevices([DeviceLayout(0, 1)], any_orientation=any_orientation) for _ in range(2)
    )
    for block, expected in enumerate(whole.features(cells).values):
        first = max(block - BLOCKS_BEFORE, 0)
        frame = cells[first * BLOCK_CELLS : (block + 1 + BLOCKS_AFTER) * BLOCK_CELLS]
        own = slice(block - first, block - first + 1)
        assert np.array_equal(by_block.features(frame, own).values[0], expected)


@given(rotations)
def test_features_for_any_orientation_ignore_how_the_device_is_turned(stranger, rotation):
    acc = resample(stranger.recording.streams[0][:], RATE_HZ)
    cells = np.stack([acc, np.gradient(acc[::-1], axis=0)], axis=1)

    def features(cells):
        return WornDevices([DeviceLayout(0, 1)], any_orientation=True).features(cells).values

    assert np.allclose(features(turn(cells, rotation)), features(cells), atol=0.005)


@given(rotations)
def test_impacts_ignore_how_the_device_is_turned(stranger, rotation):
    cells = resample(stranger.recording.streams[0][:], RATE_HZ)
    impacts, peaks_g = find_impacts(cells)
    assert stranger.falls[0].start_s < impacts[peaks_g.argmax()] / RATE_HZ < stranger.falls[0].end_s
    turned = turn(cells, rotation)
    assert np.array_equal(find_impacts(turned)[0], impacts)
    plain, moved = (impact_features(windows_around(each, impacts)) for each in (cells, turned))
    assert np.allclose(plain, moved, atol=1e-3)
