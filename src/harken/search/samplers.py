"""The optimizers as Optuna samplers."""

import secrets
from typing import Any, ClassVar

import numpy as np
from optuna import Study
from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler
from optuna.search_space import intersection_search_space
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

from harken.data.arrays import Floats
from harken.search.arithmetic import ArithmeticOptimizer
from harken.search.bat import BatOptimizer
from harken.search.population import PopulationOptimizer
from harken.search.unit_interval import from_unit, to_unit

Space = dict[str, BaseDistribution]


class _PopulationSampler(BaseSampler):
    """Every `population` trials are one generation, of about `trials` in all.

    Each generation follows from the seed and the study's earlier trials alone, so a study can be
    resumed or shared. A trial that was pruned, failed or is still running counts as worst. A
    setting that only some trials have is drawn at random. Further keywords go to the optimizer.
    """

    _optimizer: ClassVar[type[PopulationOptimizer]]

    def __init__(
        self, *, trials: int = 100, population: int = 10, seed: int | None = None, **options: Any
    ) -> None:
        self._population, self._generations = population, -(-trials // population)
        self._seed = secrets.randbits(31) if seed is None else seed
        self._options = options
        self._latest: tuple[object, Floats] | None = None

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> Space:
        space = intersection_search_space(study.get_trials(deepcopy=False), include_pruned=True)
        return {name: each for name, each in space.items() if not each.single()}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: Space
    ) -> dict[str, Any]:
        generation, member = divmod(trial.number, self._population)
        if not generation or not search_space:
            return {}
        key, latest = (study.study_name, generation, search_space), self._latest
        if latest is None or latest[0] != key:
            latest = self._latest = key, self._positions(study, search_space, generation)
        # Rounding at random lets a short move reach the next whole number or category.
        rng = np.random.default_rng([self._seed, trial.number])
        return {
            name: from_unit(share, search_space[name], rng.uniform(-0.5, 0.5))
            for name, share in zip(search_space, latest[1][member], strict=True)
        }

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        rng = np.random.default_rng([self._seed, trial.number, *param_name.encode()])
        return from_unit(rng.random(), param_distribution)

    def _positions(self, study: Study, space: Space, generation: int) -> Floats:
        size, sign = self._population, -1 if study.direction is StudyDirection.MAXIMIZE else 1
        optimizer = self._optimizer(
            np.zeros(len(space)),
            np.ones(len(space)),
            population=size,
            generations=self._generations,
            seed=self._seed,
            **self._options,
        )
        trials = study.get_trials(deepcopy=False)
        for first in range(0, generation * size, size):
            positions, values = optimizer.ask(), np.full(size, np.inf)
            for member, trial in enumerate(trials[first : first + size]):
                if space.items() <= trial.distributions.items():
                    positions[member] = [to_unit(trial.params[name], space[name]) for name in space]
                    if trial.state is TrialState.COMPLETE:
                        values[member] = sign * trial.values[0]
            optimizer.tell(values, positions)
        return optimizer.ask()


class BatSampler(_PopulationSampler):
    """The bat algorithm for float, log, integer and categorical settings."""

    _optimizer = BatOptimizer


class ArithmeticSampler(_PopulationSampler):
    """The arithmetic optimization algorithm for float, log, integer and categorical settings."""

    _optimizer = ArithmeticOptimizer
