"""Giving walks to mobgap in the form that it needs: even samples, x up, with angular rate."""

import pickle
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

#: For walks whose set gives no height. Only stride length depends on them.
USUAL_HEIGHT_M, SENSOR_SHARE = 1.7, 0.6


class Answer(NamedTuple):
    contacts_s: np.ndarray
    #: Start, end, cadence, speed and stride length of each bout.
    bouts: np.ndarray
    cpu_s: float


def read_at(signal, rate_hz):
    """Even samples from time 0, on the lines between the signal's own."""
    samples, time_s = signal[:], np.arange(round(signal.timing.last_s * rate_hz) + 1) / rate_hz
    return np.column_stack([np.interp(time_s, samples.time_s, axis) for axis in samples.values.T])


def _given(walk, upright):
    signals = walk.recording.signals
    rate_hz = 50.0 if signals[0].timing.rate_hz < 75 else 100.0
    acc, *gyr = (read_at(signal, rate_hz) for signal in signals)
    gyr = np.degrees(gyr[0]) if gyr else np.zeros_like(acc)
    if upright:
        turn, _ = Rotation.align_vectors([[1, 0, 0]], [acc.mean(axis=0)])
        acc, gyr = turn.apply(acc), turn.apply(gyr)
    height_m = walk.height_m or USUAL_HEIGHT_M
    return {
        "values": np.hstack([acc, gyr]),
        "rate_hz": rate_hz,
        "height_m": height_m,
        "sensor_height_m": walk.sensor_height_m or SENSOR_SHARE * height_m,
        "cohort": "MS" if walk.subject.startswith("MS") else "HA",
    }


def run_mobgap(python, walks, *, upright=False):
    """With `upright`, each walk is first turned so that its mean acceleration lies along x."""
    with tempfile.TemporaryDirectory() as folder:
        given, answered = Path(folder, "walks.pickle"), Path(folder, "answers.pickle")
        given.write_bytes(pickle.dumps([_given(walk, upright) for walk in walks]))
        runner = Path(__file__).with_name("mobgap_runs.py")
        subprocess.run([python, runner, given, answered], check=True)
        return [
            Answer(np.sort(each["contacts_s"]), np.reshape(each["bouts"], (-1, 5)), each["cpu_s"])
            for each in pickle.loads(answered.read_bytes())
        ]
