"""Drawing what was seen on RGB pictures."""

from collections.abc import Sequence

import cv2
import numpy as np

from harken.data.skeleton import BONES, Body
from harken.vision.blazepose import Picture
from harken.vision.silhouettes import Depth

__all__ = ["Picture", "depth_picture", "draw_body", "draw_zone", "fitted"]

_PEOPLE = ((60, 220, 130), (70, 170, 255), (240, 120, 230), (120, 235, 235))
_LOST, _OUTLINE, _ZONE = (255, 170, 40), (0, 0, 0), (250, 230, 120)
_FURTHEST_MM = 6000


def fitted(picture: Picture, size: tuple[int, int]) -> Picture:
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA))


def depth_picture(depth_mm: Depth) -> Picture:
    """Near is light, and missing is black."""
    grey = (255 - cv2.convertScaleAbs(depth_mm, alpha=215 / _FURTHEST_MM).clip(max=215)) * (
        depth_mm > 0
    )
    return np.repeat(grey[..., None], 3, axis=2).astype(np.uint8)


def draw_body(picture: Picture, body: Body) -> None:
    """Each person has a colour, and is amber while their points are only carried along."""
    points = np.rint(body.points.clip(-10, 10) * len(picture)).astype(np.int32)
    colour = _PEOPLE[body.person % len(_PEOPLE)] if body.found else _LOST
    width = max(len(picture) // 200, 1)
    for shade, extra in ((_OUTLINE, 1), (colour, 0)):
        cv2.polylines(
            picture, list(points[list(BONES)]), False, shade, width + 2 * extra, cv2.LINE_AA
        )
        for x, y in points.tolist():
            cv2.circle(picture, (x, y), 2 * width + extra, shade, cv2.FILLED, cv2.LINE_AA)


def draw_zone(picture: Picture, zone: Sequence[float]) -> None:
    left, top, right, bottom = (
        np.rint(np.multiply(zone, picture.shape[1::-1] * 2)).astype(int).tolist()
    )
    cv2.rectangle(picture, (left, top), (right - 1, bottom - 1), _ZONE, 1)
