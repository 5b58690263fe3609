"""A hybrid of a GRU, a CNN and a bat-tuned extreme learning machine, made for gait."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from harken.data.arrays import Floats
from harken.learning.classifier import Classifier
from harken.learning.curves import LearningCurve
from harken.learning.elm import ExtremeLearningMachine
from harken.learning.networks.conv_recurrent import ConvRecurrentNetwork
from harken.learning.stored import Arrays
from harken.methods.settings import Setting
from harken.methods.windows import WINDOW_RATE_HZ
from harken.motion.gait_cycles import cut_gait_cycles
from harken.motion.random_turns import RandomTurns


class GruEcnn(Classifier):
    """Gait cycles, their frozen CNN and GRU features, and an ELM that the bat algorithm picks.

    Takes shape (windows, time, channels), with acceleration in m/s² first. `threshold` is the
    correlation from which a window is cut into gait cycles.
    """

    settings: ClassVar[Mapping[str, Setting]] = {
        "threshold": Setting(0.1, 0.9),
        "extractor__filters": Setting(4, 24, log=True),
        "extractor__units": Setting(32, 160, log=True),
        "extractor__dropout": Setting(0.0, 0.6),
        "extractor__augmentation__turn_rad": Setting(0.0, 0.4),
        "extractor__learning_rate": Setting(1e-4, 1e-2, log=True),
        "extractor__batch_size": Setting(8, 1024, searched=False),
        "extractor__samples_per_step": Setting(1, 32, searched=False),
        "extractor__epochs": Setting(1, 1000, searched=False),
        "elm__regularisation": Setting(1e-3, 10.0, log=True),
        "elm__units": Setting(10, 2000, searched=False),
        "elm__generations": Setting(0, 1000, searched=False),
    }

    def __init__(
        self,
        extractor: ConvRecurrentNetwork,
        elm: ExtremeLearningMachine,
        *,
        threshold: float = 0.5,
        rate_hz: float = WINDOW_RATE_HZ,
    ) -> None:
        self.extractor = extractor
        self.elm = elm
        self.threshold = threshold
        self.rate_hz = rate_hz

    @classmethod
    def standard(cls) -> Self:
        return cls(
            ConvRecurrentNetwork(augmentation=RandomTurns()), ExtremeLearningMachine(generations=10)
        )

    def cycles(self, windows: ArrayLike) -> Floats:
        return cut_gait_cycles(windows, self.rate_hz, threshold=self.threshold)

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`groups` says who is in each window; some of these people decide when to stop."""
        windows, codes = self._training_set(X, y, 3)
        cycles = self.cycles(windows)
        self.extractor_ = clone(self.extractor).fit(cycles, codes, groups)
        self.elm_ = clone(self.elm).fit(self.extractor_.transform(cycles), codes, groups)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        cycles = self.cycles(self._inputs(X, 3))
        return np.asarray(self.elm_.predict_proba(self.extractor_.transform(cycles)))

    @property
    def curves_(self) -> dict[str, LearningCurve]:
        return {"CNN and GRU": self.extractor_.curve_}

    def to_arrays(self) -> Arrays:
        return {**self.extractor_.to_arrays("extractor"), **self.elm_.to_arrays("elm")}

    def restore(self, arrays: Arrays, shape: Sequence[int], classes: int) -> Self:
        cycle_shape = self.cycles(np.zeros((1, *shape))).shape[1:]
        self.extractor_ = clone(self.extractor).restore(arrays, "extractor", cycle_shape, classes)
        self.elm_ = clone(self.elm).restore(arrays, "elm")
        self.classes_ = np.arange(classes)
        return self
