"""Ways to part a data set into what a model may learn from and what it is tested on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from harken.data.arrays import Seconds
from harken.data.dataset import Dataset, LabelledRecording
from harken.data.episodes import Episodes, difference, intersection, union
from harken.data.errors import HarkenError

Split = Literal["person", "recording", "time", "official", "random"]

_TRAINING_SHARE = 0.7
#: Training stops this long before the test time, so that no window lies across the cut.
_GUARD_S = 5.0
_RANDOM_WINDOW_S = 2.56


@dataclass(frozen=True)
class Fold:
    train: Dataset
    test: Dataset


def default_split(dataset: Dataset) -> Split:
    return "person" if len(dataset.subjects) > 1 else "time"


def make_folds(dataset: Dataset, split: Split, *, folds: int = 5, seed: int = 0) -> list[Fold]:
    if folds < 2:
        raise HarkenError("There must be at least 2 folds.")
    rng = np.random.default_rng(seed)
    match split:
        case "person":
            return list(_by_group(dataset, lambda item: item.subject, "people", folds, rng))
        case "recording":
            return list(
                _by_group(dataset, lambda item: item.recording.name, "recordings", folds, rng)
            )
        case "official":
            return [official_fold(dataset)]
        case "time":
            return [_by_time(dataset)]
        case "random":
            return [_at_random(dataset, rng)]
    raise HarkenError(f"Unknown split {split!r}: use person, recording, time, official or random.")


def deal(
    names: Sequence[str], first: set[str], folds: int, rng: np.random.Generator
) -> list[set[str]]:
    """Deal names into folds at random, spreading those in `first` evenly."""
    shuffled = [names[index] for index in rng.permutation(len(names))]
    order = sorted(shuffled, key=lambda name: name not in first)
    return [set(order[fold::folds]) for fold in range(min(folds, len(names)))]


def _by_group(
    dataset: Dataset,
    group: Callable[[LabelledRecording], str],
    what: str,
    folds: int,
    rng: np.random.Generator,
) -> Iterator[Fold]:
    names = sorted({group(item) for item in dataset})
    if len(names) < 2:
        raise HarkenError(f"{dataset.source.name}: this split needs two {what}. Use --split time.")
    for held_out in deal(names, {group(item) for item in dataset if item.falls}, folds, rng):
        yield Fold(
            replace(dataset, items=tuple(i for i in dataset if group(i) not in held_out)),
            replace(dataset, items=tuple(i for i in dataset if group(i) in held_out)),
        )


def official_fold(dataset: Dataset) -> Fold:
    if not dataset.test_subjects:
        raise HarkenError(f"{dataset.source.name} has no official split. Use --split person.")
    test_subjects = dataset.test_subjects
    return Fold(dataset.without_subjects(test_subjects), dataset.of_subjects(test_subjects))


def _in_spans(dataset: Dataset, spans: dict[LabelledRecording, Seconds]) -> Dataset:
    kept = (replace(item, spans_s=spans[item]) for item in dataset if len(spans[item]))
    return replace(dataset, items=tuple(kept))


def _by_time(dataset: Dataset) -> Fold:
    """The first 70 % of each person's labelled time trains; undated recordings count as listed.

    Where that would leave a label out of either part, as in a script that is acted once, the
    first 70 % of each label trains.
    """
    test: dict[LabelledRecording, Seconds] = {}
    for subject in dataset.subjects:
        items = list(dataset.of_subjects({subject}))
        if all(item.recording.clock.dated for item in items):
            items.sort(key=lambda item: item.recording.start_s)
        labels = {episode.label for item in items for episode in item.episodes}
        by_label = [[_labelled_s(item, label) for item in items] for label in labels]
        by_label = [spans for spans in by_label if _seconds(spans)]
        late = _last_part([_labelled_s(item) for item in items])
        if not all(0.05 < _share_inside(spans, late) < 0.7 for spans in by_label):
            per_item = zip(*map(_last_part, by_label), strict=True)
            late = [union(np.concatenate(spans)) for spans in per_item]
        test |= zip(items, late, strict=True)
    guard_s = np.array([-_GUARD_S, _GUARD_S])
    train = {
        item: difference(_labelled_s(item), spans_s + guard_s)
        for item, spans_s in test.items()
    }
    return Fold(_in_spans(dataset, train), _in_spans(dataset, test))


def _labelled_s(item: LabelledRecording, label: str | None = None) -> Seconds:
    """The time in use that has this label, or any."""
    spans_s = Episodes(e for e in item.episodes if label in {None, e.label}).spans_s
    return union(spans_s) if item.spans_s is None else intersection(spans_s, item.spans_s)


def _seconds(spans: Iterable[Seconds]) -> float:
    return sum(float(np.diff(spans_s).sum()) for spans_s in spans)


def _share_inside(spans: list[Seconds], others: list[Seconds]) -> float:
    return 1 - _seconds(map(difference, spans, others)) / _seconds(spans)


def _last_part(spans: list[Seconds]) -> list[Seconds]:
    """Each recording's spans, once the training share of them all is taken off the front."""
    to_take_s = _TRAINING_SHARE * _seconds(spans)
    left = []
    for spans_s in spans:
        lengths_s = np.diff(spans_s)[:, 0]
        taken_s = np.clip(to_take_s - (np.cumsum(lengths_s) - lengths_s), 0, lengths_s)
        left.append(np.column_stack([spans_s[:, 0] + taken_s, spans_s[:, 1]])[taken_s < lengths_s])
        to_take_s -= lengths_s.sum()
    return left


def _at_random(dataset: Dataset, rng: np.random.Generator) -> Fold:
    train, test = {}, {}
    for item in dataset:
        edges_s = [np.r_[np.arange(a, b, _RANDOM_WINDOW_S), b] for a, b in _labelled_s(item)]
        windows_s = np.concatenate([np.column_stack([each[:-1], each[1:]]) for each in edges_s])
        trains = rng.random(len(windows_s)) < _TRAINING_SHARE
        train[item], test[item] = union(windows_s[trains]), union(windows_s[~trains])
    return Fold(_in_spans(dataset, train), _in_spans(dataset, test))
