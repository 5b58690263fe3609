"""Running MiniRocket on half-overlapping windows, and turning its answers into episodes."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import resample_poly

from harken.data.episodes import FALL, OTHER, UNLABELLED, Episode, Episodes
from harken.experiments.trials import Trial
from harken.methods.prediction import Prediction
from harken.scoring.activities import Probabilities


@dataclass(frozen=True)
class Windowing:
    rate_hz: int
    samples: int

    @property
    def length_s(self):
        return self.samples / self.rate_hz

    @property
    def hop_s(self):
        return (self.samples // 2) / self.rate_hz

    def cut(self, item):
        """Windows of shape (windows, channels, samples), and the middle of each."""
        streams = item.recording.streams
        if abs(streams[0].timing.rate_hz - self.rate_hz) > 0.01:
            down = round(streams[0].timing.rate_hz)
            parts = [
                resample_poly(s[:].values, self.rate_hz, down, padtype="edge") for s in streams
            ]
        else:
            parts = [stream[:].values for stream in streams]
        windows = sliding_window_view(np.hstack(parts), self.samples, axis=0)[:: self.samples // 2]
        return windows.astype(np.float32), self.length_s / 2 + np.arange(len(windows)) * self.hop_s


ACTIVITY_WINDOWS, FALL_WINDOWS = Windowing(50, 128), Windowing(25, 75)


@dataclass(frozen=True)
class PeerRun:
    #: For each test recording, its windows' middles and labels.
    answers: list
    train_s: float
    predict_s: float


def _activity_labels(item, middles_s, labels):
    codes = item.episodes.label_at(middles_s, labels)
    return np.array([*labels, ""])[codes], codes != UNLABELLED


def _fall_labels(item, middles_s, _):
    """A fall if the hardest impact of one is well inside; left out if it is at the edge or near."""
    if not item.falls:
        return np.full(len(middles_s), OTHER), np.ones(len(middles_s), bool)
    during = item.recording.streams[0].between(
        item.falls[0].start_s - 0.5, item.falls[0].end_s + 0.5
    )
    away_s = np.abs(middles_s - during.time_s[np.linalg.norm(during.values, axis=1).argmax()])
    return np.where(away_s <= 1, FALL, OTHER), (away_s <= 1) | (away_s > 2)


def run_minirocket(python, fold, windowing):
    label = _fall_labels if windowing is FALL_WINDOWS else _activity_labels
    train, labels = [], []
    for item in fold.train:
        windows, middles_s = windowing.cut(item)
        names, used = label(item, middles_s, fold.train.activities)
        train.append(windows[used])
        labels.append(names[used])
    test, middles_s = zip(*map(windowing.cut, fold.test), strict=True)
    said, *times_s = on_windows(python, *map(np.concatenate, (train, labels, test)))
    by_recording = np.split(said, np.cumsum(list(map(len, test)))[:-1])
    return PeerRun(list(zip(middles_s, by_recording, strict=True)), *times_s)


def on_windows(python, train, labels, test):
    """The labels of the test windows, and the seconds to train and to predict."""
    with tempfile.TemporaryDirectory() as folder:
        given, answered = Path(folder, "windows.npz"), Path(folder, "answers.npz")
        np.savez(given, train=train, labels=labels, test=test)
        subprocess.run(
            [python, Path(__file__).with_name("minirocket.py"), given, answered], check=True
        )
        with np.load(answered) as result:
            return (result["said"], float(result["train_s"]), float(result["predict_s"]))


def as_trial(item, episodes):
    recording = item.recording
    prediction = Prediction(
        recording.name, "MiniRocket", Episodes(episodes), recording.clock, (), True
    )
    return Trial(item, prediction, Probabilities([], np.empty(0), np.empty(0), np.empty((0, 0))))


def activity_episodes(item, middles_s, said, vote):
    """Each window speaks for the time nearest its middle, after a vote among `vote` windows."""
    edges_s = np.r_[0, (middles_s[1:] + middles_s[:-1]) / 2, item.recording.end_s]
    for index, own in enumerate(said):
        near = list(said[max(index - vote // 2, 0) : index + vote // 2 + 1])
        yield Episode(edges_s[index], edges_s[index + 1], str(max([own, *near], key=near.count)))


def fall_episodes(middles_s, said):
    last_s = -np.inf
    for time_s in middles_s[said == FALL]:
        if time_s - last_s > 5:
            yield Episode(time_s, time_s + 1, FALL)
            last_s = time_s
