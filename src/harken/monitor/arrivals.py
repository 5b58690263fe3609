"""What comes in from a home."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from harken.data.footage import Views
from harken.data.samples import Samples
from harken.data.units import Kind

#: Readings may overtake each other by this much, and are put back in order.
REORDER_S = 2.0


class Event(NamedTuple):
    time_s: float
    sensor: str
    #: NaN if the sensor cannot be reached.
    value: float


@dataclass(frozen=True, slots=True)
class Arrival:
    """One message or frame, with its times on the service's clock."""

    home: str
    #: A device, or the bridge that it came through.
    source: str
    received_s: float
    #: The latest time that it speaks of.
    until_s: float
    samples: Mapping[Kind, Samples] = field(default_factory=dict)
    events: Sequence[Event] = ()
    #: Sensors that were heard from, whether or not they have anything new.
    heard: Sequence[str] = ()
    #: Through each lens that this camera is looked at with.
    views: Sequence[Views] = ()
    #: A bridge's word that it has stopped or started.
    online: bool | None = None
    #: The broker kept it from some earlier time, so it is no sign of life.
    retained: bool = False
    #: Whether it came through the broker.
    brokered: bool = False
