"""Body points from a depth silhouette: its extremities, and a body's proportions between them."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from harken.data import skeleton as at
from harken.data.arrays import Floats, Integers, Mask
from harken.vision.silhouettes import FOCAL_LENGTH, Silhouette

#: In metres: below the crown, and to the side of the spine.
_HEAD_M, _NECK_M, _SHOULDER_M = 0.11, 0.29, 0.39
_HALF_HEAD_M, _HALF_SHOULDERS_M, _HALF_HIPS_M = 0.12, 0.17, 0.08
#: A part further than this to the side of the trunk, or in front of it, is an arm.
_BESIDE_M, _IN_FRONT_M = 0.3, 0.15
_ARM_M, _STEP_M = 0.58, 0.08


def key_points(silhouette: Silhouette) -> Floats:
    """The skeleton's points in picture heights, shape (19, 2), for someone facing the camera."""
    rows, columns = np.nonzero(silhouette.depth_mm)
    away_m = silhouette.depth_mm[rows, columns] / 1000
    pixels = np.column_stack([columns + silhouette.left, rows + silhouette.top]) + 0.25
    centre, pixel_m = pixels.mean(axis=0), np.median(away_m) / FOCAL_LENGTH / silhouette.shape[0]
    axes = _body_axes(pixels - centre)
    # Across the body to its left, along it to the feet, and away from the camera.
    surface = np.column_stack([(pixels - centre) @ axes.T * pixel_m, away_m])
    points = _trunk_and_legs(surface)
    _add_arms(points, surface, _surface_graph(rows, columns, surface))
    points[at.TORSO] = points[at.SHOULDERS + at.HIPS].mean(axis=0)
    points[at.WRISTS] = points[at.HANDS] + (points[at.ELBOWS] - points[at.HANDS]) / 4
    points[at.ANKLES] = points[at.FEET] + (points[at.KNEES] - points[at.FEET]) / 4
    return np.asarray((centre + points @ axes / pixel_m) / silhouette.shape[0], np.float32)


def _body_axes(offsets: Floats) -> Floats:
    spreads, directions = np.linalg.eigh(offsets.T @ offsets)
    along = directions[:, 1]
    if spreads[1] < 3 * spreads[0] or abs(along[1]) > 0.85:
        return np.eye(2)
    # The head is the higher end or, lying flat, the heavier one.
    sign = along[1] if abs(along[1]) > 0.35 else ((offsets @ along) ** 3).sum()
    x, y = along * np.copysign(1, sign)
    return np.array([[y, -x], [x, y]])


def _middle(values: Floats, among: Mask, otherwise: float) -> float:
    return float(np.median(values[among])) if among.any() else otherwise


def _trunk_and_legs(surface: Floats) -> Floats:
    across, along, away = surface.T
    spine, sole = float(np.median(across)), along.max()
    # A hand above the head is nearer than the head, or to one side.
    column = (np.abs(across - spine) < _HALF_HEAD_M / 2) & (away > np.median(away) - 0.3)
    crown = along[column].min() if column.any() else along.min()
    tall = sole - crown
    scale = min(tall / 1.2, 1)
    skull = (np.abs(along - crown - _HEAD_M) < _HEAD_M) & (np.abs(across - spine) < _HALF_HEAD_M)
    head = _middle(across, skull, spine)
    # Sitting and squatting shorten the legs, and leave the trunk as it is.
    hips = crown + min(0.5 * max(tall, 1.45), 0.66 * tall)
    between = _middle(across, along > hips, spine)
    sides, neck = np.array([1, -1]), (head + spine) / 2
    points = np.zeros((len(at.POINTS), 2))
    points[at.HEAD], points[at.NECK] = (
        (head, crown + _HEAD_M * scale),
        (neck, crown + _NECK_M * scale),
    )
    points[at.SHOULDERS, 0] = neck + sides * _HALF_SHOULDERS_M
    points[at.SHOULDERS, 1] = crown + _SHOULDER_M * scale
    points[at.HIPS, 0], points[at.HIPS, 1] = between + sides * _HALF_HIPS_M, hips
    for side, knee, foot in zip(sides, at.KNEES, at.FEET, strict=True):
        leg = (side * (across - between) > 0) & (along > hips)
        toe = along[leg].max() if leg.any() else sole
        for point, level in ((knee, (hips + toe) / 2), (foot, toe - 0.02)):
            near = leg & (np.abs(along - level) < _STEP_M)
            points[point] = _middle(across, near, between + side * _HALF_HIPS_M), level
    return points


