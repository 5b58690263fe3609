"""A person's silhouette from a depth frame, in the five steps of Batool and Javeed (2022)."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from harken.data.arrays import Floats, Mask, compiled

Depth = NDArray[np.uint16]
Grey = NDArray[np.uint8]

#: In picture heights. Depth cameras have 0.8 to 1.2, and lengths in metres are that rough.
FOCAL_LENGTH = 1.15


@compiled
def _fill_rows(depth_mm: Depth, widest_px: int) -> Depth:
    filled = depth_mm.copy()
    for row in filled:
        first = 0
        for stop in range(len(row) + 1):
            if stop == len(row) or row[stop]:
                if first < stop <= first + widest_px:
                    row[first:stop] = max(
                        row[first - 1] if first else 0, row[stop] if stop < len(row) else 0
                    )
                first = stop + 1
    return filled


def fill_missing(depth_mm: Depth, widest_px: int | None = None) -> Depth:
    """Step 1: a missing pixel gets the larger of the nearest readings to its left and right.

    Holes are mostly shadows of something near, so the further side is the likelier. Those wider
    than `widest_px` stay.
    """
    return _fill_rows(np.ascontiguousarray(depth_mm, np.uint16), widest_px or depth_mm.shape[1])


def scale_to_bytes(depth_mm: Depth) -> Grey:
    """Step 2: from 0 for the nearest to 255 for the furthest, and for what is still missing."""
    seen = depth_mm > 0
    low, high, *_ = cv2.minMaxLoc(depth_mm, seen.view(np.uint8))
    gain = 255 / max(high - low, 1)
    return np.where(
        seen, cv2.convertScaleAbs(depth_mm, alpha=gain, beta=-low * gain), np.uint8(255)
    )


def median_filter(image: NDArray[Any]) -> NDArray[Any]:
    """Step 3: over 3 x 3 pixels, which keeps a forearm at 3 m."""
    return np.asarray(cv2.medianBlur(image, 3))


def depth_edges(scaled: Grey) -> Mask:
    """Step 4: Canny's edges."""
    return np.asarray(cv2.Canny(scaled, 50, 110) > 0)


def fit_affine(depth_points: ArrayLike, colour_points: ArrayLike) -> Floats:
    """The map of shape (2, 3) that best takes three or more depth pixels to their colour pixels."""
    source = np.pad(np.asarray(depth_points, np.float64), ((0, 0), (0, 1)), constant_values=1)
    solution, _, rank, _ = np.linalg.lstsq(source, np.asarray(colour_points, np.float64))
    if rank < 3:
        raise ValueError("An affine map takes three points that are not on one line.")
    return np.asarray(solution.T)


def onto_colour(mask: Mask, colour: Grey, affine: Floats | None = None) -> Grey:
    """Step 5: the colour frame, black outside the silhouette. Without a map, the views coincide."""
    if affine is None:
        affine = np.eye(2, 3) * np.divide(colour.shape[1::-1], mask.shape[::-1])[:, None]
    moved = cv2.warpAffine(mask.astype(np.float32), affine, colour.shape[1::-1])
    return np.asarray(colour * (moved >= 0.5)[..., None], np.uint8)


@dataclass(frozen=True)
class Silhouette:
    """The box around a person, in millimetres, with 0 outside them."""

    depth_mm: Depth
    top: int
    left: int
    #: The whole frame's rows and columns.
    shape: tuple[int, int]

    @staticmethod
    def cut(depth_mm: Depth, mask: Mask) -> "Silhouette":
        left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
        box = np.s_[top : top + height, left : left + width]
        return Silhouette(depth_mm[box] * mask[box], top, left, (len(mask), mask.shape[1]))

    @property
    def box(self) -> tuple[slice, slice]:
        rows, columns = self.depth_mm.shape
        return np.s_[self.top : self.top + rows, self.left : self.left + columns]

    def whole(self) -> Depth:
        frame = np.zeros(self.shape, np.uint16)
        frame[self.box] = self.depth_mm
        return frame

    def halved(self) -> "Silhouette":
        half = self.depth_mm[self.top % 2 :: 2, self.left % 2 :: 2].copy()
        top, left, rows, columns = ((n + 1) // 2 for n in (self.top, self.left, *self.shape))
        return Silhouette(half, top, left, (rows, columns))
