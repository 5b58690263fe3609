"""The default method's actions: from body points in colour, and from motion maps in depth."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from harken.data.arrays import Floats
from harken.data.skeleton import Scene
from harken.learning.committee import Committee
from harken.learning.committee_training import CommitteeClassifier
from harken.learning.linear import Linear, ridge
from harken.learning.stored import Arrays
from harken.methods.camera.classifier import ClipClassifier
from harken.methods.settings import CAMERA_REGULARISATION, Setting
from harken.scoring.inner_folds import folds_of_rows
from harken.vision.depth_motion_maps import motion_map_features
from harken.vision.pose_features import main_person, pose_features

_FOLDS = 4


class PoseActions(ClipClassifier):
    """A committee of small networks on the posture and movement of the person who moves most."""

    settings: ClassVar[Mapping[str, Setting]] = {"regularisation": CAMERA_REGULARISATION}
    views = 21

    def __init__(self, *, regularisation: float = 1.0, random_state: int | None = 0) -> None:
        self.regularisation = regularisation
        self.random_state = random_state

    @staticmethod
    def describe(items: Sequence[Scene]) -> Floats | None:
        bodies = main_person(items)
        return pose_features(bodies) if bodies else None

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        features, codes = self._training_set(X, y, 2)
        folds = folds_of_rows(codes, groups, _FOLDS)
        trainer = CommitteeClassifier(
            members=_FOLDS,
            steps=400,
            weight_decay=self.regularisation,
            dropout=0.3,
            random_state=self.random_state,
        )
        self.committee_ = trainer.fit(features, codes, folds).committee_
        said = np.empty((len(codes), len(self.classes_)))
        for fold in range(_FOLDS):
            said[folds == fold] = self.committee_.probabilities(features[folds == fold], fold)
        self.left_out_ = codes, said
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        return self.committee_.probabilities(np.asarray(X))

    def to_arrays(self) -> Arrays:
        return self.committee_.to_arrays("committee")

    def restore(self, arrays: Arrays, shape: Sequence[int], classes: int) -> Self:
        self.committee_, self.classes_ = (
            Committee.from_arrays(arrays, "committee"),
            np.arange(classes),
        )
        return self


class DepthActions(ClipClassifier):
    """Ridge regression on gradient histograms of depth motion maps."""

    settings: ClassVar[Mapping[str, Setting]] = {"regularisation": CAMERA_REGULARISATION}
    views = 45
    fewest_windows = 500
    #: From scores of 0 to 1 to log-odds, roughly. Calibration does the rest.
    _SHARPNESS = 8

    def __init__(self, *, regularisation: float = 1.0) -> None:
        self.regularisation = regularisation

    @staticmethod
    def describe(items: Sequence[Scene]) -> Floats | None:
        seen = [scene.silhouette for scene in items if scene.silhouette]
        return motion_map_features(seen) if len(seen) >= len(items) / 4 else None

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        features, codes = self._training_set(X, y, 2)
        folds, classes = folds_of_rows(codes, groups, _FOLDS), len(self.classes_)
        said = np.empty((len(codes), classes))
        for fold in np.unique(folds):
            rest = folds != fold
            self.linear_ = ridge(features[rest], codes[rest], classes, self.regularisation)
            said[~rest] = self.predict_proba(features[~rest])
        self.left_out_ = codes, said
        self.linear_ = ridge(features, codes, classes, self.regularisation)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        return np.asarray(softmax(self._SHARPNESS * self.linear_(np.asarray(X)), axis=1))

    def to_arrays(self) -> Arrays:
        return self.linear_.to_arrays("ridge")

    def restore(self, arrays: Arrays, shape: Sequence[int], classes: int) -> Self:
        self.linear_, self.classes_ = Linear.from_arrays(arrays, "ridge"), np.arange(classes)
        return self
