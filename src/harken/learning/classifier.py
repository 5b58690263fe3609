"""What Harken's classifiers share."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from harken.data.arrays import Floats, Integers


class Classifier(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """A scikit-learn classifier whose answer is its most probable class."""

    classes_: NDArray[Any]

    @abstractmethod
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self: ...

    @abstractmethod
    def predict_proba(self, X: ArrayLike) -> Floats: ...

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def _training_set(self, X: ArrayLike, y: ArrayLike, ndim: int) -> tuple[Floats, Integers]:
        """The inputs as float32, and each one's position in `classes_`."""
        inputs, labels = validate_data(
            self, X, y, dtype=np.float32, ensure_min_samples=2, allow_nd=ndim > 2
        )
        if inputs.ndim != ndim:
            raise ValueError(f"Expected shape (windows, time, channels), not {inputs.shape}.")
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("Training needs more than one class.")
        return inputs, codes

    def _inputs(self, X: ArrayLike, ndim: int) -> Floats:
        check_is_fitted(self)
        inputs: Floats = validate_data(
            self, X, dtype=(np.float64, np.float32), reset=False, allow_nd=ndim > 2
        )
        return inputs
