import hashlib
import shutil
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import cv2
import numpy as np
import pooch
import pytest

from harken import HarkenError
from harken.data.skeleton import HEAD, MIRRORED, POINTS, TORSO
from harken.vision import people, pose_files
from harken.vision.blazepose import Crop, detect_people, find_pose
from harken.vision.movement import MotionGate, small_grey
from harken.vision.people import People

RNG = np.random.default_rng(0)
ROOM = cv2.resize(RNG.integers(60, 200, (24, 32, 3), np.uint8), (320, 240))
THING = cv2.resize(RNG.integers(0, 255, (6, 4, 3), np.uint8), (40, 60))


@pytest.fixture(scope="module")
def standing(public):
    clip = next(item for item in public("urfall") if item.recording.name == "fall-05")
    return np.asarray(list(clip.recording.streams[1].store)[60][1])


def test_the_models_come_from_a_named_folder_and_are_checked(tmp_path, monkeypatch):
    files = pose_files.pose_files()
    monkeypatch.setenv(pose_files.FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(HarkenError, match="is missing"):
        pose_files.pose_files()
    for name, content in files.items():
        (tmp_path / name).write_bytes(content[:-1])
    with pytest.raises(HarkenError, match="is damaged"):
        pose_files.pose_files()
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    assert pose_files.pose_files() == files


def test_the_models_are_downloaded_once_and_then_work_offline(tmp_path, monkeypatch):
    files, wheel = pose_files.pose_files(), tmp_path / "served" / "a.whl"
    wheel.parent.mkdir()
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, content in files.items():
            archive.writestr(f"mediapipe/modules/{name}", content)
    monkeypatch.delenv(pose_files.FOLDER_VARIABLE, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(pooch, "os_cache", lambda _: tmp_path / "cache")
    handler = partial(SimpleHTTPRequestHandler, directory=wheel.parent)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/a.whl"
        monkeypatch.setattr(pose_files, "_WHEEL_ADDRESS", address)
        try:
            with pytest.raises(HarkenError, match="hash is wrong"):
                pose_files.pose_files()
            monkeypatch.setattr(
                pose_files, "_WHEEL_SHA256", hashlib.sha256(wheel.read_bytes()).hexdigest()
            )
            assert pose_files.pose_files() == files
        finally:
            server.shutdown()
    shutil.rmtree(wheel.parent)
    pose_files._checked.cache_clear()
    assert pose_files.pose_files() == files


def test_a_turned_crop_maps_back_to_the_picture():
    picture = np.zeros((240, 320, 3), np.uint8)
    picture[98:102, 208:212] = 255
    crop = Crop(np.array([200.0, 120.0]), np.array([40.0, -30.0]))
    rows, columns = np.nonzero(crop.cut(picture, 200)[..., 0] > 127)
    shares = (np.array([columns.mean(), rows.mean()]) + 0.5) / 200
    assert crop.to_picture(shares) == pytest.approx((210, 100), abs=0.3)


def test_the_gate_measures_a_shift_and_ignores_noise_and_the_light():
    def with_thing(top):
        picture = ROOM.copy()
        picture[top : top + 60, 100:140] = THING
        return picture

    gate = MotionGate()
    pictures = [with_thing(50), with_thing(50) + RNG.integers(0, 6, ROOM.shape, np.uint8)]
    pictures += [with_thing(62), with_thing(62) // 3]
    first, noise, moved, dimmed = (gate.push(small_grey(each), 240) for each in pictures)
    assert not (first or noise or dimmed)
    assert moved.shift == pytest.approx((0, 12), abs=1.5)


def test_a_still_room_gets_almost_no_pose_work(standing, monkeypatch):
    calls = []
    monkeypatch.setattr(people, "find_pose", lambda *a: calls.append(1) or find_pose(*a))
    monkeypatch.setattr(people, "detect_people", lambda *a: calls.append(1) or detect_people(*a))
    follow = People()
    scenes = [follow(number / 10, standing) for number in range(100)]
    assert all(len(scene.bodies) == 1 for scene in scenes)
    assert len(calls) <= 10


def test_points_follow_the_picture_through_size_mirror_and_dimness(standing):
    def points(picture):
        (body,) = People()(0, np.ascontiguousarray(picture)).bodies
        return body.points, body.height

    plain, height = points(standing)
    assert plain[HEAD, 1] < plain[TORSO, 1] < plain[POINTS.index("left_foot"), 1]
    assert np.ptp(plain[:, 1]) == pytest.approx(0.9 * height, rel=0.15)
    mirrored = points(standing[:, ::-1])[0][MIRRORED] * (-1, 1) + (4 / 3, 0)
    for other in (mirrored, points(cv2.resize(standing, (1280, 960)))[0], points(standing // 6)[0]):
        assert np.median(np.hypot(*(other - plain).T)) < 0.03 * height
