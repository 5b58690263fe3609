"""A committee of small neural networks, as fitted. Running it needs only NumPy and Numba."""

from dataclasses import dataclass

import numpy as np

from harken.data.arrays import Floats, compiled
from harken.learning.stored import StoredArrays

#: Scaled features are cut off here, so that one wild reading cannot outvote the rest.
FEATURE_LIMIT = 5.0


@compiled
def _layer(inputs: Floats, weights: Floats, biases: Floats) -> Floats:
    """`inputs @ weights + biases`. A BLAS rounds a row differently with each batch size."""
    outputs = np.empty((len(inputs), len(biases)), np.float32)
    whole = len(weights) - len(weights) % 4
    for row in range(len(inputs)):
        x, total = inputs[row], outputs[row]
        for j in range(len(biases)):
            total[j] = biases[j]
        for i in range(0, whole, 4):
            a, b, c, d = x[i], x[i + 1], x[i + 2], x[i + 3]
            for j in range(len(biases)):
                partial = total[j] + a * weights[i, j] + b * weights[i + 1, j]
                total[j] = partial + c * weights[i + 2, j] + d * weights[i + 3, j]
        for i in range(whole, len(weights)):
            a = x[i]
            for j in range(len(biases)):
                total[j] += a * weights[i, j]
    return outputs


def standardised(features: Floats, mean: Floats, scale: Floats) -> Floats:
    scaled = np.subtract(features, mean, dtype=np.float32)
    scaled /= scale
    return np.ascontiguousarray(np.clip(scaled, -FEATURE_LIMIT, FEATURE_LIMIT, out=scaled))


@dataclass(frozen=True, eq=False)
class Committee(StoredArrays):
    """Networks with one ReLU layer each, whose class probabilities are averaged."""

    feature_mean: Floats
    feature_scale: Floats
    #: Shape (members, features, units).
    hidden_weights: Floats
    hidden_biases: Floats
    #: Shape (members, units, classes).
    output_weights: Floats
    output_biases: Floats

    def __post_init__(self) -> None:
        members, features, units = self.hidden_weights.shape
        classes = self.output_biases.shape[-1]
        self._require(
            np.float32,
            feature_mean=(features,),
            feature_scale=(features,),
            hidden_weights=(members, features, units),
            hidden_biases=(members, units),
            output_weights=(members, units, classes),
            output_biases=(members, classes),
        )

    def __len__(self) -> int:
        return len(self.hidden_weights)

    def probabilities(self, features: Floats, member: int | None = None) -> Floats:
        """Shape (rows, classes), from all members or from one."""
        inputs = standardised(features, self.feature_mean, self.feature_scale)
        members = range(len(self)) if member is None else [member]
        total = np.zeros((len(inputs), self.output_biases.shape[-1]), np.float32)
        for k in members:
            hidden = _layer(inputs, self.hidden_weights[k], self.hidden_biases[k])
            np.maximum(hidden, 0, out=hidden)
            scores = _layer(hidden, self.output_weights[k], self.output_biases[k])
            odds = np.exp(scores - scores.max(axis=1, keepdims=True))
            total += odds / odds.sum(axis=1, keepdims=True)
        return total / len(members)
