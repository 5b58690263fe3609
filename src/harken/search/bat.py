"""The bat algorithm (Yang, 2010)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from harken.data.arrays import Floats
from harken.search.population import PopulationOptimizer


class BatOptimizer(PopulationOptimizer):
    """Bats fly towards the best position, or take a random walk from it.

    A bat that moves to a better place grows quieter by `alpha` and pulses more often, by `gamma`.
    A walk reaches `walk` of each range times the mean loudness, so it narrows as the bats succeed.
    """

    def __init__(
        self,
        lower: ArrayLike,
        upper: ArrayLike,
        *,
        frequencies: tuple[float, float] = (0.0, 2.0),
        alpha: float = 0.9,
        gamma: float = 0.9,
        walk: float = 0.15,
        **budget: Any,
    ) -> None:
        super().__init__(lower, upper, **budget)
        self._frequencies, self._alpha, self._gamma, self._walk = frequencies, alpha, gamma, walk
        self._positions, self._velocities = np.zeros(self._shape), np.zeros(self._shape)
        self._values = np.full(self.population, np.inf)
        self._loudness = self._rng.uniform(1, 2, self.population)
        self._final_pulse_rates = self._rng.random(self.population)
        self._pulse_rates = self._final_pulse_rates * (1 - np.exp(-gamma))

    def _propose(self) -> Floats:
        frequencies = self._rng.uniform(*self._frequencies, (self.population, 1))
        self._velocities += (self._best - self._positions) * frequencies
        reach = self._walk * self._loudness.mean()
        walked = self._best + self._rng.uniform(-reach, reach, self._shape)
        walks = self._rng.random(self.population) > self._pulse_rates
        return np.where(walks[:, None], walked, self._positions + self._velocities)

    def _learn(self, positions: Floats, values: Floats) -> None:
        if not self.history:
            self._positions[:], self._values[:] = positions, values
            return
        moves = (values <= self._values) & (self._rng.random(self.population) < self._loudness)
        self._positions[moves], self._values[moves] = positions[moves], values[moves]
        # A bat that stays put would otherwise gather speed until it only ever hits the bounds.
        self._velocities[~moves] = 0
        self._loudness[moves] *= self._alpha
        growth = 1 - np.exp(-self._gamma * len(self.history))
        self._pulse_rates[moves] = self._final_pulse_rates[moves] * growth
