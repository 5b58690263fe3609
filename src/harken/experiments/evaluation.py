"""Scoring a method on folds, or a trained model on a data set."""

from collections.abc import Callable, Iterable

from harken.data.dataset import Dataset
from harken.data.episodes import OTHER
from harken.data.errors import HarkenError, listed, warn
from harken.data.progress import progress
from harken.experiments.results import ActivityScores, Evaluation, FallScores
from harken.experiments.trials import Trial
from harken.methods.model import Model
from harken.scoring.splits import Split, default_split, make_folds, official_fold

_CAVEATS = {
    "random": (
        "A random split flatters: the moments next to each test window, from the same person, are "
        "in the training part. Split by person to see how new people will fare."
    ),
    "time": "The same people are in training and test, so the scores say nothing about new people.",
}
_CAVEATS["recording"] = _CAVEATS["time"]


def evaluate_method(
    dataset: Dataset,
    fit: Callable[[Dataset], Model],
    *,
    split: Split | None = None,
    folds: int = 5,
    seed: int = 0,
    live: bool = False,
) -> Evaluation:
    """Train with `fit` on each fold's training part, and score all the test parts together."""
    split = split or default_split(dataset)
    parts = make_folds(dataset, split, folds=folds, seed=seed)
    tested = []
    for fold in progress(parts, "Folds", len(parts)):
        if not fold.train.items or not fold.test.items:
            raise HarkenError(
                f"{dataset.source.name}: too little labelled time to split by {split}."
            )
        tested.append((fit(fold.train), fold.test))
    shared = any(set(fold.train.subjects) & set(fold.test.subjects) for fold in parts)
    notes = [_CAVEATS[split]] if shared else []
    return _score(tested, f"method {tested[0][0].method}", split, notes, live=live)


def evaluate_model(
    dataset: Dataset, model: Model, *, split: Split | None = None, live: bool = False
) -> Evaluation:
    """Score a trained model on all of a data set, or on its official test people."""
    if split not in {None, "official"}:
        raise HarkenError("A trained model is scored on all the data, or with --split official.")
    test = official_fold(dataset).test if split else dataset
    notes = [
        f"The model was trained on {len(met)} of these {len(test.subjects)} people, going by their "
        f"names in {data.source.name} ({listed(met)}), so the scores flatter it."
        for data in model.card.trained_on
        if (met := sorted(set(data.subjects) & set(test.subjects)))
    ]
    assumed, actual = model.card.placement, dataset.source.placement
    if assumed and actual and assumed != actual:
        notes.append(f"The model assumes the placement {assumed}, and this data is from: {actual}.")
    return _score([(model, test)], f"model {model.name}", split or "none", notes, live=live)


def _score(
    tested: list[tuple[Model, Dataset]], evaluated: str, split: str, notes: list[str], *, live: bool
) -> Evaluation:
    trials = [
        Trial.run(model, item, live=live)
        for model, test in tested
        for item in progress(test, "Predicting", len(test))
    ]
    true = _union(test.activities for _, test in tested)
    said = _union(model.activities for model, _ in tested)
    activities = falls = None
    if true & said and true != {OTHER}:
        activities = ActivityScores.of(trials, sorted(true | said))
        activities = activities if activities.people else None
        if unknown := _union(
            set(test.activities) - set(model.activities) for model, test in tested
        ):
            notes.append(
                f"Tested but not trained on, and so counted as wrong: {listed(sorted(unknown))}."
            )
    elif said and true - {OTHER}:
        notes.append(f"Activities are not scored: the model only knows {listed(sorted(said))}.")
    if detectors := [model.fall_detector for model, _ in tested if model.fall_detector]:
        falls = FallScores(detectors[0].threshold, trials)
    if any(test.fall_count and not model.fall_detector for model, test in tested):
        notes.append(
            "A fold had no falls to train on, so its falls count as missed."
            if detectors
            else "The data has falls and the model has no fall detector: falls not checked."
        )
    name = tested[0][1].source.name
    if not activities and not falls:
        raise HarkenError(" ".join([f"{name}: there is nothing to score.", *notes]))
    for note in notes:
        warn(note)
    return Evaluation(name, evaluated, split, live, tuple(notes), trials, activities, falls)


def _union(groups: Iterable[Iterable[str]]) -> set[str]:
    return set().union(*groups)
