"""What a user can state when a file does not."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from typing import get_args

from harken.data.errors import HarkenError, listed
from harken.data.units import TICKS_PER_SECOND, TO_SI, Kind
from harken.readers.columns import canonical_unit
from harken.readers.timestamps import DateOrder
from harken.readers.zones import zone_named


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
    #: The zone of timestamps that name none, such as Europe/Madrid or +01:00.
    timezone: str | None = None
    #: Of dates such as 01/02/2026.
    date_order: DateOrder | None = None
    #: A name for each column in turn, as in "time,acc_x,acc_y,acc_z", or for some: "acc_x=ch1".
    columns: str | Sequence[str] | Mapping[str, str] | None = None
    #: Read only this device's streams.
    device: str | None = None

    def __post_init__(self) -> None:
        for rate_hz in (self.rate_hz, self.fps):
            if rate_hz is not None and not 0 < rate_hz < math.inf:
                raise HarkenError(f"The rate must be above 0 Hz, not {rate_hz}.")
        self._settle_unit("acc_unit", TO_SI[Kind.ACCELERATION])
        self._settle_unit("gyr_unit", TO_SI[Kind.ANGULAR_RATE])
        self._settle_unit("time_unit", TICKS_PER_SECOND)
        if self.timezone and self.zone is None:
            raise HarkenError(
                f"Unknown time zone {self.timezone!r}. Use a name such as Europe/Madrid or UTC, or "
                "an offset such as +01:00."
            )
        if self.date_order not in {None, *get_args(DateOrder)}:
            raise HarkenError(f"--date-order must be dmy, mdy or ymd, not {self.date_order!r}.")

    def _settle_unit(self, option: str, known: Collection[str]) -> None:
        if (given := getattr(self, option)) is not None:
            if canonical_unit(given) not in known:
                flag = "--" + option.replace("_", "-")
                raise HarkenError(f"{flag} must be one of {listed(known)}, not {given!r}.")
            object.__setattr__(self, option, canonical_unit(given))

    @property
    def zone(self) -> tzinfo | None:
        return zone_named(self.timezone) if self.timezone else None

    def unit_of(self, kind: Kind) -> str | None:
        if kind in {Kind.ACCELERATION, Kind.LINEAR_ACCELERATION, Kind.GRAVITY}:
            return self.acc_unit
        return self.gyr_unit if kind is Kind.ANGULAR_RATE else None
