"""One method under one protocol: its scores on the test windows, and its times."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any, TypeVar

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from harken.data.arrays import Floats, Integers
from harken.data.dataset import LabelledRecording
from harken.data.episodes import Episodes
from harken.data.recording import Recording, Signal
from harken.experiments.protocols import WindowProtocol
from harken.experiments.results import ActivityScores
from harken.experiments.trials import Trial
from harken.learning.curves import LearningCurve
from harken.methods.examples import Examples
from harken.methods.model import Model
from harken.methods.published import WindowClassifier
from harken.methods.recipe import Recipe
from harken.methods.training import fit
from harken.methods.windows import WINDOW_CELLS, WINDOW_RATE_HZ
from harken.scoring.activities import Tally
from harken.scoring.intervals import total

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    #: Counted in the protocol's examples.
    test: ActivityScores
    train_s: float
    test_s: float
    #: Only the paper's own method has these.
    training: ActivityScores | None = None
    curves: Mapping[str, LearningCurve] = field(default_factory=dict)


def summed(folds: Sequence[Entry]) -> Entry:
    """The folds' counts together, with their mean times and the first one's curves."""
    first = folds[0]
    training = [each.training.tally for each in folds if each.training]
    return Entry(
        first.name,
        replace(first.test, tally=total(each.test.tally for each in folds)),
        fmean(each.train_s for each in folds),
        fmean(each.test_s for each in folds),
        replace(first.test, tally=total(training)) if training else None,
        first.curves,
    )


def timed(work: Callable[..., Result], *arguments: Any, **keywords: Any) -> tuple[Result, float]:
    start_s = time.perf_counter()
    return work(*arguments, **keywords), time.perf_counter() - start_s


def _scores(
    protocol: WindowProtocol, windows: Examples, said: Floats, known: Integers
) -> ActivityScores:
    """`known` is the label of each column of `said`."""
    probabilities = np.zeros((len(windows), len(protocol.labels)))
    probabilities[:, known] = said
    return ActivityScores(protocol.labels, Tally.of_examples(windows.label, probabilities))


def enter_published(name: str, classifier: WindowClassifier, protocol: WindowProtocol) -> Entry:
    train, test = protocol.train, protocol.test
    _, train_s = timed(classifier.fit, train.values, train.label, protocol.groups)
    said, test_s = timed(classifier.predict_proba, test.values)
    known = np.unique(train.label)
    training = _scores(protocol, train, classifier.predict_proba(train.values), known)
    scores = _scores(protocol, test, said, known)
    return Entry(name, scores, train_s, test_s, training, classifier.curves_)


def enter_pipeline(name: str, pipeline: Pipeline, protocol: WindowProtocol) -> Entry:
    groups = {
        f"{step}__groups": protocol.groups
        for step, estimator in pipeline.steps
        if has_fit_parameter(estimator, "groups")
    }
    train, test = protocol.train, protocol.test
    _, train_s = timed(pipeline.fit, train.values, train.label, **groups)
    said, test_s = timed(pipeline.predict, test.values)
    known = pipeline.classes_
    return Entry(name, _scores(protocol, test, said[:, None] == known, known), train_s, test_s)


def enter_default(protocol: WindowProtocol, seed: int) -> list[Entry]:
    """Once as it is meant to run, on whole recordings, and once given only the same windows."""
    model, train_s = timed(fit, protocol.fold.train, Recipe(seed=seed))
    entries, known = [], np.arange(len(protocol.labels))
    for name, answer in (("whole recordings", _in_context), ("each window alone", _alone)):
        said, test_s = timed(answer, model, protocol)
        scores = _scores(protocol, protocol.test, said, known)
        entries.append(Entry(f"default, {name}", scores, train_s, test_s))
    return entries


def _in_context(model: Model, protocol: WindowProtocol) -> Floats:
    test = protocol.test
    said = np.zeros((len(test), len(protocol.labels)))
    for number in np.unique(test.recording):
        rows, trial = test.recording == number, Trial.run(model, protocol.fold.test.items[number])
        said[rows] = trial.probabilities.at(test.middle_s[rows], protocol.labels)
    return said


def _alone(model: Model, protocol: WindowProtocol) -> Floats:
    return np.concatenate([_of_window(model, w, protocol.labels) for w in protocol.test.values])


def _of_window(model: Model, window: Floats, labels: Sequence[str]) -> Floats:
    sensors = np.hsplit(window, len(model.needs))
    streams = tuple(
        Signal.evenly_sampled(need.kind, values, WINDOW_RATE_HZ, device=need.device)
        for need, values in zip(model.needs, sensors, strict=True)
    )
    trial = Trial.run(model, LabelledRecording(Recording("window", streams), "", Episodes()))
    return trial.probabilities.at(np.array([WINDOW_CELLS / WINDOW_RATE_HZ / 2]), labels)
