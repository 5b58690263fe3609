"""A data set's labelled windows of views, as a classifier's examples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from harken.data.arrays import Integers, Seconds
from harken.data.dataset import Dataset, LabelledRecording
from harken.data.episodes import FALL, OTHER, UNLABELLED, inside
from harken.data.errors import HarkenError
from harken.data.footage import Views
from harken.data.progress import progress
from harken.methods.camera.classifier import LONGEST_WINDOW_S, ClipClassifier
from harken.methods.camera.clips import Windowing, all_hops
from harken.methods.examples import Examples
from harken.methods.needs import Need, find_footage

#: After a fall's label the person is surely down at first, and then for a while it is unknown.
_FALLEN_S, _MAYBE_FALLEN_S = 3.0, 30.0
_MOST_WINDOWS = 20_000
_MOST_COPIES, _TRIMMED_SHARE = 12, 0.2


@dataclass(frozen=True)
class Task:
    labels: Sequence[str]
    #: The position in `labels` at each of a recording's sorted times, or `UNLABELLED`.
    label_at: Callable[[LabelledRecording, Seconds], Integers]

    @staticmethod
    def of_activities(labels: Sequence[str]) -> "Task":
        return Task(labels, lambda item, time_s: item.episodes.activities.label_at(time_s, labels))


def _fallen_at(item: LabelledRecording, time_s: Seconds) -> Integers:
    spans_s = item.episodes.falls.spans_s
    fallen, maybe = (
        inside(time_s, spans_s + np.array([0, s])) for s in (_FALLEN_S, _MAYBE_FALLEN_S)
    )
    return np.where(fallen, 1, np.where(maybe, UNLABELLED, 0))


#: Falling, and lying after a fall, against all other time.
FALLEN = Task((OTHER, FALL), _fallen_at)


def views_of(item: LabelledRecording, need: Need) -> Views:
    views = find_footage(item.recording, need).views
    assert views is not None, "training starts by looking at the frames"
    return views


def longest_clip_s(dataset: Dataset) -> float | None:
    """If the data comes as a short clip for each action."""
    lengths_s = [item.recording.end_s - item.recording.start_s for item in dataset]
    one_label = all(len({e.label for e in item.episodes.activities}) <= 1 for item in dataset)
    return max(lengths_s) + 0.25 if one_label and np.median(lengths_s) < LONGEST_WINDOW_S else None


def cut_examples(
    dataset: Dataset,
    need: Need,
    task: Task,
    classifier: ClipClassifier,
    windowing: Windowing,
    seed: int | None,
) -> Examples:
    """With a seed they are for training: thinned where there are many, and copied where few."""
    people, found = {name: n for n, name in enumerate(dataset.subjects)}, []
    for number, item in enumerate(dataset):
        hops = list(all_hops(views_of(item, need), windowing, item.recording.start_s))
        middle_s = np.array([(hop.start_s + hop.end_s) / 2 for hop in hops])
        codes = np.where(item.in_use(middle_s), task.label_at(item, middle_s), UNLABELLED)
        # One window may answer for several hops. It is learned once for each label.
        distinct = {
            (id(hop.items) if seed is not None else at_s, code): (hop.items, code, at_s)
            for hop, code, at_s in zip(hops, codes.tolist(), middle_s.tolist(), strict=True)
            if code != UNLABELLED
        }
        found += [(w, code, people[item.subject], number, s) for w, code, s in distinct.values()]
    if seed is not None and found:
        found = _resampled(found, classifier.fewest_windows, np.random.default_rng(seed))
    described = (
        (classifier.describe(w), *rest) for w, *rest in progress(found, "Windows", len(found))
    )
    if not (rows := [row for row in described if row[0] is not None]):
        raise HarkenError(
            f"{dataset.source.name}: nobody was seen under the labels. Check that their times fit "
            "the recordings, and what the camera saw with predict --overlay."
        )
    return Examples(*map(np.array, zip(*rows, strict=True)))


def _resampled(found: list[Any], fewest: int, rng: np.random.Generator) -> list[Any]:
    codes = np.array([row[1] for row in found])
    shares = _MOST_WINDOWS / len(set(codes)) / np.bincount(codes)[codes]
    copies = min(fewest // len(found), _MOST_COPIES)
    return [
        (_trimmed(items, rng) if copy else items, *rest)
        for (items, *rest), kept in zip(found, rng.random(len(found)) < shares, strict=True)
        for copy in range(max(copies, 1) * kept)
    ]


def _trimmed(items: Sequence[Any], rng: np.random.Generator) -> list[Any]:
    """The same action begun, ended and paced a little otherwise."""
    start, cut = rng.uniform(-_TRIMMED_SHARE / 2, _TRIMMED_SHARE, 2)
    pace = np.linspace(0, 1, len(items)) ** np.exp(rng.uniform(-0.25, 0.25))
    shares = np.clip(start + pace * (1 - cut - start), 0, 1)
    return [items[row] for row in np.rint(shares * (len(items) - 1)).astype(int)]
