"""What is kept of a home across a restart. Stored ones must open in every later release."""

from pydantic import BaseModel

from harken.data.episodes import Episode


class Heard(BaseModel):
    """Of a device, a bridge or a sensor."""

    #: Or when it was first waited for, if it never was.
    last_s: float
    ever: bool = False
    #: Since when it is said to be out of reach.
    offline_s: float | None = None
    #: Through the broker.
    brokered: bool = False
    #: For a sensor: the device or bridge that speaks for it, and its last state.
    source: str = ""
    value: float | None = None
    #: The start and end of the latest times in which it was away.
    gaps_s: list[tuple[float, float]] = []


class LastMovement(BaseModel):
    time_s: float
    #: The sensor or device that showed it. Empty if there has been none since the first start.
    by: str = ""
    room: str | None = None


class HomeState(BaseModel):
    #: All that was received before this time has been worked through.
    worked_until_s: float
    #: The days before this time have their summaries.
    summed_until_s: float
    movement: LastMovement
    paused_until_s: float = 0.0
    paused_by: str | None = None
    sources: dict[str, Heard] = {}
    sensors: dict[str, Heard] = {}
    #: For each person, the episodes that have not been stored yet.
    under_way: dict[str, list[Episode]] = {}

    @staticmethod
    def first(now_s: float) -> "HomeState":
        movement = LastMovement(time_s=now_s)
        return HomeState(worked_until_s=now_s, summed_until_s=now_s, movement=movement)
