"""UCI HAR: half-overlapping windows of uci-hapt's six activities, joined up again into bouts."""

from collections.abc import Iterator

import numpy as np

from harken.data.arrays import Floats
from harken.data.dataset import Dataset, LabelledRecording, Source
from harken.data.episodes import Episode, Episodes
from harken.data.recording import Recording, Signal
from harken.data.units import GRAVITY_MPS2, Kind
from harken.datasets.archives import Archive, numbers
from harken.datasets.uci_hapt import ACTIVITIES, RATE_HZ

_DOWNLOAD = "human+activity+recognition+using+smartphones"
ARCHIVE = Archive(
    "uci-har",
    f"https://archive.ics.uci.edu/static/public/240/{_DOWNLOAD}.zip",
    "c00b803081a5c797cd5e4b83700a9810b38d53d9d84e01917e090e1fdbc81031",
    (_DOWNLOAD, "UCI HAR Dataset"),
)
SOURCE = Source(
    "uci-har",
    "Recorded and labelled by Anguita, Ghio, Oneto, Parra and Reyes-Ortiz (ESANN, 2013)",
    "No commercial use, as for uci-hapt, whose recordings these are",
    "waist",
)
_WINDOW, _HALF = 128, 64
_CHANNELS = [f"{sensor}_{axis}" for sensor in ("total_acc", "body_gyro") for axis in "xyz"]


def load() -> Dataset:
    pattern = (
        rf"(?:train|test)/(?:Inertial Signals/)?(y|subject|{'|'.join(_CHANNELS)})_(train|test)\.txt"
    )
    parts: dict[str, dict[str, Floats]] = {"train": {}, "test": {}}
    for match, content in ARCHIVE.files(pattern):
        parts[match[2]][match[1]] = numbers(match, content, _WINDOW if match[1] in _CHANNELS else 1)
    train, test = (list(_bouts(name, tables)) for name, tables in parts.items())
    return Dataset(SOURCE, (*train, *test), frozenset(item.subject for item in test))


def _bouts(part: str, tables: dict[str, Floats]) -> Iterator[LabelledRecording]:
    """Runs of windows in which each begins with the second half of the one before."""
    windows = np.stack([tables[channel] for channel in _CHANNELS], axis=-1)
    marks = np.hstack([tables["subject"], tables["y"]]).astype(int)
    follows = np.isclose(windows[1:, :_HALF, :3], windows[:-1, _HALF:, :3], atol=1e-5).all(
        axis=(1, 2)
    )
    starts = np.flatnonzero(~(follows & (marks[1:] == marks[:-1]).all(axis=1))) + 1
    for first, bout in zip([0, *starts], np.split(windows, starts), strict=True):
        values = np.concatenate([*bout[:, :_HALF], bout[-1, _HALF:]])
        streams = (
            Signal.evenly_sampled(Kind.ACCELERATION, values[:, :3], RATE_HZ, GRAVITY_MPS2),
            Signal.evenly_sampled(Kind.ANGULAR_RATE, values[:, 3:], RATE_HZ),
        )
        subject, activity = marks[first]
        episodes = Episodes([Episode(0.0, len(values) / RATE_HZ, ACTIVITIES[activity - 1])])
        yield LabelledRecording(
            Recording(f"{part}_{first + 1}", streams), f"{subject:02}", episodes
        )
