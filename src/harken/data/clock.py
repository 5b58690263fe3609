"""How a recording's seconds relate to the calendar, and how its file wrote them."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Clock:
    """The meaning of the float64 seconds in a recording.

    With a `zone` they count from 1970 in UTC. Without one, `dated` times are the readings of a
    wall clock in an unknown zone, and other times count from an unknown origin.
    """

    dated: bool = False
    zone: tzinfo | None = None
    #: The unit of plain numbers in the file, which its labels share.
    unit: str = "s"

    @property
    def on_calendar(self) -> bool:
        return self.dated or self.zone is not None

    def moment(self, time_s: float) -> datetime:
        instant = _EPOCH + timedelta(milliseconds=round(time_s * 1000))
        return instant.astimezone(self.zone) if self.zone else instant.replace(tzinfo=None)

    def written(self, time_s: float) -> float | str:
        """A time in the input's own form: seconds, or ISO 8601."""
        if self.dated:
            return self.moment(time_s).isoformat(timespec="milliseconds")
        return round(float(time_s), 3)
