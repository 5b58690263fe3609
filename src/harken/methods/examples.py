"""A classifier's examples, with where each came from."""

from dataclasses import dataclass, fields

import numpy as np

from harken.data.arrays import Floats, Integers, Mask, Seconds

_FEWEST_A_LABEL = 4


@dataclass(frozen=True, eq=False)
class Examples:
    values: Floats
    #: Positions among the labels asked for, and the data set's subjects and recordings.
    label: Integers
    person: Integers
    recording: Integers
    middle_s: Seconds

    def __len__(self) -> int:
        return len(self.label)

    def __getitem__(self, rows: Mask | Integers) -> "Examples":
        return Examples(*(getattr(self, field.name)[rows] for field in fields(self)))

    def learnable(self) -> "Examples":
        """Without the labels that have too few examples to learn from."""
        return self[np.bincount(self.label)[self.label] >= _FEWEST_A_LABEL]
