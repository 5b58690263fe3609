"""Daily actions from a depth camera (Batool and Javeed, 2022)."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import median_filter
from sklearn.base import clone

from harken.data.arrays import Floats
from harken.data.skeleton import Scene
from harken.learning.curves import LearningCurve
from harken.learning.dependence import IndependentFeatures
from harken.learning.networks.lstm import LSTMClassifier
from harken.learning.stored import Arrays
from harken.methods.camera.classifier import ClipClassifier
from harken.methods.settings import Setting
from harken.scoring.inner_folds import held_out_rows
from harken.vision.hand_angles import sampled_angles
from harken.vision.pose_features import in_body_heights, main_person

#: A window is taken as 120 of the paper's frames: 8 steps of 15, with the points of every third.
_STEPS, _FRAMES_A_STEP, _POINTS_EVERY = 8, 15, 3


class RgbdAdl(ClipClassifier):
    """Key points and hand angles, less the linearly dependent ones, into an LSTM.

    Takes shape (clips, steps, features), as `describe` gives it.
    """

    settings: ClassVar[Mapping[str, Setting]] = {
        "selection__tolerance": Setting(1e-4, 0.5, log=True),
        "lstm__units": Setting(16, 128, log=True),
        "lstm__dropout": Setting(0.0, 0.6),
        "lstm__learning_rate": Setting(5e-4, 2e-2, log=True),
        "lstm__batch_size": Setting(8, 1600, searched=False),
        "lstm__epochs": Setting(1, 1000, searched=False),
    }
    views = _STEPS * _FRAMES_A_STEP // _POINTS_EVERY
    fewest_windows = 2000

    def __init__(self, selection: IndependentFeatures, lstm: LSTMClassifier) -> None:
        self.selection = selection
        self.lstm = lstm

    @classmethod
    def standard(cls) -> Self:
        lstm = LSTMClassifier(units=42, samples_per_step=1, learning_rate=0.005, epochs=15)
        return cls(IndependentFeatures(), lstm)

    @staticmethod
    def describe(items: Sequence[Scene]) -> Floats | None:
        if not (bodies := main_person(items)):
            return None
        # A hand that is found in the wrong place for one frame is no movement.
        points = median_filter(in_body_heights(bodies), (3, 1, 1))
        angles = sampled_angles(np.repeat(points, _POINTS_EVERY, axis=0), _FRAMES_A_STEP)
        # An angle jumps by a whole turn as a hand passes overhead; its sine and cosine do not.
        parts = [*_by_step(points), np.sin(angles), np.cos(angles)]
        return np.concatenate(parts, axis=1, dtype=np.float32)

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        clips, codes = self._training_set(X, y, 3)
        self.kept_ = clone(self.selection).fit(clips.reshape(-1, clips.shape[2])).get_support()
        self.lstm_ = clone(self.lstm).fit(clips[..., self.kept_], codes, groups)
        held_out = held_out_rows(codes, groups)
        self.left_out_ = codes[held_out], self.predict_proba(clips[held_out])
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        return np.asarray(self.lstm_.predict_proba(np.asarray(X)[..., self.kept_]))

    @property
    def curves_(self) -> dict[str, LearningCurve]:
        return {"LSTM": self.lstm_.curve_}

    def to_arrays(self) -> Arrays:
        return {"kept": self.kept_, **self.lstm_.to_arrays("lstm")}

    def restore(self, arrays: Arrays, shape: Sequence[int], classes: int) -> Self:
        self.kept_, self.classes_ = arrays["kept"], np.arange(classes)
        kept_shape = (shape[0], int(self.kept_.sum()))
        self.lstm_ = clone(self.lstm).restore(arrays, "lstm", kept_shape, classes)
        return self


def _by_step(points: Floats) -> list[Floats]:
    """Each point's place, its offset from its usual place, and how much it moves."""
    travel = np.abs(np.diff(points, axis=0, prepend=points[:1]))
    place, moves = (
        each.reshape(_STEPS, -1, points[0].size).mean(axis=1) for each in (points, travel)
    )
    return [place, place - place.mean(axis=0), np.sqrt(moves)]
