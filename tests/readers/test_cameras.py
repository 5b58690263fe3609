import tracemalloc
import warnings

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from puppet import depth_frame, write_video

import harken
from harken import HarkenError, HarkenWarning
from harken.readers import pictures


def numbered(count):
    """Each frame's number is in its brightness, and its top left corner is white."""
    frames = np.random.default_rng(0).integers(-6, 7, (count, 48, 64, 1)) + np.zeros(3)
    frames += 20 + 2 * (np.arange(count) % 100)[:, None, None, None]
    frames[:, :8, :8] = 255
    return frames.astype(np.uint8)


def numbers_in(footage):
    return [(np.asarray(image)[16:].mean() - 20) / 2 for _, image in footage.store]


def only_stream(source, **options):
    (stream,) = harken.read(source, **options).streams
    return stream


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", None), ("a.MOV", None), ("a.mkv", None), ("a.ts", None), ("a.avi", "mpeg4")],
)
def test_any_container_gives_the_same_frames_at_the_same_times(name, codec, tmp_path):
    path = write_video(tmp_path / name, numbered(60), codec=codec)
    (described,) = harken.inspect(path)["streams"]
    assert [described[key] for key in ("kind", "samples", "width")] == ["video", 60, 64]
    footage = only_stream(path)
    assert [time_s for time_s, _ in footage.store] == pytest.approx(np.arange(60) / 30, abs=1e-3)
    assert numbers_in(footage) == pytest.approx(range(60), abs=0.9)
    assert not footage.doubts


def test_uneven_timestamps_are_kept_and_a_pause_is_a_gap(tmp_path):
    time_s = np.r_[np.arange(20) / 30, 1 + np.arange(20) / 10, 8 + np.arange(20) / 25]
    footage = only_stream(write_video(tmp_path / "a.mp4", numbered(60), time_s))
    assert footage.store.time_s == pytest.approx(time_s, abs=1e-3)
    assert footage.timing.gaps_s.tolist() == [pytest.approx([2.9, 8])]


def test_joined_files_whose_clock_starts_again_lose_nothing(tmp_path):
    part = write_video(tmp_path / "part.ts", numbered(90)).read_bytes()
    (tmp_path / "both.ts").write_bytes(part * 2)
    footage = only_stream(tmp_path / "both.ts")
    assert footage.store.time_s == pytest.approx(np.arange(180) / 30, abs=1e-3)
    assert numbers_in(footage) == pytest.approx([*range(90)] * 2, abs=0.9)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_the_rotation_flag_turns_frames_upright(turns, tmp_path):
    stored = np.rot90(numbered(5), -turns, axes=(1, 2))
    footage = only_stream(write_video(tmp_path / "a.mp4", stored, rotation=90 * turns))
    picture = np.asarray(next(iter(footage.store))[1])
    assert footage.size == picture.shape[1::-1] == (64, 48)
    assert picture[:6, :6].mean() > 240


def test_frames_in_a_folder_come_in_natural_order_and_need_a_rate(tmp_path):
    for number, frame in enumerate(numbered(12), 1):
        Image.fromarray(frame).save(tmp_path / f"frame{number}.png")
    (tmp_path / "._frame1.png").write_bytes(b"a Mac's notes")
    with pytest.raises(HarkenError, match="--fps 30"):
        harken.read(tmp_path)
    for option in ("fps", "rate_hz"):
        footage = only_stream(tmp_path, **{option: 10})
        assert numbers_in(footage) == pytest.approx(range(12), abs=0.3)
        assert footage.end_s == pytest.approx(1.2)
    Image.fromarray(numbered(1)[0]).save(tmp_path / "poster.png")
    with pytest.raises(HarkenError, match="not frames of one series"):
        harken.read(tmp_path, fps=10)


def test_frames_that_are_named_by_their_time_need_no_rate(tmp_path):
    for name, frame in zip(("0.05", "0.1", "0.15"), numbered(3), strict=True):
        Image.fromarray(frame).save(tmp_path / f"177236640{name}.png")
    footage = only_stream(tmp_path)
    assert footage.timing.rate_hz == pytest.approx(20, abs=0.01)
    assert numbers_in(footage) == pytest.approx(range(3), abs=0.3)


def test_depth_keeps_all_sixteen_bits_from_any_source(tmp_path):
    frames = np.array([depth_frame("wave", phase, wall_mm=40_001) for phase in (0, 0.1, 0.2)])
    (tmp_path / "frames").mkdir()
    for number, frame in enumerate(frames):
        Image.fromarray(frame).save(tmp_path / "frames" / f"{number}.png")
    for source in (tmp_path / "frames", write_video(tmp_path / "a.mkv", frames), frames):
        footage = only_stream(source, fps=30)
        assert footage.kind == "depth"
        assert np.array_equal([np.asarray(image) for _, image in footage.store], frames)


