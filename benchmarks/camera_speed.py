"""What one 640 x 480, 30 fps camera costs, beside MediaPipe.

python benchmarks/camera_speed.py MEDIAPIPE_PYTHON
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from printing import header, row

import harken
from harken.data.skeleton import HIPS, SHOULDERS

FPS, SECONDS = 30, 30


def scenes():
    """Clips of urfall, enlarged and with a sensor's noise. Each is played to and fro."""
    clips = {
        item.recording.name: item.recording.streams[1] for item in harken.load_dataset("urfall")
    }
    rng = np.random.default_rng(0)
    noise = rng.normal(0, 2, (7, 480, 640, 3))

    def filmed(name, first, stop):
        images = [cv2.resize(np.asarray(image), (640, 480)) for _, image in clips[name].store]
        cycle = images[first:stop] + images[first:stop][::-1]
        frames = (cycle[n % len(cycle)] + noise[n % len(noise)] for n in range(FPS * SECONDS))
        return np.stack([frame.clip(0, 255).astype(np.uint8) for frame in frames])

    yield "Someone moves all the time", filmed("adl-06", 45, 230)
    yield "Someone sits still", filmed("fall-10", 0, 1)
    yield "An empty room", filmed("adl-06", 0, 1)


def harken_on(frames):
    """CPU seconds of the whole recognition, and the trunk's points in each frame looked at."""
    harken.predict("camera", frames[:60], fps=FPS)
    tracker, trunks = harken.Tracker(harken.load_model("camera"), 0.0), []
    start_s = time.process_time()
    for number, frame in enumerate(frames):
        update = tracker.push("video", harken.Frames(np.array([number / FPS]), [frame]))
        for scene in update.views.items:
            points = scene.bodies[0].points if scene.bodies else np.full((19, 2), np.nan)
            trunks.append(points[SHOULDERS + HIPS] * 480)
    tracker.finish(SECONDS)
    return time.process_time() - start_s, np.array(trunks)


def mediapipe_on(python, folder, every):
    script, out = Path(__file__).with_name("mediapipe_pose.py"), folder / "out.npz"
    command = [python, script, folder / "frames.npy", str(every), out]
    subprocess.run(command, check=True, capture_output=True)
    with np.load(out) as result:
        return float(result["cpu_s"]), result["trunks"] * (640, 480)


def main(python, folder):
    columns = ["Harken", "MediaPipe, every frame", "MediaPipe, 10 a second", "Points apart, px"]
    header("% of one core, beyond decoding", ["", *columns])
    for title, frames in scenes():
        np.save(folder / "frames.npy", frames)
        own_s, own = harken_on(frames)
        (all_s, _), (some_s, theirs) = (mediapipe_on(python, folder, every) for every in (1, 3))
        apart = np.hypot(*(own - theirs).T)
        apart = "" if np.isnan(apart).all() else f"{np.nanmedian(apart):.0f}"
        row(title, *(f"{100 * s / SECONDS:.1f}" for s in (own_s, all_s, some_s)), apart)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
