"""Folds inside the training data, for early stopping and calibration."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from harken.data.arrays import Integers, Mask
from harken.scoring.splits import deal

_HELD_OUT_ONE_IN = 7


def inner_folds(subjects: Sequence[str], person: Integers, label: Integers, count: int) -> Integers:
    """A fold for each example; `person` indexes `subjects`, and examples are in time order.

    People stay whole wherever they can. A label that would fall into a single fold, or any label
    when there are fewer than three people, is cut into consecutive parts instead, so that it can
    still be learned when any one fold is left out.
    """
    dealt = deal(subjects, set(), count, np.random.default_rng(0))
    fold_of = {subject: fold for fold, group in enumerate(dealt) for subject in group}
    folds = np.array([fold_of[subject] for subject in subjects])[person]
    for code in np.unique(label):
        rows = np.flatnonzero(label == code)
        if len(subjects) < 3 or len(np.unique(folds[rows])) == 1:
            folds[rows] = np.arange(len(rows)) * count // len(rows)
    return folds


def folds_of_rows(label: Integers, groups: ArrayLike | None, count: int) -> Integers:
    """The same, given who is in each row, if that is known."""
    names, person = np.unique(
        np.zeros_like(label) if groups is None else groups, return_inverse=True
    )
    # Backwards, so that a label's first part is its last rows, and is there for every label.
    return inner_folds(names.tolist(), person[::-1], label[::-1], count)[::-1]


def held_out_rows(label: Integers, groups: ArrayLike | None = None) -> Mask:
    """The rows of a seventh of the people in `groups`, or else the last seventh of each label."""
    folds = folds_of_rows(label, groups, _HELD_OUT_ONE_IN)
    held_out: Mask = (folds == 0) & (np.bincount(label)[label] > 1)
    if not held_out.any():
        raise ValueError("Too few examples: no class has two.")
    return held_out
