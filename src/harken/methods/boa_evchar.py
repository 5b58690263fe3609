"""BOA-EVCHAR (Almalki et al., Journal of Disability Research, 2024)."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from harken.data.arrays import Floats
from harken.learning.classifier import Classifier
from harken.learning.curves import LearningCurve
from harken.learning.networks.dbn import DeepBeliefNetwork
from harken.learning.networks.lstm import LSTMClassifier
from harken.learning.scaling import MinMax
from harken.learning.stored import Arrays
from harken.learning.vote import soft_vote
from harken.methods.settings import Setting
from harken.motion.window_features import window_features


class BoaEvchar(Classifier):
    """A soft vote of an LSTM on min-max scaled windows and a DBN on their scaled features.

    Takes shape (windows, time, channels), with x, y and z of each sensor.
    """

    settings: ClassVar[Mapping[str, Setting]] = {
        "lstm__units": Setting(24, 160, log=True),
        "lstm__dropout": Setting(0.0, 0.5),
        "lstm__learning_rate": Setting(5e-4, 2e-2, log=True),
        "lstm__batch_size": Setting(48, 256, log=True),
        "lstm__samples_per_step": Setting(1, 32, searched=False),
        "lstm__epochs": Setting(1, 1000, searched=False),
        "dbn__units": Setting(32, 320, log=True),
        "dbn__layers": Setting(2, 3),
        "dbn__dropout": Setting(0.0, 0.3),
        "dbn__pretraining_rate": Setting(1e-4, 2e-2, log=True),
        "dbn__learning_rate": Setting(5e-4, 2e-2, log=True),
        "dbn__pretraining_epochs": Setting(1, 1000, searched=False),
        "dbn__epochs": Setting(1, 1000, searched=False),
    }

    def __init__(self, lstm: LSTMClassifier, dbn: DeepBeliefNetwork) -> None:
        self.lstm = lstm
        self.dbn = dbn

    @classmethod
    def standard(cls) -> Self:
        return cls(LSTMClassifier(), DeepBeliefNetwork())

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`groups` says who is in each window; some of these people decide when to stop."""
        windows, codes = self._training_set(X, y, 3)
        features = window_features(windows)
        self.window_scale_, self.feature_scale_ = MinMax.fit(windows), MinMax.fit(features)
        self.lstm_ = clone(self.lstm).fit(self.window_scale_(windows), codes, groups)
        self.dbn_ = clone(self.dbn).fit(self.feature_scale_(features), codes, groups)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        windows = self._inputs(X, 3)
        by_lstm = self.lstm_.predict_proba(self.window_scale_(windows))
        by_dbn = self.dbn_.predict_proba(self.feature_scale_(window_features(windows)))
        return soft_vote([by_lstm, by_dbn])

    @property
    def curves_(self) -> dict[str, LearningCurve]:
        return {"LSTM": self.lstm_.curve_, "DBN": self.dbn_.curve_}

    def to_arrays(self) -> Arrays:
        return {
            **self.window_scale_.to_arrays("window_scale"),
            **self.feature_scale_.to_arrays("feature_scale"),
            **self.lstm_.to_arrays("lstm"),
            **self.dbn_.to_arrays("dbn"),
        }

    def restore(self, arrays: Arrays, shape: Sequence[int], classes: int) -> Self:
        self.window_scale_ = MinMax.from_arrays(arrays, "window_scale")
        self.feature_scale_ = MinMax.from_arrays(arrays, "feature_scale")
        self.lstm_ = clone(self.lstm).restore(arrays, "lstm", shape, classes)
        self.dbn_ = clone(self.dbn).restore(arrays, "dbn", self.feature_scale_.low.shape, classes)
        self.classes_ = np.arange(classes)
        return self
