"""Libraries that only some features need."""

from importlib.util import find_spec

from harken.data.errors import HarkenError


class MissingExtraError(HarkenError):
    """The message names the command that installs it."""


def require_extra(extra: str, module: str) -> None:
    if find_spec(module) is None:
        raise MissingExtraError(f"This needs {module}. Get it with: pip install 'harken[{extra}]'")
