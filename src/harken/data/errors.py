"""What Harken raises and warns with."""

import warnings
from collections.abc import Iterable


class HarkenError(ValueError):
    """Bad input. The message names the place, the cause and the way out."""


class DivergedError(HarkenError):
    """Training failed with these settings, and might not with others."""


class HarkenWarning(UserWarning):
    """Something that the user should know in order to trust a result."""


def warn(message: str) -> None:
    warnings.warn(message, HarkenWarning, stacklevel=3)


def listed(names: Iterable[object], most: int = 8) -> str:
    """Names for a message, cut short when there are many."""
    texts = [str(name)[:60] for name in names]
    more = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more
