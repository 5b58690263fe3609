"""Fetching a file whose hash is known."""

from pathlib import Path

from harken.data.errors import HarkenError


def cache_folder() -> Path:
    import pooch

    return Path(pooch.os_cache("harken"))


def download(address: str, sha256: str, path: Path, advice: str) -> Path:
    """Unless it is at `path` already. `advice` says how else to get it."""
    import pooch

    try:
        return Path(pooch.retrieve(address, sha256, path.name, path.parent))
    except (OSError, ValueError) as error:
        cause = "its hash is wrong" if "SHA256" in str(error) else type(error).__name__
        raise HarkenError(f"{path.stem} could not be downloaded ({cause}). {advice}") from error
