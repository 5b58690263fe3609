"""Stretches of training data with the state and the inner fold of each cell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from harken.data.arrays import Integers
from harken.data.dataset import Dataset
from harken.data.episodes import UNLABELLED
from harken.data.errors import HarkenError
from harken.data.progress import progress
from harken.learning.states import States
from harken.methods.needs import Need
from harken.methods.stretches import Stretch, stretches
from harken.motion.blocks import BLOCK_CELLS
from harken.scoring.inner_folds import inner_folds

_MOST_LABELS = 1000


@dataclass(frozen=True, eq=False)
class LabelledStretch:
    stretch: Stretch
    states: Integers
    folds: Integers


def at_blocks(per_cell: Integers) -> Integers:
    """The value at the middle of each whole block."""
    return per_cell[BLOCK_CELLS // 2 :: BLOCK_CELLS][: len(per_cell) // BLOCK_CELLS]


def state_counts(sequences: list[Integers], count: int) -> Integers:
    states = np.concatenate([np.empty(0, np.int64), *sequences])
    return np.bincount(states[states != UNLABELLED], minlength=count)


def label_stretches(
    dataset: Dataset, needs: Sequence[Need], members: int
) -> tuple[States, list[LabelledStretch]]:
    if len(dataset.activities) > _MOST_LABELS:
        raise HarkenError(f"{dataset.source.name}: more than {_MOST_LABELS} different labels.")
    states = States.of(dataset.activities, (item.episodes for item in dataset))
    if dataset.target == "subject":
        # However briefly someone was recorded, being them has no phases.
        states = replace(states, phases=np.ones_like(states.phases))
    found, per_cell = [], []
    for item in progress(dataset, "Resampling", len(dataset)):
        activities = item.episodes.activities
        for stretch in stretches(item, needs, activities.spans_s):
            time_s = stretch.time_s[stretch.own]
            codes = np.full(len(stretch.cells), UNLABELLED, np.int16)
            codes[stretch.own] = np.where(
                item.in_use(time_s), states.at(activities, time_s), UNLABELLED
            )
            if (at_blocks(codes) != UNLABELLED).any():
                found.append(stretch)
                per_cell.append(codes)
    counts = state_counts([at_blocks(codes) for codes in per_cell], len(states.label_of_state))
    if (np.bincount(states.label_of_state, counts) >= members).sum() < 2:
        raise HarkenError(
            f"{dataset.source.name}: fewer than two activities have 2 s of data under their "
            "labels. Check that the labels' times fit the recordings, and that the sensor worked."
        )
    subjects, sizes = dataset.subjects, [len(codes) for codes in per_cell]
    person = np.repeat([subjects.index(stretch.item.subject) for stretch in found], sizes)
    label = np.r_[states.label_of_state, UNLABELLED][np.concatenate(per_cell)]
    folds = np.split(
        inner_folds(subjects, person, label, members).astype(np.int8), np.cumsum(sizes)[:-1]
    )
    return states, [LabelledStretch(*each) for each in zip(found, per_cell, folds, strict=True)]