def _surface_graph(rows: Integers, columns: Integers, surface: Floats) -> coo_array:
    """Neighbouring pixels. A step in depth, as from a hand to the chest, is a long way."""
    index = np.full((rows.max() + 2, columns.max() + 2), -1)
    index[rows, columns] = np.arange(len(rows))
    others = np.concatenate(
        [index[rows + r, columns + c] for r, c in ((0, 1), (1, 0), (1, 1), (1, -1))]
    )
    these, others = np.tile(np.arange(len(rows)), 4)[others >= 0], others[others >= 0]
    steps = surface[these] - surface[others]
    lengths = np.linalg.norm(steps, axis=1) * np.where(np.abs(steps[:, 2]) > _STEP_M, 5, 1)
    return coo_array((lengths, (these, others)), (len(rows),) * 2)


def _trunk_depth(surface: Floats, spine: float, hips: float) -> Floats:
    """How far away the trunk and head are at each pixel's level, so that leaning is no arm."""
    across, along, away = surface.T
    level = ((along - along.min()) / _STEP_M).astype(np.int64)
    central = (np.abs(across - spine) < _HALF_SHOULDERS_M) & (along < hips)
    if not central.any():
        return surface[:, 2]
    levels = np.unique(level[central])
    # Arms hide part of the trunk, so it is the further pixels that show it.
    bands = (np.sort(away[central & (level == each)]) for each in levels)
    return np.asarray(np.interp(level, levels, [band[len(band) * 3 // 4] for band in bands]))


def _add_arms(points: Floats, surface: Floats, graph: coo_array) -> None:
    """A hand is the part that sticks out furthest from its shoulder, along the body's surface."""
    across, along, away = surface.T
    flat, (spine, neck), hips = surface[:, :2], points[at.NECK], points[at.HIPS[0], 1]
    in_front = (away < _trunk_depth(surface, spine, hips) - _IN_FRONT_M) & (along < hips)
    beside = (np.abs(across - spine) > _BESIDE_M) & (along < points[at.KNEES[0], 1])
    raised = (along < neck) & (np.hypot(*(flat - points[at.HEAD]).T) > 1.6 * _HALF_HEAD_M)
    starts = [np.hypot(*(flat - points[each]).T) + (in_front * 0.1) for each in at.SHOULDERS]
    reach, previous = dijkstra(
        graph.tocsr(), False, np.argmin(starts, axis=1), return_predecessors=True
    )
    for side, sign in enumerate((1, -1)):
        shoulder, hand, elbow = points[at.SHOULDERS[side]], at.HANDS[side], at.ELBOWS[side]
        arm = (in_front | beside | raised) & (reach[side] < reach[1 - side])
        if (arm & (reach[side] > _ARM_M / 2)).sum() < 3:
            level = min(shoulder[1] + _ARM_M, hips + 0.15)
            points[hand] = shoulder[0] + sign * 0.05, level
            points[elbow] = shoulder[0] + sign * 0.05, (shoulder[1] + level) / 2
            continue
        lengths = np.where(arm, reach[side], 0)
        points[hand] = flat[lengths > lengths.max() - _STEP_M].mean(axis=0)
        pixel = int(lengths.argmax())
        while reach[side, pixel] > 0.45 * lengths.max():
            pixel = previous[side, pixel]
        points[elbow] = flat[pixel]
