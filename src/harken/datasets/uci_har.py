"""UCI HAR: half-overlapping windows of uci-hapt's six activities, joined up again into bouts."""

from collections.abc import Iterator

import numpy as np

from harken.data.arrays import Floats
from harken.data.dataset import Dataset, LabelledRecording, Source
from harken.datasets.archives import Archive, numbers
from harken.datasets.precut import WINDOW, bouts, labelled_whole
from harken.datasets.uci_hapt import ACTIVITIES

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
_CHANNELS = [f"{sensor}_{axis}" for sensor in ("total_acc", "body_gyro") for axis in "xyz"]


def load() -> Dataset:
    pattern = (
        rf"(?:train|test)/(?:Inertial Signals/)?(y|subject|{'|'.join(_CHANNELS)})_(train|test)\.txt"
    )
    parts: dict[str, dict[str, Floats]] = {"train": {}, "test": {}}
    for match, content in ARCHIVE.files(pattern):
        parts[match[2]][match[1]] = numbers(match, content, WINDOW if match[1] in _CHANNELS else 1)
    train, test = (list(_recordings(name, tables)) for name, tables in parts.items())
    return Dataset(SOURCE, (*train, *test), frozenset(item.subject for item in test))


def _recordings(part: str, tables: dict[str, Floats]) -> Iterator[LabelledRecording]:
    windows = np.stack([tables[channel] for channel in _CHANNELS], axis=-1)
    marks = np.hstack([tables["subject"], tables["y"]]).astype(int)
    for first, values in bouts(windows, marks):
        subject, label = f"{marks[first, 0]:02}", ACTIVITIES[marks[first, 1] - 1]
        yield labelled_whole(f"{part}_{first + 1}", values, subject, label)
