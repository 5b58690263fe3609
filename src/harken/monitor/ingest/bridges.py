"""The messages of Zigbee2MQTT, and of Home Assistant's Statestream."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from pydantic import TypeAdapter
from pydantic_core import from_json

from harken.data.errors import HarkenError
from harken.monitor.config.schema import Name
from harken.readers.states import state_of

#: The first of these that a Zigbee device reports is its state. A true contact is closed.
_ZIGBEE_STATES = {"contact": False, "occupancy": True, "presence": True, "vibration": True}
_NAME = TypeAdapter[str](Name)


class Word(NamedTuple):
    """What a bridge said."""

    sensor: str | None = None
    #: In order. None at all if it only showed that it is alive.
    states: tuple[float, ...] = ()
    #: Of the bridge itself.
    online: bool | None = None


def read_zigbee2mqtt(topic: str, payload: bytes) -> Word | None:
    """`topic` is what follows the base. None is for what others have sent to the bridge."""
    levels = topic.split("/")
    if {"set", "get"} & set(levels[-2:]) or levels[:2] == ["bridge", "request"] or not payload:
        return None
    if topic == "bridge/state":
        return Word(online=b"online" in payload)
    if levels[0] == "bridge":
        return Word()
    if levels[-1] == "availability":
        sensor = _NAME.validate_python(topic.rpartition("/")[0])
        return Word(sensor, () if b"online" in payload else (math.nan,))
    if levels[-1] == "action":
        return Word()
    if not isinstance(report := from_json(payload), dict):
        raise HarkenError("not a JSON object")
    sensor = _NAME.validate_python(topic)
    for key, when_on in _ZIGBEE_STATES.items():
        if isinstance(report.get(key), bool):
            return Word(sensor, (float(report[key] is when_on),))
    return Word(sensor, (1.0, 0.0) if report.get("action") else ())


def read_statestream(topic: str, payload: bytes) -> Word | None:
    """A sensor goes by its entity id, as in Home Assistant's history."""
    domain, entity, _ = topic.split("/")
    if (state := state_of(payload.decode().strip('"'))) is None or not payload:
        return Word()
    return Word(_NAME.validate_python(f"{domain}.{entity}"), (state,))


class Bridge(NamedTuple):
    #: What to subscribe to under its base topic.
    topics: str
    read: Callable[[str, bytes], Word | None]


BRIDGES: Mapping[str, Bridge] = {
    "zigbee2mqtt": Bridge("#", read_zigbee2mqtt),
    "statestream": Bridge("+/+/state", read_statestream),
}
