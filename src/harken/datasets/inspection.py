"""What was read from one recording or a whole data set, before anything is learned from it."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harken.data.dataset import Dataset, LabelledRecording
from harken.data.episodes import Episodes
from harken.datasets.own import label_files, load_folder
from harken.readers.label_times import lies_outside
from harken.readers.options import ReadOptions
from harken.readers.recordings import read_recording


@dataclass(frozen=True)
class Inspection:
    name: str
    items: tuple[LabelledRecording, ...]
    is_dataset: bool

    @staticmethod
    def of(source: Any, options: ReadOptions) -> "Inspection":
        """Labels that miss their recording are kept here, as they are what the user looks for."""
        if isinstance(source, str | os.PathLike) and not Path(source).is_file():
            from harken.datasets.public import LOADERS, load_public

            if Path(source).is_dir() and label_files(Path(source)):
                source = load_folder(Path(source), options, keep_outside=True)
            elif str(source) in LOADERS:
                source = load_public(str(source))
        if isinstance(source, Dataset):
            return Inspection(source.source.name, source.items, True)
        recording = read_recording(source, options)
        return Inspection(recording.name, (LabelledRecording(recording, "", Episodes()),), False)

    def to_dict(self) -> dict[str, Any]:
        if not self.is_dataset:
            return self.items[0].recording.describe()
        recordings = [
            item.recording.describe()
            | {
                "subject": item.subject,
                "labelled_s": {k: round(s, 3) for k, s in item.episodes.seconds_by_label().items()},
                "labels_outside": labels_outside(item),
            }
            for item in self.items
        ]
        return {"dataset": self.name, "recordings": recordings}


def labels_outside(item: LabelledRecording) -> int:
    return int(lies_outside(item.episodes.spans_s, item.recording).sum())


def doubts_of(item: LabelledRecording) -> list[str]:
    outside = (
        f"{labels_outside(item)} of {len(item.episodes)} labels lie outside the recording, so it "
        "cannot be trained on. If a clock was off, give offset_s in labels.csv."
    )
    return [outside] * bool(labels_outside(item)) + item.recording.doubts
