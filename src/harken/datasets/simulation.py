"""A simulated accelerometer on a belt, for the demo and for tests. No figure is measured on it."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from harken.data.arrays import Floats, Seconds
from harken.data.dataset import LabelledRecording
from harken.data.episodes import FALL, NO_DATA, Episode, Episodes
from harken.data.recording import Recording, Signal
from harken.data.samples import Samples
from harken.data.units import GRAVITY_MPS2, Kind

#: Each activity and its length in seconds.
Script = Sequence[tuple[str, float]]

MORNING: Script = (
    ("walking", 20),
    ("standing", 8),
    ("stand_to_sit", 3),
    ("sitting", 25),
    ("sit_to_stand", 2.5),
    ("standing", 8),
    (NO_DATA, 10),
    ("walking", 20),
    (FALL, 1.2),
    ("lying", 25),
)

#: The belt's backward lean in radians, and its height in metres.
_POSTURES = {"stand": (0.0, 1.0), "sit": (0.5, 0.55), "lie": (1.5, 0.15)}
_WALKING_LEAN_RAD, _SWAY_RAD = 0.07, 0.01
_ENDS_IN = {"standing": "stand", "walking": "stand", "sitting": "sit", "lying": "lie", FALL: "lie"}


def simulate(
    script: Script = MORNING, *, name: str = "simulated", rate_hz: float = 50.0, seed: int = 0
) -> LabelledRecording:
    """Act out standing, sitting, lying, walking, changes such as `sit_to_lie`, and falls.

    The device's x points up, y to the left and z forwards. The seed also picks the person's gait.
    """
    rng = np.random.default_rng(seed)
    step_hz, vigour = rng.uniform(1.7, 2.0), rng.uniform(0.85, 1.15)
    ends_s = np.cumsum([seconds for _, seconds in script])
    time_s = np.arange(round(ends_s[-1] * rate_hz), dtype=np.float64) / rate_hz
    lean_rad, push_g = np.zeros(len(time_s)), np.zeros((len(time_s), 3))
    recorded, episodes = np.ones(len(time_s), np.bool_), []
    posture = _POSTURES[_ENDS_IN.get(script[0][0], "stand")]
    for (label, seconds), end_s in zip(script, ends_s.tolist(), strict=True):
        rows = (time_s >= end_s - seconds) & (time_s < end_s)
        elapsed_s = time_s[rows] - (end_s - seconds)
        target = _POSTURES.get(_ENDS_IN.get(label, label.rpartition("_")[2]), posture)
        lean_rad[rows] = target[0]
        if label == "walking":
            push_g[rows] = vigour * _gait_g(elapsed_s, step_hz)
            lean_rad[rows] -= _WALKING_LEAN_RAD * np.minimum(
                1, np.minimum(elapsed_s, seconds - elapsed_s)
            )
        elif label == "standing":
            lean_rad[rows] += _SWAY_RAD * (np.sin(1.1 * elapsed_s) + np.sin(2.7 * elapsed_s))
        elif label == FALL:
            lean_rad[rows], push_g[rows] = _fall(elapsed_s, posture, target)
        elif "_to_" in label:
            lean_rad[rows], push_g[rows] = _change_posture(elapsed_s, seconds, posture, target)
        posture = target
        recorded[rows] = label != NO_DATA
        if label != NO_DATA:
            episodes.append(Episode(end_s - seconds, end_s, label))

    up, left, forward = (push_g + np.array([1, 0, 0])).T
    cosine, sine = np.cos(lean_rad), np.sin(lean_rad)
    acc_g = np.column_stack([up * cosine - forward * sine, left, up * sine + forward * cosine])
    acc_g += rng.normal(0, 0.005, acc_g.shape)
    samples = Samples(time_s, (acc_g * GRAVITY_MPS2).astype(np.float32))[recorded]
    recording = Recording(name, (Signal(Kind.ACCELERATION, samples),))
    return LabelledRecording(recording, f"simulated {seed}", Episodes(episodes))


def _gait_g(time_s: Seconds, step_hz: float) -> Floats:
    """A bounce and a surge each step, and a sway each stride, in world axes."""
    phase = 2 * np.pi * step_hz * time_s
    up = 0.22 * np.sin(phase) + 0.08 * np.sin(2 * phase + 1) + 0.06 * np.sin(3 * phase)
    left = 0.06 * np.sin(phase / 2) + 0.09 * np.sin(1.5 * phase + 0.5) + 0.06 * np.sin(2.5 * phase)
    forward = 0.16 * np.sin(phase + 1.3) + 0.07 * np.sin(2 * phase + 2.5)
    return np.column_stack([up, left, forward])


def _change_posture(
    time_s: Seconds, seconds: float, before: tuple[float, float], after: tuple[float, float]
) -> tuple[Floats, Floats]:
    """The lean and the push of a smooth move, with the bow that rising and sitting need."""
    share = time_s / seconds
    done = share - np.sin(2 * np.pi * share) / (2 * np.pi)
    lean_rad = before[0] + (after[0] - before[0]) * done - 0.5 * np.sin(np.pi * share) ** 2
    wave_g = 2 * np.pi * np.sin(2 * np.pi * share) / seconds**2 / GRAVITY_MPS2
    rise_m = after[1] - before[1]
    return lean_rad, np.column_stack([rise_m * wave_g, 0 * wave_g, np.sign(rise_m) * 0.3 * wave_g])


def _fall(
    time_s: Seconds, before: tuple[float, float], after: tuple[float, float]
) -> tuple[Floats, Floats]:
    """Half a second of losing weight, a landing that takes that speed away, and a bounce."""
    landing_s, width_s, lost_g = 0.55, 0.03, 0.6
    lean_rad = before[0] + (after[0] - before[0]) * np.minimum(time_s / landing_s, 1) ** 2
    since_s = time_s - landing_s
    peak_g = lost_g * landing_s / (width_s * np.sqrt(2 * np.pi))
    bounce_g = np.where(since_s > 0, np.exp(-np.abs(since_s) / 0.15) * np.sin(40 * since_s), 0)
    up_g = peak_g * np.exp(-((since_s / width_s) ** 2) / 2) - lost_g * (since_s < 0) + bounce_g
    return lean_rad, np.column_stack([up_g, bounce_g / 2, bounce_g])


def to_table(recording: Recording) -> pl.DataFrame:
    """A recording whose streams share their times, in the layout of one's own files."""
    columns = {
        f"{stream.name}_{axis} ({stream.kind.unit})": values
        for stream in recording.signals
        for axis, values in zip("xyz", stream[:].values.T, strict=True)
    }
    return pl.DataFrame({"time": recording.signals[0][:].time_s, **columns})
