"""What the names of files say."""

import re
from pathlib import Path


def name_without_ending(path: Path) -> str:
    return path.resolve().name if path.is_dir() else without_ending(path.name)


def without_ending(file_name: str) -> str:
    return Path(re.sub(r"(?i)\.gz$", "", file_name)).stem


def natural_order(name: str) -> list[str]:
    """day2 before day10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def is_hidden(file_name: str) -> bool:
    """Such as what macOS and Excel leave beside a file."""
    return file_name.startswith((".", "~$"))


def has_ending(path: Path, endings: tuple[str, ...]) -> bool:
    return not is_hidden(path.name) and path.name.lower().endswith(endings) and path.is_file()
