"""Depth motion maps, and histograms of their gradients."""

from collections.abc import Sequence

import cv2
import numpy as np

from harken.data.arrays import Floats, compiled
from harken.vision.silhouettes import FOCAL_LENGTH, Depth, Silhouette

_SIDE_PX, _CELL_PX, _DIRECTIONS = 48, 8, 8
#: The cube around a person that the maps cover.
_WIDTH_M, _HEIGHT_M, _DEPTH_M = 1.7, 2.4, 1.7
_PARTS = ((0, 1), (0, 1 / 2), (1 / 2, 1))
FEATURE_COUNT = len(_PARTS) * 4 * (_SIDE_PX // _CELL_PX) ** 2 * _DIRECTIONS


@compiled
def _project(depth_mm: Depth, first: Floats, step: Floats, near_mm: float, views: Floats) -> None:
    side = views.shape[1]
    for row in range(depth_mm.shape[0]):
        for column in range(depth_mm.shape[1]):
            x, y = int(first[0] + column * step[0]), int(first[1] + row * step[1])
            z = int((depth_mm[row, column] - near_mm) / (1000 * _DEPTH_M) * side)
            if depth_mm[row, column] and min(x, y, z) >= 0 and max(x, y, z) < side:
                views[0, y, x] = max(views[0, y, x], 1.5 - z / side)
                views[1, y, z] = views[2, z, x] = 1


def projections(silhouettes: Sequence[Silhouette]) -> Floats:
    """Front, side and top views of a cube that stands where the person does.

    The shape is (frames, 3, 48, 48), so the person's place and distance leave no trace.
    """
    some = silhouettes[:: len(silhouettes) // 8 + 1]
    away_mm = float(np.median([np.median(each.depth_mm[each.depth_mm > 0]) for each in some]))
    middle = np.median([each.left + np.nonzero(each.depth_mm)[1].mean() for each in some])
    floor = np.median([each.top + len(each.depth_mm) for each in some])
    pixel_m = away_mm / 1000 / FOCAL_LENGTH / silhouettes[0].shape[0]
    step = _SIDE_PX * pixel_m / np.array([_WIDTH_M, _HEIGHT_M])
    views = np.zeros((len(silhouettes), 3, _SIDE_PX, _SIDE_PX), np.float32)
    for each, frame in zip(silhouettes, views, strict=True):
        first = (each.left - middle, each.top - floor) * step + (_SIDE_PX / 2, _SIDE_PX - 1)
        _project(each.depth_mm, first, step, away_mm - 600 * _DEPTH_M, frame)
    return views


def depth_motion_maps(views: Floats) -> Floats:
    """The summed change from frame to frame in each view, shape (3, 48, 48)."""
    return np.asarray(np.abs(np.diff(views, axis=0)).sum(axis=0))


def gradient_histograms(images: Floats) -> Floats:
    """For shape (images, 48, 48): the root of each cell's share of the gradient in 8 directions."""
    smooth = np.stack([cv2.GaussianBlur(image, (3, 3), 0) for image in np.sqrt(images)])
    down, across = np.gradient(smooth, axis=(1, 2))
    turn = np.arctan2(down, across) % (2 * np.pi) * (_DIRECTIONS / (2 * np.pi))
    size, lower = np.hypot(down, across), turn.astype(np.int64)
    cells = _SIDE_PX // _CELL_PX
    image, row, column = np.ogrid[: len(images), :_SIDE_PX, :_SIDE_PX]
    cell = ((image * cells + row // _CELL_PX) * cells + column // _CELL_PX) * _DIRECTIONS
    sums = sum(
        np.bincount(
            (cell + (lower + k) % _DIRECTIONS).ravel(),
            (size * share).ravel(),
            len(images) * cells**2 * _DIRECTIONS,
        )
        for k, share in enumerate((1 - (turn - lower), turn - lower))
    )
    histograms = np.reshape(sums, (len(images), -1))
    return np.asarray(np.sqrt(histograms / (histograms.sum(axis=1, keepdims=True) + 1e-6)))


def motion_map_features(silhouettes: Sequence[Silhouette]) -> Floats:
    """Of the whole and of each half, which tells sitting down from standing up.

    The mean front view goes with each, for what is told by posture and not by movement.
    """
    views, images = projections(silhouettes), []
    for start, end in _PARTS:
        part = views[round(start * (len(views) - 1)) : round(end * (len(views) - 1)) + 1]
        images += [*depth_motion_maps(part), part[:, 0].mean(axis=0)]
    return gradient_histograms(np.stack(images)).ravel().astype(np.float32)
