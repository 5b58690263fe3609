from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy.special import expit, logsumexp, softmax
from sklearn.model_selection import cross_val_score
from sklearn.neural_network import BernoulliRBM
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from torch import nn

from harken import HarkenError
from harken.learning.networks.conv_recurrent import ConvRecurrentNetwork, Spatial
from harken.learning.networks.dbn import DeepBeliefNetwork
from harken.learning.networks.loop import classification, seeded, train_network
from harken.learning.networks.lstm import LSTMClassifier
from harken.learning.networks.rbm import RBM, Machine, contrastive_divergence

RNG = np.random.default_rng(0)
RISING = RNG.integers(2, size=240)
#: Both classes have the same values, so only their order in time tells them apart.
RAMPS = np.linspace(-1, 1, 32)[:, None] * (2 * RISING - 1)[:, None, None] + RNG.normal(
    0, 0.5, (240, 32, 3)
)
STATES = np.array(list(product([0.0, 1.0], repeat=6)))
PATTERNS = np.array([[1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]], float)


def schedule(**changes):
    usual = {"epochs": 60, "batch_size": 16, "learning_rate": 0.02, "patience": 4}
    return SimpleNamespace(**usual | changes)


def test_training_stops_early_and_keeps_the_best_epoch():
    noise, coin = RNG.normal(size=(120, 30)).astype(np.float32), RNG.integers(2, size=120)
    held_out = np.arange(120) >= 80
    with seeded(0):
        network = nn.Linear(30, 2)
        curve = train_network(network, noise, coin, held_out, schedule(), classification)
    assert len(curve.held_out_loss) == curve.best_epoch + 4 < 60
    assert curve.training_loss[-1] < curve.training_loss[0]
    kept = classification(network, torch.tensor(noise[held_out]), torch.tensor(coin[held_out]))
    assert kept.loss.item() == pytest.approx(min(curve.held_out_loss), rel=1e-4)


def test_held_out_rows_are_never_trained_on():
    trained_on = set()

    def spy(network, inputs, targets):
        trained_on.update(inputs.flatten().tolist() if network.training else ())
        return classification(network, inputs, targets)

    rows = np.arange(50, dtype=np.float32)[:, None]
    train_network(nn.Linear(1, 2), rows, np.arange(50) % 2, rows[:, 0] < 9, schedule(epochs=2), spy)
    assert trained_on == set(range(9, 50))


def test_divergence_is_an_error_and_not_a_model():
    huge = np.full((20, 1), np.inf, np.float32)
    with pytest.raises(HarkenError, match="diverged"):
        train_network(
            nn.Linear(1, 2), huge, np.arange(20) % 2, np.arange(20) < 4, schedule(), classification
        )


def test_a_seed_decides_the_result_and_leaves_the_callers_generator_alone():
    before = torch.get_rng_state()
    first, again, other = (
        LSTMClassifier(epochs=2, random_state=seed).fit(RAMPS, RISING).predict_proba(RAMPS)
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)
    assert torch.equal(before, torch.get_rng_state())


def test_the_lstm_computes_the_papers_equations():
    lstm = LSTMClassifier(units=5, samples_per_step=1, epochs=1).fit(RAMPS, RISING)
    w = {name.rpartition(".")[2]: each for name, each in lstm.to_arrays("lstm").items()}
    hidden = cell = total = np.zeros((len(RAMPS), 5))
    for x in ((RAMPS - w["mean"]) / w["spread"]).swapaxes(0, 1):
        gates = x @ w["weight_ih_l0"].T + hidden @ w["weight_hh_l0"].T
        i, f, g, o = np.hsplit(gates + w["bias_ih_l0"] + w["bias_hh_l0"], 4)
        cell = expit(f) * cell + expit(i) * np.tanh(g)
        hidden = expit(o) * np.tanh(cell)
        total = total + hidden
    expected = softmax(total / 32 @ w["weight"].T + w["bias"], axis=1)
    assert np.allclose(lstm.predict_proba(RAMPS), expected, atol=1e-6)


@pytest.mark.parametrize(
    "classifier",
    [
        LSTMClassifier(samples_per_step=5, epochs=6),
        ConvRecurrentNetwork(filters=4, units=8, epochs=4),
        ConvRecurrentNetwork(filters=4, units=8, epochs=4, recurrent="lstm"),
        make_pipeline(ConvRecurrentNetwork(filters=4, units=8, epochs=4, recurrent=None), SVC()),
    ],
)
def test_order_in_time_is_learned_inside_scikit_learn(classifier):
    assert cross_val_score(classifier, RAMPS, np.array(["up", "down"])[RISING], cv=2).min() > 0.95


