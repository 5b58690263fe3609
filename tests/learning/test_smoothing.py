from itertools import product

import numpy as np
import pytest

from harken.data.episodes import UNLABELLED, Episode, Episodes
from harken.learning.calibration import Calibration
from harken.learning.smoothing import Smoother
from harken.learning.states import States, learn_transitions
from harken.signals.resampling import Piece


def by_enumeration(evidence, transitions, row):
    posterior = np.zeros(len(transitions))
    for path in product(range(len(transitions)), repeat=len(evidence)):
        steps = transitions[path[:-1], path[1:]].prod()
        posterior[path[row]] += steps * evidence[range(len(path)), path].prod()
    return posterior / posterior.sum()


@pytest.mark.parametrize("lag", [1, 2, 10])
def test_posteriors_equal_the_sum_over_every_path(lag):
    rng = np.random.default_rng(0)
    evidence, transitions = rng.random((6, 3)), rng.dirichlet(np.ones(3), 3)
    smoothed = Smoother(transitions, lag=lag).push(Piece(0, evidence, True)).values
    expected = [by_enumeration(evidence[: row + lag + 1], transitions, row) for row in range(6)]
    assert np.allclose(smoothed, expected)


def test_brief_activities_get_phases_in_order():
    episodes = Episodes([Episode(0, 20, "sitting"), Episode(20, 24, "rising")])
    states = States.of(["rising", "sitting"], [episodes])
    assert states.label_of_state.tolist() == [0, 0, 0, 0, 1]
    assert states.at(episodes, np.arange(19.5, 25)).tolist() == [4, 0, 1, 2, 3, UNLABELLED]


def test_a_recording_per_activity_still_allows_a_change():
    transitions = learn_transitions([np.zeros(100, int), np.ones(100, int)], np.arange(2))
    assert transitions[0, 1] == pytest.approx(0.005, rel=0.05)


def test_calibration_undoes_overconfidence():
    rng = np.random.default_rng(0)
    true = rng.dirichlet(np.ones(4) * 0.6, 6000)
    outcomes = (true.cumsum(axis=1) < rng.random((6000, 1))).sum(axis=1)
    overconfident = true**3 / (true**3).sum(axis=1, keepdims=True)
    calibrated = Calibration.fit(overconfident, outcomes)(overconfident)
    assert np.abs(calibrated - true).mean() < 0.01
