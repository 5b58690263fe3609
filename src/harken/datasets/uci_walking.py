"""UCI's User Identification From Walking Activity: 22 people with a phone in their chest pocket."""

import numpy as np

from harken.data.dataset import Dataset, LabelledRecording, Source
from harken.data.episodes import Episode, Episodes
from harken.data.recording import Recording, Signal
from harken.data.samples import Samples
from harken.data.units import Kind
from harken.datasets.archives import Archive, numbers

ARCHIVE = Archive(
    "uci-walking",
    "the UCI Machine Learning Repository (User Identification From Walking Activity)",
    other_names=(
        "User Identification From Walking Activity",
        "user+identification+from+walking+activity",
    ),
)
SOURCE = Source(
    "uci-walking",
    "Recorded by Casale, Pujol and Radeva (Personal and Ubiquitous Computing, 2012)",
    "No licence stated",
    "chest pocket",
)


def load() -> Dataset:
    items = []
    for match, content in ARCHIVE.files(r"(\d+)\.csv"):
        rows, subject = numbers(match, content, 4), f"{int(match[1]):02}"
        # Two files hold the same two seconds several times over.
        rows = rows[np.unique(rows[:, 0], return_index=True)[1]]
        samples = Samples(rows[:, 0].astype(np.float64), rows[:, 1:].astype(np.float32))
        recording = Recording(subject, (Signal(Kind.ACCELERATION, samples),))
        whole = Episode(recording.start_s, recording.end_s, "walking")
        items.append(LabelledRecording(recording, subject, Episodes([whole])))
    return Dataset(SOURCE, tuple(sorted(items, key=lambda item: item.subject)))
