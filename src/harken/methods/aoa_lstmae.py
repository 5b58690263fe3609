"""AOA-LSTMAE: P-ResNet features of frames, an LSTM autoencoder, and a classifier on its encoder."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from harken.data.arrays import Floats
from harken.learning.curves import LearningCurve
from harken.learning.networks.lstm_autoencoder import LSTMAutoencoderClassifier
from harken.learning.networks.resnet import ResNetClassifier
from harken.learning.stored import Arrays
from harken.methods.camera.classifier import ClipClassifier
from harken.methods.camera.clips import Windowing
from harken.methods.settings import Setting
from harken.scoring.inner_folds import held_out_rows


class AoaLstmae(ClipClassifier):
    """Takes the features of consecutive frames, shape (windows, frames, 512).

    They come from `resnet`, which is trained before, once for any number of these: see
    `camera.resnet_lens`. It sees `frames` pictures of `side_px` a side.
    """

    settings: ClassVar[Mapping[str, Setting]] = {
        "lstm__code_units": Setting(32, 192, log=True),
        "lstm__units": Setting(16, 128, log=True),
        "lstm__dropout": Setting(0.0, 0.5),
        "lstm__learning_rate": Setting(1e-3, 2e-2, log=True),
        "lstm__frozen": Setting(0, 1, searched=False),
        "lstm__batch_size": Setting(2, 1024, searched=False),
        "lstm__autoencoder_epochs": Setting(1, 3000, searched=False),
        "lstm__epochs": Setting(1, 3000, searched=False),
        "resnet__imagenet": Setting(0, 1, searched=False),
        "resnet__learning_rate": Setting(1e-5, 1e-2, searched=False),
        "resnet__epochs": Setting(1, 1000, searched=False),
        "frames": Setting(20, 20_000, searched=False),
        "side_px": Setting(32, 448, searched=False),
    }
    sees_people = False
    views, hop_s, fewest_windows = 7, 0.1, 600

    def __init__(
        self,
        resnet: ResNetClassifier,
        lstm: LSTMAutoencoderClassifier,
        *,
        frames: int = 900,
        side_px: int = 224,
    ) -> None:
        self.resnet = resnet
        self.lstm = lstm
        self.frames = frames
        self.side_px = side_px

    @classmethod
    def standard(cls) -> Self:
        return cls(ResNetClassifier(), LSTMAutoencoderClassifier())

    @classmethod
    def windowing(cls, clip_s: float | None) -> Windowing:
        return super().windowing(clip_s or cls.views * cls.hop_s)

    @staticmethod
    def describe(items: Sequence[Floats]) -> Floats:
        return np.stack(items)

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        windows, codes = self._training_set(X, y, 3)
        # Fallen is rare, and the method is judged on both classes alike.
        counts = np.bincount(codes)
        rows = np.repeat(
            np.arange(len(codes)), np.ceil(np.sqrt(counts.max() / counts) - 0.2).astype(int)[codes]
        )
        windows, codes, groups = (
            windows[rows],
            codes[rows],
            None if groups is None else np.take(groups, rows),
        )
        self.lstm_ = clone(self.lstm).fit(windows, codes, groups)
        held_out = held_out_rows(codes, groups)
        self.left_out_ = codes[held_out], self.predict_proba(windows[held_out])
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        return np.asarray(self.lstm_.predict_proba(X))

    @property
    def curves_(self) -> dict[str, LearningCurve]:
        return {"Autoencoder": self.lstm_.autoencoder_curve_, "Classifier": self.lstm_.curve_}

    def to_arrays(self) -> Arrays:
        return dict(self.lstm_.to_arrays("lstm"))

    def restore(self, arrays: Arrays, shape: Sequence[int], classes: int) -> Self:
        self.lstm_ = clone(self.lstm).restore(arrays, "lstm", shape, classes)
        self.classes_ = np.arange(classes)
        return self
