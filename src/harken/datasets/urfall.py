"""UR Fall Detection: 30 staged falls and 40 daily activities before a Kinect, and at the waist."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from harken.data.arrays import Seconds
from harken.data.dataset import Dataset, LabelledRecording, Source
from harken.data.episodes import FALL, Episode, Episodes
from harken.data.extras import require_extra
from harken.data.footage import Footage, FrameStore
from harken.data.recording import Recording, Signal
from harken.data.samples import Samples
from harken.data.units import GRAVITY_MPS2, Kind
from harken.datasets.archives import Archive, numbers

ARCHIVE = Archive("urfall", "https://fenix.ur.edu.pl/~mkepski/ds/uf.html")
SOURCE = Source(
    "urfall",
    "Recorded and labelled by Kwolek and Kępski (Comput. Methods Programs Biomed., 2014). Its "
    "people are not named, so five blocks of clips stand for them",
    "CC BY-NC-SA: no commercial use",
)
_FPS = 30
_BLOCKS = 5
_CLIPS = {"fall": 30, "adl": 40}
_LABELS = {-1: "upright", 1: "lying"}
#: The preview is 8-bit and has no stated scale. This one gives people their usual height.
_MM_PER_LEVEL = 24
#: Compression smears the black of missing readings.
_DARKEST_READING = 24


@dataclass(frozen=True)
class _Half:
    whole: ArrayLike
    kind: Kind

    def __array__(self, dtype: Any = None, copy: Any = None) -> NDArray[Any]:
        depth, colour = np.hsplit(np.asarray(self.whole), 2)
        if self.kind is Kind.VIDEO:
            return np.ascontiguousarray(colour)
        levels = depth[..., 1].astype(np.uint16)
        return np.asarray(levels * _MM_PER_LEVEL * (levels >= _DARKEST_READING), np.uint16)


@dataclass(frozen=True, eq=False)
class _Halves:
    """Each frame has the depth preview on the left, and colour on the right."""

    whole: FrameStore
    kind: Kind

    @property
    def time_s(self) -> Seconds:
        return self.whole.time_s

    def __iter__(self) -> Iterator[tuple[float, _Half]]:
        return ((time_s, _Half(image, self.kind)) for time_s, image in self.whole)


def load() -> Dataset:
    """Nobody is named, so a block of 6 consecutive falls and 8 others stands for a person."""
    require_extra("vision", "av")
    from harken.readers.video import read_video

    marks: dict[str, dict[int, int]] = {}
    for _, content in ARCHIVE.files(r"urfall-cam0-(falls|adls)\.csv"):
        for clip, frame, mark in pl.read_csv(content, has_header=False, columns=[0, 1, 2]).rows():
            marks.setdefault(clip, {})[frame] = mark
    clip_name = r"((fall|adl)-(\d\d))"
    worn = {m[1]: numbers(m, content, 5) for m, content in ARCHIVE.files(rf"{clip_name}-acc\.csv")}
    items = []
    for match, content in ARCHIVE.files(rf"{clip_name}-cam0\.mp4"):
        name, kind, number = match.groups()
        whole = read_video(content, match.string, _FPS)
        size = (whole.size[0] // 2, whole.size[1])
        halves: list[Footage] = [
            replace(whole, kind=each, store=_Halves(whole.store, each), size=size)
            for each in (Kind.VIDEO, Kind.DEPTH)
        ]
        recording = Recording(name, (_accelerometer(worn[name], whole.end_s), *halves))
        block = (int(number) - 1) * _BLOCKS // _CLIPS[kind] + 1
        episodes = _episodes(marks[name], falls=kind == "fall")
        items.append(LabelledRecording(recording, f"block{block}", episodes))
    return Dataset(SOURCE, tuple(sorted(items, key=lambda item: item.recording.name)))


def _accelerometer(rows: NDArray[Any], end_s: float) -> Signal:
    time_s, first = np.unique(rows[:, 0] / 1000, return_index=True)
    samples = Samples(time_s, rows[first, 2:].astype(np.float32))
    return Signal(Kind.ACCELERATION, samples[(time_s >= 0) & (time_s < end_s)], GRAVITY_MPS2)


def _episodes(marks: dict[int, int], *, falls: bool) -> Episodes:
    """Frames between upright and lying are the fall, or in a daily clip are left unlabelled."""
    labels = _LABELS | ({0: FALL} if falls else {})
    episodes = []
    for mark, run in groupby(sorted(marks), key=marks.__getitem__):
        frames = list(run)
        if mark in labels:
            episodes.append(Episode((frames[0] - 1) / _FPS, frames[-1] / _FPS, labels[mark]))
    return Episodes(episodes)
