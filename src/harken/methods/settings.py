"""A method's settings: what users may set, and what a search may try."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from harken.data.errors import HarkenError, listed

Values = Mapping[str, int | float]


@dataclass(frozen=True)
class Setting:
    """A number between bounds. It is whole if they are."""

    low: int | float
    high: int | float
    log: bool = False
    searched: bool = True

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int)


CAMERA_REGULARISATION = Setting(0.01, 30.0, log=True)


def checked(given: Mapping[str, Any], known: Mapping[str, Setting], method: str) -> Values:
    """The settings as numbers of the right kind. They may be given as text."""
    values = {}
    for name, value in given.items():
        if name not in known:
            raise HarkenError(f"{method} has no setting {name!r}. It has {listed(known, 30)}.")
        setting = known[name]
        try:
            number = float(value)
        except (TypeError, ValueError):
            number = float("nan")
        if not setting.low <= number <= setting.high or (setting.whole and number % 1):
            raise HarkenError(
                f"{name} must be a {'whole ' * setting.whole}number from {setting.low} to "
                f"{setting.high}, not {value!r}."
            )
        values[name] = int(number) if setting.whole else number
    return values
