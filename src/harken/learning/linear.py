"""Linear models: as fitted, and two ways to fit them."""

from dataclasses import dataclass

import numpy as np

from harken.data.arrays import Floats, Integers, Mask
from harken.learning.stored import StoredArrays


@dataclass(frozen=True, eq=False)
class Linear(StoredArrays):
    #: Shape (features, outputs).
    weights: Floats
    biases: Floats

    def __post_init__(self) -> None:
        self._require(np.float64, weights=(len(self.weights), len(self.biases)))
        self._require(np.float64, biases=self.weights.shape[1:])

    def __call__(self, features: Floats) -> Floats:
        # Unlike a BLAS, this gives a row the same result in any batch.
        return np.asarray(np.einsum("rf,fo->ro", features, self.weights) + self.biases)


def ridge(features: Floats, codes: Integers, classes: int, regularisation: float) -> Linear:
    """Scores near 1 for the right class and 0 for the others. Rare classes count as much."""
    from sklearn.linear_model import Ridge

    counts = np.bincount(codes)[codes]
    fitted = Ridge(regularisation * float(features.var(axis=0).sum()) + 1e-9, solver="cholesky")
    fitted.fit(features, np.eye(classes, dtype=np.float32)[codes], counts.mean() / counts)
    return Linear(fitted.coef_.T.astype(np.float64), fitted.intercept_.astype(np.float64))


def rising_logistic(
    features: Floats, is_positive: Mask, weights: Floats, regularisation: float
) -> Linear:
    """Log-odds that never fall as a feature rises, so that few examples cannot teach nonsense.

    Both classes count alike, which puts the threshold half-way between them.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    totals = np.bincount(is_positive, weights)
    shares = weights / totals[is_positive.astype(np.int64)] * totals.min()
    mean, scale = features.mean(axis=0), features.std(axis=0) + 1e-3
    signed = np.column_stack([(features - mean) / scale, np.ones(len(features))])
    signed *= np.where(is_positive, 1, -1)[:, None]

    def surprise(line: Floats) -> tuple[float, Floats]:
        margins, slopes = signed @ line, np.r_[line[:-1], 0]
        loss = shares @ np.logaddexp(0, -margins) + regularisation * slopes @ slopes / 2
        return float(loss), regularisation * slopes - (shares * expit(-margins)) @ signed

    bounds = [(0, None)] * len(mean) + [(None, None)]
    line = minimize(surprise, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    return Linear((line[:-1] / scale)[:, None], line[-1:] - (line[:-1] / scale) @ mean)
