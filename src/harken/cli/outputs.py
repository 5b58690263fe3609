"""Checking output paths before any long work begins."""

from collections.abc import Iterable
from pathlib import Path

from harken.data.errors import HarkenError


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | str | None]) -> None:
    sources = [Path(each).resolve() for each in inputs if each is not None]
    seen = set()
    for output in filter(None, outputs):
        path = output.resolve()
        if path.is_dir():
            raise HarkenError(f"{output} is a folder. Name a file to write.")
        if not path.parent.is_dir():
            raise HarkenError(f"{output}: its folder does not exist.")
        if path in seen:
            raise HarkenError(f"{output} is named for two outputs.")
        if path in sources or (path.exists() and _is_read_with(path, sources)):
            raise HarkenError(
                f"{output} is one of the inputs, and would be lost. Name another file."
            )
        seen.add(path)


def _is_read_with(path: Path, sources: list[Path]) -> bool:
    from harken.readers.pictures import is_image, is_video
    from harken.readers.streams import holds_readings

    is_read = holds_readings(path) or is_video(path) or is_image(path)
    return is_read and any(folder in sources for folder in path.parents[:2])
