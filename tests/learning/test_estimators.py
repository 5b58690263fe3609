from dataclasses import replace

import lightgbm
import numpy as np
import pytest
from scipy.special import expit
from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from harken.learning.committee_training import CommitteeClassifier
from harken.learning.dependence import IndependentFeatures
from harken.learning.elm import ExtremeLearningMachine
from harken.learning.networks.dbn import DeepBeliefNetwork
from harken.learning.networks.rbm import RBM
from harken.learning.scaling import MinMax
from harken.learning.trees import Trees
from harken.learning.vote import soft_vote

RNG = np.random.default_rng(0)
FEATURES = RNG.normal(size=(600, 7)).astype(np.float32)
LABELS = FEATURES[:, 0] * FEATURES[:, 1] > 0


@parametrize_with_checks(
    [
        CommitteeClassifier(members=2, steps=96, batch_size=32, units=16, learning_rate=0.02),
        ExtremeLearningMachine(units=20),
        DeepBeliefNetwork(units=8, layers=1, pretraining_epochs=1, epochs=3, learning_rate=0.1),
        RBM(units=4, epochs=1),
        IndependentFeatures(),
    ]
)
def test_it_is_a_scikit_learn_estimator(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


def test_a_member_knows_nothing_of_the_fold_it_left_out():
    coin = RNG.integers(2, size=200)
    noise, folds = RNG.normal(size=(200, 60)), np.arange(200) % 4
    committee = CommitteeClassifier(steps=120).fit(noise, coin, folds).committee_
    right = committee.probabilities(noise, member=0).argmax(axis=1) == coin
    assert right[folds != 0].mean() > 0.95
    assert right[folds == 0].mean() < 0.7


def test_an_elm_is_ridge_regression_on_a_sigmoid_layer():
    elm = ExtremeLearningMachine(regularisation=0.3).fit(FEATURES, LABELS)
    hidden = expit(FEATURES @ elm.weights_.input_weights + elm.weights_.biases)
    ridge = Ridge(0.3, fit_intercept=False).fit(hidden, np.eye(2)[LABELS.astype(int)])
    assert hidden.shape == (600, 150)
    assert np.allclose(elm.decision_values(FEATURES), ridge.predict(hidden))


def test_bats_pick_a_better_layer_than_chance_does():
    def score(generations):
        elm, side = ExtremeLearningMachine(units=2, generations=generations), FEATURES[:, 3] > 0
        return elm.fit(FEATURES[:400], side[:400]).score(FEATURES[400:], side[400:])

    assert score(60) > 0.9
    assert score(0) < 0.8


def test_the_soft_vote_is_scikit_learns():
    voters = [("a", GaussianNB()), ("b", LogisticRegression())]
    theirs = VotingClassifier(voters, voting="soft", weights=[1, 3]).fit(FEATURES, LABELS)
    votes = [voter.predict_proba(FEATURES) for voter in theirs.estimators_]
    assert np.allclose(soft_vote(votes, [1, 3]), theirs.predict_proba(FEATURES))
    assert soft_vote([[[0.6, 0.4]], [[0.1, 0.9]]]).argmax() == 1


def test_min_max_scaling_is_scikit_learns_for_each_channel_of_a_window():
    expected = MinMaxScaler(clip=True).fit(FEATURES[:100]).transform(FEATURES)
    windows = FEATURES.reshape(60, 10, 7)
    assert np.allclose(MinMax.fit(windows[:10])(windows).reshape(600, 7), expected, atol=1e-6)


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
