import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harken.search.arithmetic import ArithmeticOptimizer
from harken.search.bat import BatOptimizer

both = pytest.mark.parametrize("optimizer", [BatOptimizer, ArithmeticOptimizer])
OPTIMUM = np.array([3.0, -4.0, 1.5])


def bowl(x):
    return np.square(x - OPTIMUM).sum(axis=-1)


@both
def test_an_optimum_away_from_the_origin_is_found_between_symmetric_bounds(optimizer):
    found = optimizer([-5] * 3, [5] * 3, seed=0).minimize(bowl, vectorized=True)
    assert found.best_position == pytest.approx(OPTIMUM, abs=0.05)
    assert found.best_value == pytest.approx(bowl(found.best_position))
    assert found.history == sorted(found.history, reverse=True)
    assert found.history == optimizer([-5] * 3, [5] * 3, seed=0).minimize(bowl).history


@both
@given(st.integers(0, 1000), st.floats(-1e3, 1e3), st.floats(1e-3, 1e3))
def test_a_search_stays_inside_its_bounds_and_ignores_where_they_lie(optimizer, seed, low, span):
    budget = {"population": 4, "generations": 5, "seed": seed}
    unit, moved = optimizer([0, 0], [1, 1], **budget), optimizer([low] * 2, low + span, **budget)
    for _ in range(8):
        shares = unit.ask()
        assert ((shares >= 0) & (shares <= 1)).all()
        assert moved.ask() == pytest.approx(low + span * shares, abs=1e-6)
        for each in (unit, moved):
            each.tell(np.abs(shares - 0.3).sum(axis=1))


def test_arithmetic_steps_are_those_of_its_four_equations():
    search = ArithmeticOptimizer([0], [1], population=2000, generations=32, seed=0)
    search.tell(np.ones(len(search.ask())), np.full((2000, 1), 0.4))
    # After one generation of 32, MOP is 1 - (1 / 32) ** (1 / 5) = 0.5 and MOA is 0.225.
    places, counts = np.unique(search.ask().round(9), return_counts=True)
    assert places.tolist() == [0.1, 0.15, 0.4, 0.65]
    assert counts / 2000 == pytest.approx([0.3875, 0.1125, 0.3875, 0.1125], abs=0.03)


def test_a_bat_flies_towards_the_best_by_its_frequency_or_walks_from_it():
    search = BatOptimizer([0], [1], population=50, frequencies=(0.25, 0.25), walk=0, seed=0)
    search.ask()
    search.tell(np.arange(50), np.array([[0.9], *[[0.1]] * 49]))
    assert set(search.ask().round(9).ravel()) == {0.3, 0.9}


@both
def test_nan_is_worst_and_misuse_is_refused(optimizer):
    search = optimizer([0], [1], population=2)
    with pytest.raises(ValueError, match="Ask before"):
        search.tell([1, 2])
    asked = search.ask()
    with pytest.raises(ValueError, match="Expected 2 values"):
        search.tell([1])
    search.tell([np.nan, 7])
    assert (search.best_value, search.best_position) == (7, asked[1])
    with pytest.raises(ValueError, match="upper above lower"):
        optimizer([1], [1])
