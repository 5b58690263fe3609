"""A lens whose views are a ResNet's features, and its training on some of a data set's frames."""

import secrets
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from harken.data.arrays import Floats, Integers, Seconds
from harken.data.dataset import Dataset, LabelledRecording
from harken.data.episodes import UNLABELLED
from harken.data.errors import HarkenError
from harken.data.progress import progress
from harken.data.units import Kind
from harken.learning.networks.resnet import ResNetClassifier
from harken.learning.stored import Arrays
from harken.methods.aoa_lstmae import AoaLstmae
from harken.methods.camera.examples import FALLEN
from harken.methods.camera.lenses import Look
from harken.methods.needs import Need, find_footage
from harken.vision.drawing import fitted
from harken.vision.movement import small_grey


@dataclass(frozen=True)
class ResNetLens:
    resnet: ResNetClassifier = field(compare=False, repr=False)
    side_px: int
    #: Tells a copy in another process from another network.
    identity: str = field(default_factory=secrets.token_hex)
    kind = Kind.VIDEO
    rate_hz = 10

    def open(self) -> Look:
        return self._look

    def _look(self, _: float, picture: NDArray[Any]) -> Floats | None:
        if small_grey(picture) is None:
            return None
        features: Floats = self.resnet.transform(_square(picture, self.side_px)[None])[0]
        return features

    def to_arrays(self) -> Arrays:
        return {"resnet_side_px": np.array(self.side_px), **self.resnet.to_arrays("resnet")}

    @staticmethod
    def from_arrays(arrays: Arrays) -> "ResNetLens":
        side_px, allowed = int(arrays["resnet_side_px"].item()), AoaLstmae.settings["side_px"]
        if not allowed.low <= side_px <= allowed.high:
            raise ValueError("the pictures' size is out of range")
        return ResNetLens(ResNetClassifier().restore(arrays, "resnet"), side_px)


def _square(picture: NDArray[Any], side_px: int) -> NDArray[Any]:
    return fitted(picture, (side_px, side_px))


def train_lens(
    dataset: Dataset, need: Need, method: AoaLstmae, *, by_person: bool = True
) -> ResNetLens:
    """The network learns every activity, and fallen as the last class.

    The frames that stop its training are of other people, or else from all through the data.
    """
    labels, people = dataset.activities, dataset.subjects
    footage = [find_footage(item.recording, need) for item in dataset]
    times_s = [each.store.time_s for each in footage]
    codes = [_classes(item, time_s, labels) for item, time_s in zip(dataset, times_s, strict=True)]
    drawn = _drawn(np.concatenate(codes), method.frames, method.resnet.random_state)
    chosen = np.split(drawn, np.cumsum(list(map(len, codes)))[:-1])
    rows = []
    for n, item in enumerate(progress(dataset, "Frames", len(dataset))):
        wanted = dict(zip(times_s[n][chosen[n]].tolist(), codes[n][chosen[n]], strict=True))
        rows += [
            (_square(np.asarray(image), method.side_px), wanted[time_s], people.index(item.subject))
            for time_s, image in (footage[n].store if wanted else ())
            if time_s in wanted
        ]
    if sum(count > 1 for count in np.bincount([code for _, code, _ in rows])) < 2:
        raise HarkenError(f"{dataset.source.name}: fewer than two classes have frames under them.")
    pictures, classes, person = map(np.array, zip(*rows, strict=True))
    groups = person if by_person else np.arange(len(rows))
    return ResNetLens(clone(method.resnet).fit(pictures, classes, groups), method.side_px)


def _classes(item: LabelledRecording, time_s: Seconds, labels: list[str]) -> Integers:
    fallen = FALLEN.label_at(item, time_s)
    doing = item.episodes.activities.label_at(time_s, labels) if len(labels) > 1 else fallen
    return np.where(
        item.in_use(time_s), np.where(fallen == 1, max(len(labels), 1), doing), UNLABELLED
    )


def _drawn(codes: Integers, count: int, seed: int | None) -> NDArray[np.bool_]:
    """Some labelled frames, with rare classes favoured."""
    rows = np.flatnonzero(codes != UNLABELLED)
    chances = np.bincount(codes[rows])[codes[rows]] ** -0.7
    order = np.argsort(np.random.default_rng(seed).exponential(size=len(rows)) / chances)
    return np.isin(np.arange(len(codes)), rows[order[:count]])
