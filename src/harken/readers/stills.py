"""Frames from a folder of pictures, or from an array."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from harken.data.arrays import Seconds
from harken.data.errors import HarkenError, warn
from harken.data.footage import Footage, Frames
from harken.data.units import TICKS_PER_SECOND, Kind
from harken.readers.names import natural_order
from harken.readers.pictures import check_size, is_image, shown_size
from harken.readers.times import epoch_unit

_UNREADABLE = (OSError, SyntaxError, ValueError, Image.DecompressionBombError)


def _kind_of(image: Image.Image) -> Kind:
    return Kind.DEPTH if image.mode.startswith("I") else Kind.VIDEO


@dataclass(frozen=True)
class _Still:
    path: Path
    kind: Kind
    damage: set[str]

    def __array__(self, dtype: Any = None, copy: Any = None) -> NDArray[Any]:
        try:
            with Image.open(self.path) as image:
                if _kind_of(image) is not self.kind or image.mode == "F":
                    raise ValueError(f"not {self.kind.description}, as the first frame is")
                check_size("it", *image.size)
                upright = ImageOps.exif_transpose(image)
            if self.kind is Kind.DEPTH:
                return np.asarray(upright, np.uint16)
            size = shown_size(*upright.size)
            return np.asarray(upright.convert("RGB").resize(size, Image.Resampling.BOX), dtype)
        except _UNREADABLE as error:
            warn(f"{self.path}: left out, as it cannot be read ({error}).")
            self.damage.add(f"{self.path.parent}: some frames cannot be read.")
            # A blank picture counts as no data.
            return (
                np.zeros((1, 1), np.uint16)
                if self.kind is Kind.DEPTH
                else np.zeros((1, 1, 3), "u1")
            )


@dataclass(frozen=True, eq=False)
class FrameFolder:
    folder: Path
    names: Sequence[str]
    time_s: Seconds
    kind: Kind
    damage: set[str] = field(default_factory=set)

    def __iter__(self) -> Iterator[tuple[float, _Still]]:
        for time_s, name in zip(self.time_s.tolist(), self.names, strict=True):
            yield time_s, _Still(self.folder / name, self.kind, self.damage)


def read_frame_folder(folder: Path, fps: float | None) -> Footage:
    """Frames in natural order: 2 before 10. 16-bit grey is depth in millimetres."""
    paths = sorted(filter(is_image, folder.iterdir()), key=lambda path: natural_order(path.stem))
    numbered = all(re.fullmatch(r"\d+(\.\d+)?", path.stem) for path in paths)
    if numbered:
        paths.sort(key=lambda path: float(path.stem))
    series = {re.sub(r"\d+", "", path.stem.casefold()): path.name for path in paths}
    if len(series) > 1 and not numbered:
        one, other, *_ = series.values()
        raise HarkenError(
            f"{folder}: {one} and {other} are not frames of one series. Give each series a folder "
            "of its own, and take other pictures out."
        )
    time_s = np.arange(len(paths)) / fps if fps else _named_times(folder, paths if numbered else [])
    try:
        with Image.open(paths[0]) as image:
            check_size("it", *image.size)
            kind, size = _kind_of(image), ImageOps.exif_transpose(image).size
    except _UNREADABLE as error:
        raise HarkenError(f"{paths[0]}: cannot be read ({error}). Take it out.") from error
    store = FrameFolder(folder, [path.name for path in paths], time_s, kind)
    return Footage(kind, store, size, damage=store.damage)


def _named_times(folder: Path, paths: list[Path]) -> Seconds:
    """Robots and depth cameras name each frame by its time since 1970."""
    numbers = np.array([float(path.stem) for path in paths])
    # A long counter steps by one, and no camera is that fast or that slow.
    if paths and (unit := epoch_unit(numbers[0])) and np.median(np.diff(numbers)) != 1:
        return np.asarray(numbers / TICKS_PER_SECOND[unit], np.float64)
    raise HarkenError(
        f"{folder}: frames have no times, and a fall is told by its speed. Pass their rate, as in "
        "--fps 30."
    )


def footage_of_array(array: NDArray[Any], fps: float | None) -> Footage:
    colour = array.dtype == np.uint8 and array.ndim == 4 and array.shape[3] == 3
    if not array.size or not (colour or (array.dtype == np.uint16 and array.ndim == 3)):
        raise HarkenError(
            "Frames need uint8 RGB of shape (frames, height, width, 3), or uint16 millimetres of "
            f"shape (frames, height, width); these are {array.dtype} of shape {array.shape}."
        )
    if not fps:
        raise HarkenError("An array of frames has no times. Pass their rate, as in fps=30.")
    frames = Frames(np.arange(len(array), dtype=np.float64) / fps, list(array))
    return Footage(Kind.VIDEO if colour else Kind.DEPTH, frames, (array.shape[2], array.shape[1]))