def test_a_folder_holds_cameras_beside_worn_sensors(tmp_path):
    write_video(tmp_path / "hall.mp4", numbered(30))
    write_video(tmp_path / "hall_depth.mkv", [depth_frame("stand", 0)] * 30)
    rows = "".join(f"{n / 50},0,0,9.8\n" for n in range(50))
    (tmp_path / "belt.csv").write_text(f"time,x,y,z\n{rows}")
    assert [stream.name for stream in harken.read(tmp_path).streams] == ["acc", "video", "depth"]
    write_video(tmp_path / "kitchen.mp4", numbered(30))
    with pytest.raises(HarkenError, match=r"there are 2: hall, kitchen.*--device"):
        harken.predict("camera", tmp_path)
    assert harken.predict("camera", tmp_path, device="kitchen").falls_checked


def test_a_cut_off_video_gives_its_readable_part_and_says_so(command, tmp_path):
    whole = write_video(tmp_path / "a.mkv", numbered(300)).read_bytes()
    (tmp_path / "a.mkv").write_bytes(whole[: len(whole) // 2])
    result = command("predict", "camera", "a.mkv")
    assert "seems cut off" in result.err
    assert "no data for" in result.err
    assert result.out.splitlines()[-1].split(",")[2:4] == ["10.0", "no_data"]


def test_damage_in_the_middle_is_never_a_plain_no_falls(tmp_path):
    content = bytearray(write_video(tmp_path / "a.mp4", numbered(150)).read_bytes())
    content[len(content) // 2 : len(content) // 2 + 9000] = bytes(9000)
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.warns(HarkenWarning, match=r"damaged from 2\.\d to"):
        prediction = harken.predict("camera", tmp_path / "a.mp4")
    harken.write_report(prediction, tmp_path / "a.html")
    assert (
        'class="verdict">no fall detected in what is readable' in (tmp_path / "a.html").read_text()
    )


def test_an_unreadable_frame_in_a_folder_is_left_out(tmp_path):
    for number, frame in enumerate(numbered(10)):
        Image.fromarray(frame).save(tmp_path / f"{number}.jpg")
    (tmp_path / "4.jpg").write_bytes(b"")
    with pytest.warns(HarkenWarning, match=r"4\.jpg: left out"):
        assert harken.predict("camera", tmp_path, fps=10).damaged


def write_sound(path):
    with av.open(path, "w") as container:
        stream = container.add_stream("aac", 8000)
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        frame.sample_rate = 8000
        container.mux([*stream.encode(frame), *stream.encode()])


def without_its_end(path):
    path.write_bytes(write_video(path, numbered(30)).read_bytes()[:-900])


def playlist(path):
    write_video(path.with_name("other.mp4"), numbered(30))
    path.write_text("ffconcat version 1.0\nfile other.mp4\n")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (write_sound, "only sound"),
        (without_its_end, "cut off"),
        (playlist, "not a video"),
        (lambda path: path.touch(), "not a video"),
        (lambda path: write_video(path, numbered(9), np.arange(9) / 2), "2 Hz.*at least 5 Hz"),
    ],
)
def test_what_cannot_be_used_gets_one_message(make, message, tmp_path):
    make(tmp_path / "a.mp4")
    with pytest.raises(HarkenError, match=message):
        harken.predict("camera", tmp_path / "a.mp4")


def test_huge_frames_are_refused_before_decoding(tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "MAX_PIXELS", 1000)
    with pytest.raises(HarkenError, match="64 x 48 is more than"):
        harken.read(write_video(tmp_path / "a.mp4", numbered(3)))


@pytest.fixture(scope="module", params=["mp4", "mkv", "ts"])
def sample(request, tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("fuzz") / f"a.{request.param}", numbered(20))


@given(seed=st.integers(0, 10**6))
def test_any_corruption_is_a_message_or_frames_in_order(sample, seed):
    rng, content = np.random.default_rng(seed), np.fromfile(sample, np.uint8)
    places = np.r_[rng.integers(len(content), size=6), rng.integers(-900, 900, 3)]
    content[places] = rng.integers(256, size=len(places))
    content[: rng.choice([len(content), rng.integers(len(content))])].tofile(
        bad := sample.with_stem("b")
    )
    with warnings.catch_warnings(action="ignore", category=HarkenWarning):
        try:
            times_s = [s for s, image in only_stream(bad).store if np.asarray(image).size]
        except HarkenError as error:
            assert str(bad) in str(error)
        else:
            assert times_s == sorted(times_s) != []


def test_a_long_video_takes_no_more_memory_than_a_short_one(tmp_path):
    def peak(count):
        path = write_video(
            tmp_path / "a.mp4", [np.kron(numbered(1)[0], np.ones((4, 4, 1), "u1"))] * count
        )
        tracemalloc.start()
        harken.predict("camera", path)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(30)
    assert peak(900) < peak(90) + 500_000
