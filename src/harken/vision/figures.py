"""Following one person in depth frames: what is nearer than the room, and is the size of a body."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from harken.data.arrays import Floats, Mask
from harken.data.skeleton import CARRIED_S, STANDARD_HEIGHT_M, Body, Scene
from harken.data.timing import MAX_SAMPLE_SPACING_S
from harken.vision.silhouette_points import key_points
from harken.vision.silhouettes import (
    FOCAL_LENGTH,
    Depth,
    Silhouette,
    depth_edges,
    fill_missing,
    median_filter,
    scale_to_bytes,
)

_ROWS = 240
#: A stream with this share of its pixels missing in every frame has had its background removed.
_CUT_OUT_SHARE = 0.8
_NEARER_MM, _NEARER_SHARE = 120, 0.04
#: So that a chair that was moved becomes part of the room within minutes.
_SETTLING_MM_PER_S = 3.0
_LEAST_AREA_M2 = 0.08
#: In body heights, from one frame to the next.
_SAME_PERSON = 0.4
_SPECK = np.ones((3, 3), np.uint8)


@dataclass
class _Room:
    """The furthest that each pixel has lately been."""

    depth_mm: Floats
    cut_out: bool = True


class Figures:
    """Takes a depth camera's frames in order, and gives the one person whom it follows in each.

    Someone who has been still since the first frame is part of the room until they move.
    """

    def __init__(self) -> None:
        self._room: _Room | None = None
        self._body: Body | None = None
        self._centre = np.zeros(2)
        self._people = 0
        self._time_s = self._found_s = -math.inf

    def __call__(self, time_s: float, depth_mm: Depth) -> Scene | None:
        """None if the frame has no readings."""
        if not depth_mm.any():
            return None
        size = (max(round(depth_mm.shape[1] * _ROWS / len(depth_mm)), 8), _ROWS)
        depth_mm = np.asarray(cv2.resize(depth_mm, size, interpolation=cv2.INTER_NEAREST_EXACT))
        step_s, self._time_s = time_s - self._time_s, time_s
        if step_s > MAX_SAMPLE_SPACING_S or time_s - self._found_s > CARRIED_S:
            self._body = None
        filled, rough = self._foreground(depth_mm, min(step_s, MAX_SAMPLE_SPACING_S))
        edges = depth_edges(median_filter(scale_to_bytes(filled)))
        if (mask := self._person(filled, rough, edges)) is None:
            self._body = replace(self._body, found=False) if self._body else None
            return Scene((self._body,) if self._body else (), size[0] / _ROWS)
        silhouette = Silhouette.cut(filled, mask).halved()
        self._body, self._found_s = self._next_body(silhouette), time_s
        return Scene((self._body,), size[0] / _ROWS, silhouette)

    def _foreground(self, depth_mm: Depth, step_s: float) -> tuple[Depth, Mask]:
        if self._room is None or self._room.depth_mm.shape != depth_mm.shape:
            self._room = _Room(np.zeros(depth_mm.shape, np.float32))
        room = self._room
        room.cut_out &= cv2.countNonZero(depth_mm) < (1 - _CUT_OUT_SHARE) * depth_mm.size
        # Around a cut-out, missing pixels are the background, and only pinholes may be filled.
        filled = median_filter(fill_missing(depth_mm, 2 if room.cut_out else None))
        if room.cut_out:
            return filled, filled > 0
        room.depth_mm = np.maximum(room.depth_mm - np.float32(_SETTLING_MM_PER_S * step_s), filled)
        nearer = room.depth_mm - filled > np.maximum(_NEARER_MM, _NEARER_SHARE * room.depth_mm)
        return filled, nearer & (depth_mm > 0)

    def _person(self, filled: Depth, rough: Mask, edges: Mask) -> Mask | None:
        """Edges part a person from what stands behind them, and from the fringe of a far wall."""
        assert self._room is not None
        core = rough if self._room.cut_out else rough & ~edges
        solid = cv2.morphologyEx(core.view(np.uint8), cv2.MORPH_OPEN, _SPECK)
        solid = cv2.dilate(solid, _SPECK, iterations=2) & rough.view(np.uint8)
        count, blobs, _, centres = cv2.connectedComponentsWithStats(solid)
        inside = solid.view(np.bool_)
        pixel_m2 = (filled[inside] / (1000 * FOCAL_LENGTH * _ROWS)) ** 2
        merit = np.bincount(blobs[inside], pixel_m2, count)
        merit[merit < _LEAST_AREA_M2] = 0
        if self._body:
            # Someone who walks by does not take the place of the one who is followed.
            apart = np.hypot(*(centres / _ROWS - self._centre).T) / self._body.height
            merit[apart < _SAME_PERSON] *= 10
        return np.asarray(blobs == merit.argmax()) if merit.any() else None

    def _next_body(self, silhouette: Silhouette) -> Body:
        points, depth_mm = key_points(silhouette), silhouette.depth_mm
        height = STANDARD_HEIGHT_M * 1000 * FOCAL_LENGTH / float(np.median(depth_mm[depth_mm > 0]))
        rows, columns = np.nonzero(silhouette.whole())
        centre = np.array([columns.mean(), rows.mean()]) / silhouette.shape[0]
        last, shift, self._centre = self._body, centre - self._centre, centre
        if last and np.hypot(*shift) < _SAME_PERSON * last.height:
            return Body(last.person, points, height, True, last.sunk + float(shift[1]))
        self._people += 1
        return Body(self._people - 1, points, height, True, 0.0)
