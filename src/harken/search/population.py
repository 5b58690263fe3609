"""What optimizers that move a whole population at once have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from harken.data.arrays import Floats


class PopulationOptimizer(ABC):
    """Minimises a function between bounds: `ask` for positions, then `tell` their values.

    The search runs in the unit cube, so neither the size of the bounds nor where zero lies in
    them matters. The first generation is drawn evenly.
    """

    def __init__(
        self,
        lower: ArrayLike,
        upper: ArrayLike,
        *,
        population: int = 20,
        generations: int = 100,
        seed: int | None = None,
    ) -> None:
        self._lower = np.atleast_1d(np.asarray(lower, np.float64))
        self._span = np.asarray(upper, np.float64) - self._lower
        if self._span.ndim != 1 or not (np.isfinite(self._span) & (self._span > 0)).all():
            raise ValueError("Each dimension needs finite bounds, with upper above lower.")
        if population < 1 or generations < 1:
            raise ValueError("There must be at least one member and one generation.")
        self.population, self.generations = population, generations
        #: The best value after each generation.
        self.history: list[float] = []
        self.best_value = np.inf
        self._shape = (population, len(self._span))
        self._rng = np.random.default_rng(seed)
        self._asked: Floats | None = None
        self._best: Floats = np.full(len(self._span), 0.5)

    @property
    def best_position(self) -> Floats:
        return self._lower + self._best * self._span

    def ask(self) -> Floats:
        """Positions of shape (population, dimensions). They stay the same until `tell`."""
        if self._asked is None:
            proposed = self._propose() if self.history else self._rng.random(self._shape)
            self._asked = np.clip(proposed, 0, 1)
        return self._lower + self._asked * self._span

    def tell(self, values: ArrayLike, positions: Floats | None = None) -> None:
        """The value at each position; NaN counts as worst. Pass `positions` if they were moved."""
        if self._asked is None:
            raise ValueError("Ask before you tell.")
        found = np.asarray(values, np.float64)
        if found.shape != (self.population,):
            raise ValueError(f"Expected {self.population} values, not shape {found.shape}.")
        found = np.where(np.isnan(found), np.inf, found)
        tried = self._asked if positions is None else (positions - self._lower) / self._span
        self._learn(tried, found)
        if found[best := found.argmin()] < self.best_value:
            self._best, self.best_value = tried[best].copy(), float(found[best])
        self.history.append(self.best_value)
        self._asked = None

    def minimize(self, function: Callable[[Floats], Any], *, vectorized: bool = False) -> Self:
        """Run the generations that are left. A vectorized function takes a whole population."""
        while len(self.history) < self.generations:
            positions = self.ask()
            self.tell(function(positions) if vectorized else list(map(function, positions)))
        return self

    @abstractmethod
    def _propose(self) -> Floats: ...

    def _learn(self, positions: Floats, values: Floats) -> None:  # noqa: B027
        """Take note of a generation, if more than the best position matters."""
