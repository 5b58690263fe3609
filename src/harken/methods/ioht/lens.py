"""From a frame to its foreground, the points of its blobs, and their descriptors."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from harken.data.arrays import Floats
from harken.data.skeleton import Scene
from harken.data.timing import MAX_SAMPLE_SPACING_S
from harken.data.units import Kind
from harken.methods.camera.lenses import BodyLens, Look
from harken.signals.wavelets import denoised
from harken.vision.background import Background
from harken.vision.blob_points import BLOB_POINTS, blob_points
from harken.vision.figures import Figures
from harken.vision.movement import small_grey
from harken.vision.picture_descriptors import saliency_map, spider_features, triangle_angles

_ROWS, _FEWEST_PIXELS = 120, 60
_CORNERS = [
    BLOB_POINTS.index(n) for n in ("head", "torso", "left_wrist", "right_wrist", "left_knee")
]
_SALIENCY_CELLS, _WEB_RADIUS = (3, 3), 0.12
#: In depth, the body's own distance is mid-grey, and a level is this many millimetres nearer.
_MM_A_LEVEL, _ARM_LEVEL = 5, 128 + 30


@dataclass(frozen=True)
class Figure:
    #: Grey, at half size, and 0 around the person.
    foreground: NDArray[np.uint8]
    #: Shape (12, 2), in picture heights.
    points: Floats
    descriptors: Floats


@dataclass(frozen=True)
class Glimpse(Scene):
    figure: Figure | None = None

    @property
    def has_anyone(self) -> bool:
        return bool(self.bodies or self.figure)


@dataclass(frozen=True)
class BlobLens(BodyLens):
    #: Whether its scenes also have the default method's bodies, which the fall detector needs.
    finds_people: bool = False

    def open(self) -> Look:
        if self.kind is Kind.DEPTH:
            return _InDepth()
        return _InColour(super().open() if self.finds_people else None)


class _InColour:
    def __init__(self, people: Look | None) -> None:
        self._people, self._background, self._time_s = people, Background(), 0.0

    def __call__(self, time_s: float, picture: NDArray[Any]) -> Glimpse | None:
        if small_grey(picture) is None:
            return None
        aspect = picture.shape[1] / len(picture)
        size = (int(np.clip(_ROWS * aspect, 16, 4 * _ROWS)), _ROWS)
        small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA).astype(np.float32)
        step_s, self._time_s = min(time_s - self._time_s, MAX_SAMPLE_SPACING_S), time_s
        figure = _figure(self._background.subtract(small, step_s), in_depth=False)
        scene = self._people(time_s, picture) if self._people else None
        return Glimpse(scene.bodies if scene else (), aspect, None, figure)


class _InDepth:
    def __init__(self) -> None:
        self._figures = Figures()

    def __call__(self, time_s: float, depth_mm: NDArray[Any]) -> Glimpse | None:
        if (scene := self._figures(time_s, depth_mm)) is None:
            return None
        if scene.silhouette is None:
            return Glimpse(scene.bodies, scene.aspect)
        body_mm = scene.silhouette.whole().astype(np.float32)
        nearer = (128 + (np.median(body_mm[body_mm > 0]) - body_mm) / _MM_A_LEVEL) * (body_mm > 0)
        grey = denoised(nearer, (0, 1), "db2", 2).clip(1, 255) * (body_mm > 0)
        return Glimpse(scene.bodies, scene.aspect, None, _figure(grey, in_depth=True))


def _figure(foreground: Floats, *, in_depth: bool) -> Figure | None:
    if np.count_nonzero(mask := foreground > 0) < _FEWEST_PIXELS:
        return None
    points = blob_points(mask, foreground > _ARM_LEVEL if in_depth else None)
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    salient = saliency_map(foreground[top : top + height, left : left + width])
    size_px = max(width, height)
    parts = [
        np.log([width / _ROWS, height / _ROWS]),
        (points - points[1]) / size_px,
        triangle_angles(points[_CORNERS])[:, :2],
        cv2.resize(np.log1p(salient), _SALIENCY_CELLS, interpolation=cv2.INTER_AREA),
        spider_features(foreground, points - 0.5, _WEB_RADIUS * size_px) / 255,
    ]
    descriptors = np.concatenate([part.ravel() for part in parts], dtype=np.float32)
    return Figure(foreground[::2, ::2].clip(0, 255).astype(np.uint8), points / _ROWS, descriptors)