def test_the_features_are_the_cnns_beside_the_grus_and_feed_the_head():
    fitted = ConvRecurrentNetwork(filters=4, units=8, epochs=1).fit(RAMPS, RISING)
    features, w = fitted.transform(RAMPS), fitted.to_arrays("n")
    assert features.shape == (240, 16)
    head = softmax(features @ w["n/3.weight"].T + w["n/3.bias"], axis=1)
    assert np.allclose(head, fitted.predict_proba(RAMPS))

    gru = {name.rpartition(".")[2]: each for name, each in w.items() if "cells" in name}
    hidden = total = np.zeros((240, 8))
    for x in ((RAMPS - w["n/0.mean"]) / w["n/0.spread"]).reshape(240, 4, 24).swapaxes(0, 1):
        given = np.hsplit(x @ gru["weight_ih_l0"].T + gru["bias_ih_l0"], 3)
        kept = np.hsplit(hidden @ gru["weight_hh_l0"].T + gru["bias_hh_l0"], 3)
        reset, update = expit(given[0] + kept[0]), expit(given[1] + kept[1])
        hidden = update * hidden + (1 - update) * np.tanh(given[2] + reset * kept[2])
        total = total + hidden
    assert np.allclose(features[:, 8:], total / 4, atol=1e-6)
    with pytest.raises(ValueError, match="shape"):
        fitted.transform(RAMPS[:, :, :2])


@pytest.mark.parametrize(("steps", "channels"), [(128, 6), (128, 37), (9, 3), (1, 1)])
def test_the_cnn_has_the_papers_six_layers_for_any_window(steps, channels):
    spatial = Spatial(steps, channels, filters=2, outputs=5)
    kinds = [type(layer) for layer in spatial.layers if type(layer) in {nn.Conv2d, nn.BatchNorm2d}]
    assert kinds == [nn.Conv2d] * 4 + [nn.BatchNorm2d, nn.Conv2d, nn.BatchNorm2d, nn.Conv2d]
    assert spatial(torch.ones(3, steps, channels)).shape == (3, 5)


def log_odds(visible, weights, hidden_bias, visible_bias):
    """Of each visible state, summed over every hidden one by brute force."""
    hidden = np.array(list(product([0, 1], repeat=len(hidden_bias))))
    energy = (
        -(visible @ visible_bias)[:, None] - hidden @ hidden_bias - visible @ (hidden @ weights).T
    )
    return logsumexp(-energy, axis=1)


def test_free_energy_and_the_cd_gradient_match_their_definitions():
    with seeded(0):
        machine = Machine(6, 3).double().eval()
    weights, hidden_bias, visible_bias = (
        each.detach().numpy() for each in (machine.up.weight, machine.up.bias, machine.visible_bias)
    )
    expected = -log_odds(STATES, weights, hidden_bias, visible_bias)
    assert np.allclose(machine.free_energy(torch.tensor(STATES)).detach(), expected)

    contrastive_divergence(machine, torch.tensor(PATTERNS), None).loss.backward()
    seen = expit(PATTERNS @ weights.T + hidden_bias)
    imagined = expit(seen @ weights + visible_bias)
    step = (seen.T @ PATTERNS - expit(imagined @ weights.T + hidden_bias).T @ imagined) / 2
    assert np.allclose(-machine.up.weight.grad, step)


def test_an_rbm_learns_the_distribution_and_transforms_as_scikit_learns_does():
    rbm = RBM(units=4, epochs=40, learning_rate=0.05).fit(np.tile(PATTERNS, (100, 1)))
    chances = softmax(log_odds(STATES, rbm.weights_, rbm.hidden_bias_, rbm.visible_bias_))
    assert chances[[0b111000, 0b000111]].sum() > 0.8
    theirs = BernoulliRBM(4)
    theirs.components_, theirs.intercept_hidden_ = rbm.weights_, rbm.hidden_bias_
    assert np.allclose(rbm.transform(STATES), theirs.transform(STATES))


def test_a_belief_network_starts_from_its_stacked_machines_and_then_learns_xor():
    points = np.clip(RNG.integers(2, size=(400, 2)) + RNG.normal(0, 0.1, (400, 2)), 0, 1)
    xor = points.round().sum(axis=1) == 1
    frozen = DeepBeliefNetwork(units=8, epochs=1, learning_rate=0).fit(points, xor)
    first, second = frozen.machines_
    stacked = second.transform(first.transform(points))
    assert np.allclose(frozen.network_[:-1](torch.tensor(points)).detach(), stacked, atol=1e-6)
    tuned = DeepBeliefNetwork(units=16, learning_rate=0.1, dropout=0, patience=50).fit(points, xor)
    assert tuned.score(points, xor) == 1
