"""Min-max scaling along the last axis."""

from dataclasses import dataclass

import numpy as np

from harken.data.arrays import Floats
from harken.learning.stored import StoredArrays


@dataclass(frozen=True, eq=False)
class MinMax(StoredArrays):
    """Takes each feature, or each channel of windows, to between 0 and 1.

    Values beyond the range that it was fitted on are cut off there.
    """

    low: Floats
    span: Floats

    def __post_init__(self) -> None:
        self._require(np.float32, low=self.low.shape, span=self.low.shape)

    @staticmethod
    def fit(values: Floats) -> "MinMax":
        rows = np.asarray(values, np.float32).reshape(-1, values.shape[-1])
        span = np.ptp(rows, axis=0)
        return MinMax(rows.min(axis=0), np.where(span > 0, span, np.float32(1)))

    def __call__(self, values: Floats) -> Floats:
        return np.clip((values - self.low) / self.span, 0, 1)
