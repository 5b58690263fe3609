"""Which topic is which device or bridge."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from harken.data.errors import HarkenError
from harken.monitor.config.schema import CameraConfig, Config
from harken.monitor.engine import Engine
from harken.monitor.ingest.bridges import BRIDGES
from harken.monitor.ingest.broker import Broker
from harken.monitor.ingest.intake import Intake, Taken
from harken.monitor.store.journal import Write

#: Past this many messages of one home that wait for recognition, the broker keeps the rest.
_MOST_BEHIND = 100_000


def subscribe(broker: Broker, config: Config, intake: Intake, engine: Engine) -> None:
    def take(read: Callable[[], Taken]) -> list[Write]:
        with suppress(HarkenError):
            taken = read()
            if arrival := taken.arrival:
                while engine.backlog(arrival.home) > _MOST_BEHIND and not engine.is_stalled:
                    time.sleep(0.01)
                engine.submit(replace(arrival, brokered=True))
            return taken.writes
        return []

    def from_device(home: str, device: str, payload: bytes, retained: bool) -> list[Write]:
        config_of = config.homes[home].devices.get(device)
        if config_of is None or isinstance(config_of, CameraConfig):
            intake.count_stranger(home, device)
            return []
        return [] if retained else take(partial(intake.from_device, home, device, payload))

    def from_bridge(home: str, bridge: str, topic: str, payload: bytes, kept: bool) -> list[Write]:
        return take(partial(intake.from_bridge, home, bridge, topic, payload, retained=kept))

    for name, home in config.homes.items():
        broker.listen(f"{config.topic_of(name)}/devices", "+", partial(from_device, name))
        for bridge, base in home.bridges.items():
            broker.listen(base, BRIDGES[bridge].topics, partial(from_bridge, name, bridge))
