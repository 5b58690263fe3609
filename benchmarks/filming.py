"""urfall's clips as other cameras, in other rooms, would have filmed them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

import harken
from harken.data.dataset import Dataset
from harken.data.footage import Footage

#: Fall clips end soon after the landing and others do not, so all hold their last frame this long.
PADDING_S = 3.0


def as_filmed(picture, time_s):
    return picture


@dataclass(frozen=True)
class _Picture:
    image: object
    time_s: float
    change: Callable

    def __array__(self, dtype=None, copy=None):
        return self.change(np.asarray(self.image), self.time_s)


@dataclass(frozen=True, eq=False)
class _Refilmed:
    original: Footage
    time_s: np.ndarray
    change: Callable

    def __iter__(self):
        images = [image for _, image in self.original.store]
        rows = np.searchsorted(self.original.store.time_s, self.time_s + 1 / 60) - 1
        for time_s, row in zip(self.time_s.tolist(), rows, strict=True):
            yield time_s, _Picture(images[row], time_s, self.change)


def refilmed(dataset: Dataset, change=as_filmed, fps=30) -> Dataset:
    """For a data set of one stream. Every clip is padded alike."""
    items = []
    for item in dataset:
        (footage,) = item.recording.streams
        store = _Refilmed(footage, np.arange(0, footage.end_s + PADDING_S, 1 / fps), change)
        size = np.asarray(next(iter(store))[1]).shape[1::-1]
        streams = (replace(footage, store=store, size=size, views=None),)
        items.append(replace(item, recording=replace(item.recording, streams=streams)))
    return replace(dataset, items=tuple(items))


def mirrored(picture, time_s):
    return picture[:, ::-1]


def tiny(picture, time_s):
    return cv2.resize(picture, (160, 120), interpolation=cv2.INTER_AREA)


def far_away(picture, time_s):
    """In 1280 x 720, with people half as tall in the picture."""
    larger = cv2.resize(picture, (480, 360))
    return cv2.copyMakeBorder(larger, 220, 140, 650, 150, cv2.BORDER_CONSTANT, value=(70,) * 3)


def at_night(picture, time_s):
    """Grey, dim and noisy."""
    grey = 0.5 * cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    noisy = grey + np.random.default_rng(round(time_s * 1000)).normal(0, 3, grey.shape)
    return np.repeat(noisy.clip(0, 255).astype(np.uint8)[..., None], 3, axis=2)


def askew(picture, time_s):
    """Mounted 12 degrees off level."""
    turn = cv2.getRotationMatrix2D((160, 120), 12, 0.9)
    return cv2.warpAffine(picture, turn, (320, 240), borderMode=cv2.BORDER_REPLICATE)


def behind_furniture(picture, time_s):
    """The lowest 30 % of the picture is hidden, and with it whoever lies on the floor."""
    return np.vstack([picture[:168], np.full((72, 320, 3), (96, 72, 52), np.uint8)])


@cache
def _walker():
    """Someone walking, cut out of a daily clip by their difference from its empty room."""
    clips = {item.recording.name: item for item in harken.load_dataset("urfall")}
    frames = [np.asarray(image) for _, image in clips["adl-05"].recording.streams[1].store]
    cutouts = []
    for frame in frames[60:90]:
        differs = (cv2.absdiff(frame, frames[0]).max(axis=2) > 30).astype(np.uint8)
        _, blobs, stats, _ = cv2.connectedComponentsWithStats(
            cv2.morphologyEx(differs, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
        )
        mask = blobs == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
        cutouts.append((frame, mask, round(np.nonzero(mask)[1].mean())))
    return cutouts + cutouts[::-1]


def with_passer_by(picture, time_s):
    """A second person crosses in front of everything, to and fro, every 4 s."""
    frame, mask, middle = _walker()[round(time_s * 30) % len(_walker())]
    move = np.float32([[1.2, 0, abs(time_s % 8 - 4) * 110 - 60 - 1.2 * middle], [0, 1.2, -5]])
    moved, covers = (cv2.warpAffine(each, move, (320, 240)) for each in (frame, np.uint8(mask)))
    return np.where(covers[..., None], moved, picture)


CONDITIONS = {
    "as filmed": (as_filmed, 30),
    "mirrored, 25 fps": (mirrored, 25),
    "15 fps": (as_filmed, 15),
    "5 fps": (as_filmed, 5),
    "160 x 120": (tiny, 30),
    "1280 x 720, people half as tall": (far_away, 30),
    "grey, dim and noisy": (at_night, 30),
    "12° off level": (askew, 30),
    "the floor hidden by furniture": (behind_furniture, 30),
    "a second person crossing in front": (with_passer_by, 30),
}
