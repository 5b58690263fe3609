import math
from collections import Counter

import numpy as np
import optuna
import pytest
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from harken.search.samplers import ArithmeticSampler, BatSampler
from harken.search.unit_interval import from_unit, to_unit

both = pytest.mark.parametrize("sampler", [BatSampler, ArithmeticSampler])


def loss(trial):
    return (
        (trial.suggest_float("x", -5, 5) - 2) ** 2
        + (math.log10(trial.suggest_float("rate", 1e-6, 1, log=True)) + 4) ** 2
        + abs(trial.suggest_int("units", 1, 9) - 7)
        + (trial.suggest_categorical("kind", ["a", None, "c"]) is not None)
        + trial.suggest_int("fixed", 0, 0)
    )


@both
@pytest.mark.parametrize(("direction", "sign"), [("minimize", 1), ("maximize", -1)])
def test_every_kind_of_setting_is_optimised(sampler, direction, sign):
    study = optuna.create_study(direction=direction, sampler=sampler(trials=400, seed=0))
    study.optimize(lambda trial: sign * loss(trial), 400)
    assert (study.best_params["units"], study.best_params["kind"]) == (7, None)
    assert abs(study.best_value) < 0.05


@both
def test_a_new_sampler_goes_on_as_the_old_one_would_have(sampler):
    whole, broken = (optuna.create_study(sampler=sampler(population=4, seed=1)) for _ in range(2))
    whole.optimize(loss, 20)
    broken.optimize(loss, 10)
    broken.sampler = sampler(population=4, seed=1)
    broken.optimize(loss, 10)
    assert [trial.params for trial in broken.trials] == [trial.params for trial in whole.trials]


@both
def test_pruned_and_failed_trials_and_conditional_settings_do_no_harm(sampler):
    def objective(trial):
        if trial.number % 7 == 3:
            raise RuntimeError
        x = trial.suggest_float("x", 0, 1)
        if x > 0.8:
            raise optuna.TrialPruned
        return abs(x - 0.3) + (trial.suggest_float("only_left", 0, 1e-9) if x < 0.5 else 0)

    study = optuna.create_study(sampler=sampler(seed=0))
    study.optimize(objective, 100, catch=RuntimeError)
    assert study.best_value < 0.02


@pytest.mark.parametrize(
    ("distribution", "values"),
    [
        (IntDistribution(2, 8, step=3), [2, 5, 8]),
        (FloatDistribution(0, 1, step=0.5), [0, 0.5, 1]),
        (CategoricalDistribution(["a", None, 2.5]), ["a", None, 2.5]),
    ],
)
def test_discrete_values_get_equal_shares(distribution, values):
    drawn = Counter(from_unit((step + 0.5) / 300, distribution) for step in range(300))
    assert drawn == dict.fromkeys(values, 100)
    assert [to_unit(value, distribution) for value in values] == pytest.approx([1 / 6, 0.5, 5 / 6])


def test_log_settings_are_even_in_their_logarithm():
    rates = [from_unit(s, FloatDistribution(1e-4, 1, log=True)) for s in np.linspace(0, 1, 5)]
    assert rates == pytest.approx([1e-4, 1e-3, 1e-2, 1e-1, 1])
    assert [from_unit(share, IntDistribution(1, 64, log=True)) for share in (0, 1)] == [1, 64]
