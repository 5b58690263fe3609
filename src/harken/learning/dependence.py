"""Dropping features that are linear combinations of the others."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import qr
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from harken.data.arrays import Mask


class IndependentFeatures(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Selection by linear dependence, through a QR decomposition with column pivoting.

    A feature goes if the ones kept, and a constant, explain all but `tolerance` of its spread.
    """

    def __init__(self, *, tolerance: float = 1e-4) -> None:
        self.tolerance = tolerance

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        rows = validate_data(self, X, dtype=np.float64)
        centred = rows - rows.mean(axis=0)
        lengths = np.linalg.norm(centred, axis=0)
        varies = lengths > 1e-6 * np.linalg.norm(rows, axis=0)
        unit = np.divide(centred, lengths, out=np.zeros_like(centred), where=varies)
        triangle, order = qr(unit, mode="r", pivoting=True)
        rank = int((np.abs(np.diag(triangle)) > self.tolerance).sum())
        self.support_: Mask = np.isin(np.arange(rows.shape[1]), order[:rank])
        return self

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return self.support_
