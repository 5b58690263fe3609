"""BlazePose on LiteRT: a detector of people, and their 33 landmarks."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from harken.data.arrays import Floats
from harken.data.extras import require_extra
from harken.data.skeleton import STANDARD_HEIGHT_M
from harken.vision.pose_files import DETECTOR, LANDMARKS, pose_files

Picture = NDArray[np.uint8]

_DETECTOR_PX, _LANDMARKS_PX = 224, 256
#: A crop's side, over the distance from the hips to the rim of the circle around the body.
_CROP_RADII = 2.5
_ANCHORS = np.concatenate(
    [
        np.repeat((np.indices((cells, cells))[::-1].reshape(2, -1).T + 0.5) / cells, each, axis=0)
        for cells, each in ((28, 2), (14, 2), (7, 6))
    ]
)
#: Each of the skeleton's points is the mean of these landmarks.
_SOURCES = [(7, 8), (11, 12), (11, 12, 23, 24)] + [
    (landmark,) for left in (11, 13, 15, 19, 23, 25, 27, 31) for landmark in (left, left + 1)
]
_TO_SKELETON = np.array([np.bincount(each, minlength=33) / len(each) for each in _SOURCES])
_BRIGHT_LEVEL, _MOST_GAIN = 200, 8.0

_loaded, _stderr_lock = threading.local(), threading.Lock()


@dataclass(frozen=True)
class Crop:
    """A square of a picture, in pixels."""

    centre: Floats
    #: From the centre to the middle of the top side.
    up: Floats

    @staticmethod
    def upright(centre: Floats, side: float) -> "Crop":
        return Crop(centre, np.array([0, -side / 2]))

    @staticmethod
    def around(hips: Floats, rim: Floats) -> "Crop":
        return Crop(hips, (rim - hips) * _CROP_RADII / 2)

    @property
    def side(self) -> float:
        return 2 * float(np.hypot(*self.up))

    def to_picture(self, shares: Floats) -> Floats:
        """From x and y as shares of the crop's side to the picture's pixels."""
        axes = 2 * np.array([[-self.up[1], self.up[0]], -self.up])
        return np.asarray(self.centre + (shares - 0.5) @ axes)

    def cut(self, picture: Picture, size_px: int) -> Picture:
        origin, right, down = self.to_picture(np.array([[0, 0], [1, 0], [0, 1]]))
        axes = np.column_stack([right - origin, down - origin]) / size_px
        transform = np.column_stack([axes, origin + axes.sum(axis=1) / 2 - 0.5])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpAffine(picture, transform, (size_px, size_px), flags=flags))


@dataclass(frozen=True)
class Pose:
    #: Shape (33, 2), in pixels.
    landmarks: Floats
    #: The chance that there is a person at all.
    presence: float
    height_px: float
    #: Where to look in the next frame.
    crop: Crop

    @property
    def points(self) -> Floats:
        return np.asarray(_TO_SKELETON @ self.landmarks)


def detect_people(picture: Picture, within: Crop, least_score: float = 0.5) -> list[Crop]:
    """A crop around each person, the surest first."""
    seen = _brightened(within.cut(picture, _DETECTOR_PX)) * 2 - 1
    boxes, logits = _run(DETECTOR, seen, (0, 1))
    rows = np.flatnonzero(logits > np.log(least_score / (1 - least_score)))
    rows = rows[np.argsort(-logits[rows], kind="stable")]
    raw = boxes.reshape(-1, 6, 2)[rows] / _DETECTOR_PX
    marks, sizes = raw + _ANCHORS[rows, None], raw[:, 1, 0]
    weights, crops = 1 / (1 + np.exp(-logits[rows])), []
    while len(marks):
        # The boxes are around the face, and those on one face are averaged.
        same = np.hypot(*(marks[:, 0] - marks[0, 0]).T) <= abs(sizes[0]) / 2
        hips, rim = within.to_picture(np.average(marks[same, 2:4], axis=0, weights=weights[same]))
        crops.append(Crop.around(hips, rim))
        marks, sizes, weights = marks[~same], sizes[~same], weights[~same]
    return crops


def find_pose(picture: Picture, crop: Crop) -> Pose:
    seen = _brightened(crop.cut(picture, _LANDMARKS_PX))
    raw, presence, metres = _run(LANDMARKS, seen, (0, 1, 4))
    marks = raw.reshape(-1, 5).astype(np.float64)
    pixels = crop.to_picture(marks[:, :2] / _LANDMARKS_PX)
    # Against the same points in metres, a body that points at the camera does not seem small.
    spread_px, spread_m = (
        each[:33, :2].var(axis=0).sum() for each in (pixels, metres.reshape(-1, 3))
    )
    return Pose(
        pixels[:33],
        float(presence[0]),
        STANDARD_HEIGHT_M * float(np.sqrt(spread_px / spread_m)),
        Crop.around(pixels[33], pixels[34]),
    )


def _brightened(cut: Picture) -> Floats:
    """Levels from 0 to 1. The networks find nobody in a dim room unless it is lifted."""
    bright = float(np.quantile(cut[::8, ::8].max(axis=2), 0.98))
    gain = min(max(_BRIGHT_LEVEL / max(bright, 1), 1), _MOST_GAIN)
    levels = np.minimum(np.arange(256, dtype=np.float32) * (gain / 255), 1)
    return np.asarray(cv2.LUT(cut, levels))


def _run(name: str, picture: Floats, outputs: tuple[int, ...]) -> list[Floats]:
    """An interpreter holds no state between calls, so all of a thread's cameras share one."""
    if name not in vars(_loaded):
        vars(_loaded)[name] = _interpreter(name)
    interpreter, given, results = vars(_loaded)[name]
    interpreter.set_tensor(given, picture[None])
    interpreter.invoke()
    return [interpreter.get_tensor(results[output]).ravel() for output in outputs]


@contextmanager
def _without_stderr() -> Iterator[None]:
    """LiteRT announces itself from C++, whatever its log level."""
    with _stderr_lock, open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        kept = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(kept, 2)
            os.close(kept)


def _interpreter(name: str) -> tuple[Any, int, list[int]]:
    require_extra("vision", "ai_edge_litert")
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(model_content=pose_files()[name], num_threads=1)
    with _without_stderr():
        interpreter.allocate_tensors()
    results = [output["index"] for output in interpreter.get_output_details()]
    return interpreter, interpreter.get_input_details()[0]["index"], results
