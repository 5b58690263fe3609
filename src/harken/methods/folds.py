"""Folds inside the training data, on which probabilities are calibrated."""

from collections.abc import Sequence

import numpy as np

from harken.data.arrays import Integers
from harken.scoring.splits import deal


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
