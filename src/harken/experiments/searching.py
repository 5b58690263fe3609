"""A search for settings. Workers only score; this process asks, prunes and keeps the record."""

import math
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import optuna
from optuna.trial import FrozenTrial, TrialState

from harken.data.errors import DivergedError, HarkenError, listed
from harken.data.progress import progress
from harken.experiments.studies import OpenStudy, open_study
from harken.experiments.workers import Workers
from harken.methods.settings import Setting, Values
from harken.search.samplers import ArithmeticSampler, BatSampler

_POPULATIONS = {"bat": BatSampler, "arithmetic": ArithmeticSampler}
ALGORITHMS = (*_POPULATIONS, "tpe", "random")
#: The size of a generation, and the random trials that TPE starts with.
_POPULATION = 5
_TRIALS_BEFORE_PRUNING = 3

#: From the shared data, settings and a fold's number to a score. Higher is better.
Score = Callable[[Any, Values, int], float]


@dataclass(frozen=True)
class Attempt:
    values: Values
    #: The mean over the folds that it was given.
    score: float
    #: complete, pruned or failed.
    state: str


@dataclass(frozen=True)
class SearchResult:
    algorithm: str
    #: The first has the stored settings.
    attempts: tuple[Attempt, ...]

    @property
    def best(self) -> Attempt:
        complete = [each for each in self.attempts if each.state == "complete"]
        if not complete:
            raise HarkenError("Training diverged in every trial. Check the data with inspect.")
        return max(complete, key=lambda each: each.score)


@dataclass(frozen=True)
class Search:
    algorithm: str = "bat"
    trials: int = 30
    seed: int = 0

    def __post_init__(self) -> None:
        if self.algorithm not in ALGORITHMS:
            raise HarkenError(f"Unknown search {self.algorithm!r}. Use {listed(ALGORITHMS)}.")
        if self.trials < 1:
            raise HarkenError(f"There must be at least 1 trial, not {self.trials}.")

    def run(
        self,
        space: Mapping[str, Setting],
        stored: Values,
        score: Score,
        workers: Workers,
        *,
        folds: int = 1,
        record: Path | None = None,
        name: str = "search",
    ) -> SearchResult:
        """Try `stored` and then others. The study called `name` in `record` is gone on with."""
        with open_study(record, name, prune_after=_TRIALS_BEFORE_PRUNING) as opened:
            if not opened.study.trials:
                opened.study.enqueue_trial({setting: stored[setting] for setting in space})
            run = _Run(self, opened, space, score, folds, workers)
            for _ in progress(run.finish_trials(), "Trials", self.trials - run.finished):
                pass
            return SearchResult(self.algorithm, tuple(map(_attempt, opened.study.trials)))


def _attempt(trial: FrozenTrial) -> Attempt:
    state = "failed" if trial.state is TrialState.FAIL else trial.state.name.lower()
    return Attempt(trial.params, math.nan if trial.value is None else trial.value, state)


def _scored(data: Any, score: Score, values: Values, fold: int) -> float:
    try:
        return score(data, values, fold)
    except DivergedError:
        return math.nan


class _Run:
    def __init__(
        self,
        search: Search,
        opened: OpenStudy,
        space: Mapping[str, Setting],
        score: Score,
        folds: int,
        workers: Workers,
    ) -> None:
        self._search, self._study, self._unfinished = search, opened.study, opened.unfinished
        self._space, self._score, self._folds, self._workers = space, score, folds, workers
        self._population = max(_POPULATION, workers.capacity)
        self._running: dict[Future[float], optuna.Trial] = {}
        self.finished = sum(trial.state.is_finished() for trial in self._study.trials)
        self._started = self.finished + len(self._unfinished)

    def finish_trials(self) -> Iterator[FrozenTrial]:
        """Yields each trial as it ends."""
        while True:
            while len(self._running) < self._workers.capacity and (trial := self._next_trial()):
                yield from self._go_on(trial)
            if not self._running:
                return
            for future in wait(self._running, return_when=FIRST_COMPLETED).done:
                trial = self._running.pop(future)
                scores = [*trial.user_attrs.get("scores", []), self._workers.result(future)]
                trial.report(fmean(scores), len(scores))
                trial.set_user_attr("scores", scores)
                yield from self._go_on(trial)

    def _next_trial(self) -> optuna.Trial | None:
        if self._unfinished:
            number = self._unfinished[0].number
            self._study.sampler = self._sampler(number)
            return self._unfinished.pop(0)
        # A generation follows from the whole of the one before it.
        waits = self._search.algorithm in _POPULATIONS and self._started % self._population == 0
        if self._started >= self._search.trials or (waits and self._running):
            return None
        self._study.sampler = self._sampler(self._started)
        self._started += 1
        return self._study.ask()

    def _sampler(self, number: int) -> optuna.samplers.BaseSampler:
        """A new one for each trial, so that a resumed search draws what an unbroken one would."""
        search = self._search
        if sampler := _POPULATIONS.get(search.algorithm):
            return sampler(trials=search.trials, population=self._population, seed=search.seed)
        seed = (search.seed * 100_003 + number) % 2**32
        if search.algorithm == "tpe":
            return optuna.samplers.TPESampler(n_startup_trials=_POPULATION, seed=seed)
        return optuna.samplers.RandomSampler(seed)

    def _go_on(self, trial: optuna.Trial) -> Iterator[FrozenTrial]:
        """End the trial, or start its next fold."""
        scores = trial.user_attrs.get("scores", [])
        if any(map(math.isnan, scores)):
            yield self._study.tell(trial, state=TrialState.FAIL)
        elif len(scores) == self._folds:
            yield self._study.tell(trial, fmean(scores))
        elif scores and trial.should_prune():
            yield self._study.tell(trial, state=TrialState.PRUNED)
        else:
            values = {name: _suggest(trial, name, each) for name, each in self._space.items()}
            self._running[self._workers.submit(_scored, self._score, values, len(scores))] = trial


def _suggest(trial: optuna.Trial, name: str, setting: Setting) -> float:
    if setting.whole:
        return trial.suggest_int(name, int(setting.low), int(setting.high), log=setting.log)
    return trial.suggest_float(name, setting.low, setting.high, log=setting.log)
