"""whuGait's four identification sets: people who walk with a phone, wherever they like."""

from dataclasses import replace

import numpy as np

from harken.data.arrays import Floats
from harken.data.dataset import Dataset, Source
from harken.datasets.archives import Archive, numbers
from harken.datasets.precut import WINDOW, bouts, labelled_whole

NUMBERS = (1, 2, 3, 4)
SOURCE = Source(
    "whugait",
    "Recorded by Zou, Wang, Zhao, Wang and Li (arXiv:1811.00338, 2018)",
    "Collected for academic research",
    "phone",
)
_ADDRESS = "https://github.com/qinnzou/Gait-Recognition-Using-Smartphones"
_CHANNELS = [f"{sensor}_{axis}" for sensor in ("acc", "gyr") for axis in "xyz"]


def load(number: int) -> Dataset:
    folder, name = f"Dataset #{number}", f"whugait-{number}"
    archive = Archive(name, _ADDRESS, other_names=(folder, "whugait"))
    files = rf"(train|test)/(?:y_\w+|Inertial Signals/\w+_({'|'.join(_CHANNELS)}))\.txt"
    parts: dict[str, dict[str, Floats]] = {"train": {}, "test": {}}
    for match, content in archive.files(rf"(?:{folder}|{name})/{files}"):
        parts[match[1]][match[2] or "y"] = numbers(match, content, WINDOW if match[2] else 1)
    items, test = [], set()
    for part, tables in parts.items():
        windows = np.stack([tables[channel] for channel in _CHANNELS], axis=-1)
        people = tables["y"].astype(int)
        for first, values in bouts(windows, people):
            recording, subject = f"{part}_{first + 1}", f"{people[first, 0]:03}"
            items.append(labelled_whole(recording, values, subject, "walking"))
            test |= {recording} if part == "test" else set()
    return Dataset(replace(SOURCE, name=name), tuple(items), test_recordings=frozenset(test))
