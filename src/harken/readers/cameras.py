"""A camera's stream from a video file or a folder of frames."""

from dataclasses import dataclass, replace
from datetime import UTC
from pathlib import Path

from harken.data.clock import Clock
from harken.data.extras import require_extra
from harken.data.footage import Footage
from harken.readers.columns import words_and_unit
from harken.readers.names import name_without_ending
from harken.readers.pictures import is_frame_folder, is_video
from harken.readers.stills import read_frame_folder

_KIND_WORDS = {"video", "rgb", "color", "colour", "depth", "frames", "images"}


@dataclass(frozen=True)
class RawFootage:
    signal: Footage
    clock: Clock


def is_camera(path: Path) -> bool:
    return is_video(path) or is_frame_folder(path)


def read_camera(path: Path, fps: float | None, *, named: bool = False) -> RawFootage:
    """If `named`, hall.mp4 and hall_depth/ are from the device hall."""
    if path.is_dir():
        footage = read_frame_folder(path.absolute(), fps)
    else:
        require_extra("vision", "av")
        from harken.readers.video import read_video

        footage = read_video(path.absolute(), str(path), fps)
    words = words_and_unit(name_without_ending(path) + " ()")[0] if named else []
    device = "_".join(word for word in words if word not in _KIND_WORDS)
    # Only frames that are named by their time since 1970 start anywhere but at zero.
    clock = Clock(zone=UTC) if footage.timing.start_s else Clock()
    return RawFootage(replace(footage, device=device), clock)
