"""Intervals over people. Moments of one person are not independent, so people are resampled."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from harken.data.arrays import Floats

Counts = TypeVar("Counts")


def total(tallies: Iterable[Counts]) -> Counts:
    return reduce(operator.add, tallies)


def intervals_over_people(
    people: Sequence[Counts], score: Callable[[Counts], Mapping[str, ArrayLike]], draws: int = 400
) -> dict[str, Floats]:
    """95 % bootstrap intervals of each score: lower bounds, then upper. Empty for one person."""
    if len(people) < 2:
        return {}
    drawn = np.random.default_rng(0).integers(len(people), size=(draws, len(people)))
    scores = [score(total([people[index] for index in indices])) for indices in drawn]
    return {
        name: np.apply_along_axis(_middle_95, 0, np.array([each[name] for each in scores]))
        for name in scores[0]
    }


def _middle_95(values: Floats) -> Floats:
    known = values[~np.isnan(values)]
    return np.quantile(known, [0.025, 0.975]) if len(known) else np.full(2, np.nan)
