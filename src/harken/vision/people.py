"""Following the people in a colour picture, with pose work only where something moves."""

import math
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from harken.data.arrays import Floats, Mask
from harken.data.skeleton import CARRIED_S, ELBOWS, HANDS, TORSO, WRISTS, Body, Scene, lean_rad
from harken.data.timing import MAX_SAMPLE_SPACING_S
from harken.vision.blazepose import Crop, Picture, Pose, detect_people, find_pose
from harken.vision.movement import STILL, MotionGate, Movement, small_grey

MOST_PEOPLE = 4
_PRESENT = 0.5
#: Between searches for someone new: with nobody in view, beside others, and in a still room.
_SEARCH_S, _BUSY_SEARCH_S, _STILL_SEARCH_S = 0.15, 0.25, 3.0
#: In body heights: how far a trunk can be from where it was expected, if followed and if lost.
_SAME_PERSON, _LOST_PERSON = 0.3, 0.5
#: In body heights: two poses this close are of one body, and a second look must be this close.
_TWINS, _STEADY = 0.12, 0.07
_BOX_MARGIN = 0.15
#: Nobody comes into view like this, but doors and chairs do.
_UPSIDE_DOWN_RAD = 2.2
#: The share of all motion that must be nobody's, to look for one more person.
_UNEXPLAINED_SHARE = 0.25
_WITHOUT_ARMS = np.delete(np.arange(19), ELBOWS + WRISTS + HANDS)


@dataclass
class _Track:
    person: int
    points: Floats
    crop: Crop
    #: Smoothed, so that a track cannot grow step by step into someone nearer.
    height_px: float
    looked_s: float
    found_s: float
    found: bool = True
    sunk_px: float = 0.0

    def covers(self, movement: Movement) -> Mask:
        trunk, margin = self.points[_WITHOUT_ARMS], _BOX_MARGIN * self.height_px
        return movement.inside(trunk.min(axis=0) - margin, trunk.max(axis=0) + margin)

    def distance(self, pose: Pose) -> float:
        """In body heights. A body of quite another size is someone else, nearer or further."""
        apart = np.hypot(*(pose.points[TORSO] - self.points[TORSO])) / self.height_px
        return float(apart + max(abs(math.log(pose.height_px / self.height_px)) - 0.3, 0))

    def holds(self, pose: Pose) -> bool:
        return self.found and _apart(self.points, pose) < _TWINS

    def carry(self, shift: Floats) -> None:
        self.points = self.points + shift
        self.crop = replace(self.crop, centre=self.crop.centre + shift)
        self.sunk_px += float(shift[1])

    def take(self, pose: Pose, time_s: float) -> None:
        self.points, self.crop, self.found, self.found_s = pose.points, pose.crop, True, time_s
        self.height_px += (pose.height_px - self.height_px) / 3

    def body(self, rows: int) -> Body:
        points = (self.points / rows).astype(np.float32)
        return Body(self.person, points, self.height_px / rows, self.found, self.sunk_px / rows)


def _apart(points: Floats, pose: Pose) -> float:
    return float(np.median(np.hypot(*(pose.points - points).T))) / pose.height_px


class People:
    """Takes a camera's pictures in order, and gives the bodies in each.

    Each person is followed from frame to frame by their landmarks. When those are lost, as they
    often are on the floor, the body is carried along with the picture's motion.
    """

    def __init__(self) -> None:
        self._gate = MotionGate()
        self._tracks: list[_Track] = []
        self._names = count()
        self._time_s = self._searched_s = -math.inf
        self._searches = 0
        self._shape: tuple[int, ...] = ()

    def __call__(self, time_s: float, picture: Picture) -> Scene | None:
        """None if the picture is blank."""
        if (small := small_grey(picture)) is None:
            return None
        if picture.shape != self._shape or time_s - self._time_s > MAX_SAMPLE_SPACING_S:
            self._gate, self._tracks, self._searched_s = MotionGate(), [], -math.inf
        self._shape, self._time_s = picture.shape, time_s
        movement = self._gate.push(small, len(picture))
        unclaimed, unexplained = np.ones((2, len(movement.places)), np.bool_)
        followed: list[_Track] = []
        # Where people overlap, the motion and the pose go to the nearest, who looks the tallest.
        for track in sorted(self._tracks, key=lambda each: (not each.found, -each.height_px)):
            rows = track.covers(movement)
            self._follow(track, picture, movement[rows], movement[rows & unclaimed], followed)
            followed.append(track)
            unclaimed &= ~rows
            unexplained &= ~(rows & track.found)
        self._tracks = [t for t in self._tracks if t.found or time_s - t.found_s < CARRIED_S]
        strange = unexplained.sum() > _UNEXPLAINED_SHARE * len(unexplained)
        self._search(picture, movement[unexplained] if strange else STILL)
        bodies = tuple(track.body(len(picture)) for track in self._tracks)
        return Scene(bodies, picture.shape[1] / len(picture))

    def _follow(
        self, track: _Track, picture: Picture, near: Movement, own: Movement, nearer: list[_Track]
    ) -> None:
        if not near and self._time_s - track.looked_s < _STILL_SEARCH_S:
            return
        track.carry(own.shift)
        track.looked_s = self._time_s
        pose = find_pose(picture, track.crop)
        fits = pose.presence > _PRESENT and track.distance(pose) < _SAME_PERSON
        if fits and not any(other.holds(pose) for other in nearer):
            track.take(pose, self._time_s)
        elif track.found:
            track.found, track.found_s = False, self._time_s

    def _search(self, picture: Picture, movement: Movement) -> None:
        found = [track for track in self._tracks if track.found]
        wait_s = (_BUSY_SEARCH_S if found else _SEARCH_S) if movement else _STILL_SEARCH_S
        if self._time_s - self._searched_s < wait_s:
            return
        self._searched_s, self._searches = self._time_s, self._searches + 1
        # Every third search is of the whole picture; a close look finds those far from the camera.
        within = _region(picture, movement if self._searches % 3 else STILL)
        for crop in detect_people(picture, within)[:MOST_PEOPLE]:
            if all(np.hypot(*(crop.centre - t.crop.centre)) > crop.side / 8 for t in found):
                self._meet(picture, crop)

    def _meet(self, picture: Picture, crop: Crop) -> None:
        first = find_pose(picture, crop)
        if first.presence <= _PRESENT or any(track.holds(first) for track in self._tracks):
            return
        # Furniture can pass for a person once, but seldom in the same pose at a second look.
        pose, now_s = find_pose(picture, first.crop), self._time_s
        if pose.presence <= _PRESENT or _apart(first.points, pose) > _STEADY:
            return
        lost = [t for t in self._tracks if not t.found and t.distance(pose) < _LOST_PERSON]
        has_room = sum(track.found for track in self._tracks) < MOST_PEOPLE
        if lost:
            min(lost, key=lambda track: track.distance(pose)).take(pose, now_s)
        elif has_room and lean_rad(pose.points) < _UPSIDE_DOWN_RAD:
            track = _Track(next(self._names), pose.points, pose.crop, pose.height_px, now_s, now_s)
            self._tracks.append(track)


def _region(picture: Picture, movement: Movement) -> Crop:
    size = np.array(picture.shape[1::-1], np.float64)
    if movement:
        low, high = np.quantile(movement.places, [0.03, 0.97], axis=0)
        side = max(1.8 * (high - low).max(), 0.4 * size.min())
        if side < size.max():
            return Crop.upright((low + high) / 2, side)
    return Crop.upright(size / 2, size.max())
