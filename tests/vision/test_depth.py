import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from puppet import AWAY_MM, PX_PER_M, depth_frame, joints

from harken.data import skeleton
from harken.data.skeleton import POINTS
from harken.datasets.utd_mhad import skeletons
from harken.vision import silhouettes
from harken.vision.depth_motion_maps import depth_motion_maps, motion_map_features, projections
from harken.vision.figures import Figures
from harken.vision.hand_angles import ANGLES, hand_angles, sampled_angles
from harken.vision.silhouette_points import key_points
from harken.vision.silhouettes import Silhouette


def cut(frame):
    return Silhouette.cut(frame, frame > 0).halved()


def test_a_hole_takes_the_further_of_its_two_sides():
    row = np.array([[0, 5, 0, 0, 9, 0, 2, 0], [0] * 8], np.uint16)
    assert silhouettes.fill_missing(row).tolist() == [[5, 5, 9, 9, 9, 9, 2, 2], [0] * 8]
    assert silhouettes.fill_missing(row, 1)[0].tolist() == [5, 5, 0, 0, 9, 9, 2, 2]


def test_scaling_filtering_and_edges_outline_a_box():
    frame = np.full((40, 40), 4000, np.uint16)
    frame[10:30, 10:30], frame[3, 3] = 2000, 2500
    scaled = silhouettes.scale_to_bytes(frame)
    assert (scaled[20, 20], scaled[3, 3], scaled[0, 0]) == (0, 64, 255)
    rows, columns = np.nonzero(silhouettes.depth_edges(silhouettes.median_filter(scaled)))
    assert len(rows) > 65
    assert np.maximum(abs(rows - 19.5), abs(columns - 19.5)) == pytest.approx(10, abs=1.6)


def test_a_silhouette_is_mapped_onto_the_colour_frame():
    corners = np.array([(0, 0), (10, 0), (0, 10), (7, 7)])
    affine = silhouettes.fit_affine(corners, corners * 2 + (6, 2))
    assert affine == pytest.approx(np.array([[2, 0, 6], [0, 2, 2]]))
    mask = np.zeros((20, 20), np.bool_)
    mask[5:10, 5:10] = True
    rows, columns = np.nonzero(
        silhouettes.onto_colour(mask, np.ones((40, 50, 3), "u1"), affine)[..., 0]
    )
    assert (columns.mean(), rows.mean()) == pytest.approx((20, 16))
    with pytest.raises(ValueError, match="one line"):
        silhouettes.fit_affine([(0, 0), (1, 1), (2, 2)], corners[:3])


@pytest.mark.parametrize(("action", "phase"), [("stand", 0), ("wave", 0.1), ("fall", 1)])
def test_key_points_lie_on_the_puppets_joints(action, phase):
    points = key_points(cut(depth_frame(action, phase)))
    for name, place in joints(action, phase).items():
        if name in POINTS:
            assert np.hypot(*(240 * points[POINTS.index(name)] - place)) < 0.15 * PX_PER_M, name
    for near, end, joint in (("WRISTS", "HANDS", "ELBOWS"), ("ANKLES", "FEET", "KNEES")):
        near, end, joint = (points[getattr(skeleton, name)] for name in (near, end, joint))
        assert near == pytest.approx(0.75 * end + 0.25 * joint, abs=1e-6)


@given(arrays(np.uint16, (4, 6, 8), elements=st.sampled_from([0, 1, 900, 3000, 65535])))
def test_any_frames_give_finite_points(frames):
    figures = Figures()
    for number, frame in enumerate(frames):
        scene = figures(number / 15, frame)
        assert all(np.isfinite(body.points).all() for body in (scene.bodies if scene else ()))


def test_the_room_is_taken_away_and_someone_who_vanishes_is_kept_for_a_while():
    figures, room = Figures(), np.full((240, 320), 4500, np.uint16)
    room[150:, 250:] = 2000
    assert not figures(0, room).bodies
    person = depth_frame("stand", 0)
    found = figures(0.1, np.where(person > 0, person, room)).silhouette.whole() > 0
    assert (found == (person[::2, ::2] > 0)).mean() > 0.995
    after = [figures(time_s, room).bodies for time_s in np.arange(0.5, 6, 0.5)]
    assert [body.found for body in after[3]] == [False]
    assert not after[-1]


def test_key_points_agree_with_the_kinects_skeleton(public):
    item = next(item for item in public("utd-mhad") if item.recording.name == "a3_s2_t1")
    figures, errors_m = Figures(), []
    frames = item.recording.streams[2].store
    for (time_s, frame), kinect in zip(frames, skeletons()["a3_s2_t1"], strict=True):
        points = figures(time_s, np.ascontiguousarray(frame)).bodies[0].points
        found, true = points[[skeleton.HEAD, skeleton.HANDS[0]]], kinect[[0, 11]]
        errors_m.append((240 * found - (160, 120)) * true[:, 2:] / 285.63 - true[:, :2] * (1, -1))
    assert (np.median(np.linalg.norm(errors_m, axis=2), axis=0) < 0.1).all()


def test_hand_angles_of_a_known_pose():
    points = np.zeros((60, 19, 2))
    points[:, skeleton.TORSO], points[:, skeleton.KNEES] = (0, 1), (0, 3)
    points[:, skeleton.HANDS] = (1, 0), (-1, 2)
    angles = dict(zip(ANGLES, np.degrees(hand_angles(points)[0]), strict=True))
    assert angles["left_hand_to_upper"] == pytest.approx(90)
    assert angles["left_hand_to_centre"] == pytest.approx(135)
    assert angles["right_hand_to_centre"] == pytest.approx(45)
    assert angles["right_hand_to_lower"] == pytest.approx(135)
    assert angles["hand_to_hand"] == pytest.approx(45)
    points[:, skeleton.HANDS[0], 1] = np.arange(60) / 60
    changes = np.count_nonzero(np.diff(sampled_angles(points), axis=0), axis=0)
    assert (changes[0], changes[2]) == (3, 2)


def test_motion_maps_show_what_moved_wherever_the_person_stands():
    frames = [depth_frame("wave", phase) for phase in np.linspace(0, 1, 30)]
    front = depth_motion_maps(projections(list(map(cut, frames))))[0]
    assert front[:24, 28:].sum() == pytest.approx(front.sum()) != 0
    moved = [cut(np.roll(np.where(f > 0, AWAY_MM, 0).astype("u2"), 80, axis=1)) for f in frames]
    assert motion_map_features(moved) == pytest.approx(motion_map_features(list(map(cut, frames))))
