"""A soft vote."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from harken.data.arrays import Floats


def soft_vote(probabilities: Sequence[ArrayLike], weights: Sequence[float] | None = None) -> Floats:
    """The mean of several voters' class probabilities, each of shape (rows, classes).

    Unlike a count of votes, it does not tie when two voters disagree: the surer one wins.
    """
    return np.asarray(np.average(np.asarray(probabilities), axis=0, weights=weights))
