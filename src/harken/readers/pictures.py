"""What all sources of frames share: which files they are, and how large they may be."""

from pathlib import Path

from harken.data.errors import HarkenError
from harken.readers.names import has_ending

VIDEO_ENDINGS = (
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".ts", ".mts", ".m2ts"),
    *(".wmv", ".flv", ".3gp", ".ogv", ".h264", ".h265"),
)
SOUND_ENDINGS = (".mp3", ".m4a", ".wav", ".aac", ".ogg", ".opus", ".flac")
IMAGE_ENDINGS = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".webp")
MAX_PIXELS = 2**26
#: Larger colour frames are scaled down to this, which is more than any model here looks at.
_LONGEST_SIDE = 1280


def is_video(path: Path) -> bool:
    return has_ending(path, VIDEO_ENDINGS)


def is_image(path: Path) -> bool:
    return has_ending(path, IMAGE_ENDINGS)


def is_frame_folder(path: Path, fewest: int = 2) -> bool:
    images = filter(is_image, path.iterdir()) if path.is_dir() else iter(())
    return path.name[:1] not in {".", "_"} and all(next(images, None) for _ in range(fewest))


def check_size(place: object, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise HarkenError(
            f"{place}: {width} x {height} is more than 67 million pixels a frame. Scale it down."
        )


def shown_size(width: float, height: float) -> tuple[int, int]:
    scale = min(_LONGEST_SIDE / max(width, height), 1)
    return max(round(width * scale), 1), max(round(height * scale), 1)
