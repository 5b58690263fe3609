"""Writing outputs so that a failure leaves what was there before."""

import os
import secrets
from collections.abc import Mapping
from pathlib import Path

from harken.data.errors import HarkenError

PathLike = str | os.PathLike[str]


def write_atomically(contents: Mapping[Path, bytes]) -> None:
    """Write every file in full beside its place, and only then move them all there."""
    staged: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            if path.exists() and not path.is_file():
                path.write_bytes(content)  # A pipe or /dev/null must not be replaced.
                continue
            staged[path] = path.resolve().with_name(f".harken-{secrets.token_hex(8)}.tmp")
            with staged[path].open("xb") as file:
                if path.exists():
                    staged[path].chmod(path.stat().st_mode)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        for path, temporary in staged.items():
            temporary.replace(path.resolve())
    except OSError as error:
        raise HarkenError(f"{path}: cannot be written ({error.strerror}).") from error
    finally:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)
