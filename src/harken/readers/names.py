"""What the names of files say."""

import re
from pathlib import Path


def name_without_ending(path: Path) -> str:
    name = path.resolve().name if path.is_dir() else path.name
    return name if path.is_dir() else Path(name.removesuffix(".gz")).stem


def natural_order(name: str) -> list[str]:
    """day2 before day10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def has_ending(path: Path, endings: tuple[str, ...]) -> bool:
    hidden = path.name.startswith((".", "~$"))
    return not hidden and path.name.lower().endswith(endings) and path.is_file()
