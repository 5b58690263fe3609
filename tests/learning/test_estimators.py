from dataclasses import replace

import lightgbm
import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from harken.learning.committee_training import CommitteeClassifier
from harken.learning.trees import Trees

RNG = np.random.default_rng(0)
FEATURES = RNG.normal(size=(600, 7)).astype(np.float32)
LABELS = FEATURES[:, 0] * FEATURES[:, 1] > 0


@parametrize_with_checks(
    [CommitteeClassifier(members=2, steps=96, batch_size=32, units=16, learning_rate=0.02)]
)
def test_the_committee_is_a_scikit_learn_classifier(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


def test_a_member_knows_nothing_of_the_fold_it_left_out():
    coin = RNG.integers(2, size=200)
    noise, folds = RNG.normal(size=(200, 60)), np.arange(200) % 4
    committee = CommitteeClassifier(steps=120).fit(noise, coin, folds).committee_
    right = committee.probabilities(noise, member=0).argmax(axis=1) == coin
    assert right[folds != 0].mean() > 0.95
    assert right[folds == 0].mean() < 0.7


@pytest.fixture(scope="module")
def boosters():
    settings = [{"objective": "binary", "verbose": -1, "num_leaves": leaves} for leaves in (4, 9)]
    return [lightgbm.train(each, lightgbm.Dataset(FEATURES, LABELS), 20) for each in settings]


def test_trees_give_lightgbms_own_scores(boosters):
    trees = Trees.from_lightgbm([booster.dump_model() for booster in boosters])
    expected = np.mean([booster.predict(FEATURES, raw_score=True) for booster in boosters], axis=0)
    assert np.allclose(trees.scores(FEATURES), expected)


@pytest.mark.parametrize("child", [0, -5, 10**6])
def test_a_tree_that_loops_or_points_outside_is_refused(boosters, child):
    trees = Trees.from_lightgbm([boosters[0].dump_model()])
    with pytest.raises(ValueError, match="outside"):
        replace(trees, right=np.r_[child, trees.right[1:]].astype(np.int32))
