"""Writing outputs so that a failure leaves what was there before."""

import os
import secrets
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import BinaryIO

from harken.data.errors import HarkenError

PathLike = str | os.PathLike[str]
#: A file's bytes or, where they may not fit in memory, a function that writes them.
Content = bytes | Callable[[BinaryIO], None]


def write_atomically(contents: Mapping[Path, Content]) -> None:
    """Write every file in full beside its place, and only then move them all there."""
    staged: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            if path.exists() and not path.is_file():
                with path.open("wb") as special:  # A pipe or /dev/null must not be replaced.
                    _write(content, special)
                continue
            staged[path] = path.resolve().with_name(f".harken-{secrets.token_hex(8)}.tmp")
            with staged[path].open("xb") as file:
                if path.exists():
                    staged[path].chmod(path.stat().st_mode)
                _write(content, file)
                file.flush()
                os.fsync(file.fileno())
        for path, temporary in staged.items():
            temporary.replace(path.resolve())
    except OSError as error:
        raise HarkenError(f"{path}: cannot be written ({error.strerror}).") from error
    finally:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)


def _write(content: Content, file: BinaryIO) -> None:
    if callable(content):
        content(file)
    else:
        file.write(content)
