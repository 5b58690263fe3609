"""What a user can state when a file does not."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from harken.data.errors import HarkenError, listed
from harken.data.units import TICKS_PER_SECOND, TO_SI, Kind
from harken.readers.columns import canonical_unit


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Each of these outranks what the file says."""

    #: Take the samples as evenly spaced at this rate.
    rate_hz: float | None = None
    #: The same for a camera's frames. `rate_hz` stands in for it where there are only frames.
    fps: float | None = None
    acc_unit: str | None = None
    gyr_unit: str | None = None
    time_unit: str | None = None
    #: The zone of timestamps that name none, such as Europe/Madrid.
    timezone: str | None = None
    #: Read only this device's streams.
    device: str | None = None

    def __post_init__(self) -> None:
        for rate_hz in (self.rate_hz, self.fps):
            if rate_hz is not None and not 0 < rate_hz < math.inf:
                raise HarkenError(f"The rate must be above 0 Hz, not {rate_hz}.")
        self._settle_unit("acc_unit", TO_SI[Kind.ACCELERATION])
        self._settle_unit("gyr_unit", TO_SI[Kind.ANGULAR_RATE])
        self._settle_unit("time_unit", TICKS_PER_SECOND)
        try:
            _ = self.zone
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise HarkenError(
                f"Unknown time zone {self.timezone!r}. Use a name such as Europe/Madrid or UTC."
            ) from None

    def _settle_unit(self, option: str, known: Collection[str]) -> None:
        if (given := getattr(self, option)) is not None:
            if canonical_unit(given) not in known:
                flag = "--" + option.replace("_", "-")
                raise HarkenError(f"{flag} must be one of {listed(known)}, not {given!r}.")
            object.__setattr__(self, option, canonical_unit(given))

    @property
    def zone(self) -> ZoneInfo | None:
        return ZoneInfo(self.timezone) if self.timezone else None

    def unit_of(self, kind: Kind) -> str | None:
        if kind in {Kind.ACCELERATION, Kind.LINEAR_ACCELERATION}:
            return self.acc_unit
        return self.gyr_unit if kind is Kind.ANGULAR_RATE else None
