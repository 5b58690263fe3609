"""The arithmetic optimization algorithm (Abualigah et al., 2021)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from harken.data.arrays import Floats
from harken.search.population import PopulationOptimizer


class ArithmeticOptimizer(PopulationOptimizer):
    """Each coordinate is the best position's, divided, multiplied, lessened or increased.

    The share that takes the small steps of subtraction and addition (the MOA) rises through
    `exploiting` over the generations. The size of a step (the MOP times `mu`) falls to zero, the
    sooner the larger `alpha` is.
    """

    def __init__(
        self,
        lower: ArrayLike,
        upper: ArrayLike,
        *,
        exploiting: tuple[float, float] = (0.2, 1.0),
        alpha: float = 5.0,
        mu: float = 0.5,
        **budget: Any,
    ) -> None:
        super().__init__(lower, upper, **budget)
        self._exploiting, self._alpha, self._mu = exploiting, alpha, mu

    def _propose(self) -> Floats:
        # Past the last generation, the last one's small step stays.
        done = min(len(self.history), self.generations - 0.5) / self.generations
        moa = self._exploiting[0] + done * (self._exploiting[1] - self._exploiting[0])
        mop = 1 - done ** (1 / self._alpha)
        best, step = self._best, mop * self._mu
        exploits, first = self._rng.random((2, *self._shape)) < np.array([[[moa]], [[0.5]]])
        proposed: Floats = np.where(
            exploits,
            np.where(first, best - step, best + step),
            np.where(first, best / mop * self._mu, best * step),
        )
        return proposed
