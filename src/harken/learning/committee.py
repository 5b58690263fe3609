"""A committee of small neural networks, as fitted. Running it needs only NumPy and Numba."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from harken.data.arrays import Floats, compiled
from harken.learning.stored import StoredArrays

#: Scaled features are cut off here, so that one wild reading cannot outvote the rest.
FEATURE_LIMIT = 5.0


@compiled
def _layer(inputs: Floats, weights: Floats, biases: Floats) -> Floats:
    """`inputs @ weights + biases`. A BLAS rounds a row differently with each batch size."""
    count, whole = len(inputs), len(weights) - len(weights) % 4
    outputs = np.empty((count + 2, len(biases)), np.float32)
    # Three rows share each weight that is loaded. Those past the end repeat the last.
    for row in range(0, count, 3):
        x, y, z = inputs[row], inputs[min(row + 1, count - 1)], inputs[min(row + 2, count - 1)]
        p, q, r = outputs[row], outputs[row + 1], outputs[row + 2]
        for j in range(len(biases)):
            p[j] = q[j] = r[j] = biases[j]
        for i in range(0, whole, 4):
            x0, x1, x2, x3 = x[i], x[i + 1], x[i + 2], x[i + 3]
            y0, y1, y2, y3 = y[i], y[i + 1], y[i + 2], y[i + 3]
            z0, z1, z2, z3 = z[i], z[i + 1], z[i + 2], z[i + 3]
            for j in range(len(biases)):
                a, b, c, d = weights[i, j], weights[i + 1, j], weights[i + 2, j], weights[i + 3, j]
                p[j] = p[j] + x0 * a + x1 * b + x2 * c + x3 * d
                q[j] = q[j] + y0 * a + y1 * b + y2 * c + y3 * d
                r[j] = r[j] + z0 * a + z1 * b + z2 * c + z3 * d
        for i in range(whole, len(weights)):
            for j in range(len(biases)):
                p[j] += x[i] * weights[i, j]
                q[j] += y[i] * weights[i, j]
                r[j] += z[i] * weights[i, j]
    return outputs[:count]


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

    @cached_property
    def _side_by_side(self) -> tuple[Floats, Floats]:
        """The hidden layers as one, as a wide layer runs faster than several narrow ones."""
        return np.concatenate(list(self.hidden_weights), axis=1), self.hidden_biases.ravel()

    def probabilities(self, features: Floats, member: int | None = None) -> Floats:
        """Shape (rows, classes), from all members or from one."""
        inputs = standardised(features, self.feature_mean, self.feature_scale)
        if member is None:
            members, layer = range(len(self)), self._side_by_side
        else:
            members = range(member, member + 1)
            layer = self.hidden_weights[member], self.hidden_biases[member]
        hidden = _layer(inputs, *layer).reshape(
            len(inputs), len(members), self.hidden_biases.shape[1]
        )
        total = np.zeros((len(inputs), self.output_biases.shape[-1]), np.float32)
        for k, own in zip(members, hidden.transpose(1, 0, 2), strict=True):
            scores = _layer(np.maximum(own, 0), self.output_weights[k], self.output_biases[k])
            odds = np.exp(scores - scores.max(axis=1, keepdims=True))
            total += odds / odds.sum(axis=1, keepdims=True)
        return total / len(members)
