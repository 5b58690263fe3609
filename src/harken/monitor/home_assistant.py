"""Showing homes in Home Assistant, through its MQTT discovery."""

import json
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

from harken.monitor.alerts import wording
from harken.monitor.alerts.alert import EVERY_HOME, id_of
from harken.monitor.config.schema import Config
from harken.monitor.engine import Engine
from harken.monitor.ingest.broker import Broker, status_topic
from harken.monitor.status import person_view
from harken.monitor.store.journal import Write

_WHO = "Home Assistant"


class HomeAssistant:
    def __init__(self, config: Config, broker: Broker, engine: Engine) -> None:
        self._config, self._broker, self._engine = config, broker, engine
        self._prefixes = {n: h.home_assistant for n, h in config.homes.items() if h.home_assistant}
        self._published: dict[str, str] = {}
        for prefix in set(self._prefixes.values()):
            broker.listen(f"{prefix}/status", "", self._on_status)
        for home in self._prefixes:
            broker.listen(self._topic(home, "acknowledge"), "", partial(self._on_press, home))

    def _topic(self, home: str, rest: str) -> str:
        return f"{self._config.topic_of(home)}/harken/{rest}"

    def forget_published(self) -> None:
        self._published = {}

    def _on_status(self, _: str, payload: bytes, __: bool) -> list[Write]:
        if payload == b"online":
            self.forget_published()
        return []

    def _on_press(self, home: str, _: str, payload: bytes, retained: bool) -> list[Write]:
        """The payload names the alert, so that a press which was held up answers no later one."""
        book = self._engine.book

        def acknowledge() -> None:
            for alert in book.unanswered:
                if alert.home == home and alert.id.encode() in payload.split():
                    book.acknowledge(alert, _WHO)

        if not retained:
            self._engine.call(acknowledge)
        return []

    def refresh(self) -> None:
        published = self._published
        states = self._engine.call(
            lambda: [s for home in self._prefixes for s in self._states(home)]
        )
        announcements = () if published else (a for h in self._prefixes for a in self._entities(h))
        for topic, payload in [*announcements, *states.result()]:
            if published.get(topic) != payload:
                published[topic] = payload
                self._broker.publish(topic, payload)

    def _states(self, home: str) -> Iterator[tuple[str, str]]:
        alerts = [each for each in self._engine.book.unanswered if each.home in {home, EVERY_HOME}]
        facts = {
            "ids": " ".join(alert.id for alert in alerts if alert.home == home) or "none",
            "alerts": [wording.headline(alert) for alert in alerts],
        }
        yield self._topic(home, "alert/facts"), json.dumps(facts)
        yield self._topic(home, "alert"), "ON" if alerts else "OFF"
        yield self._button(home, str(facts["ids"]))
        for person in self._config.homes[home].people:
            view = person_view(self._engine.homes[home], person, time.time())
            yield self._topic(home, f"people/{person}/activity"), view.activity
            yield (
                self._topic(home, f"people/{person}/watched"),
                "ON" if view.falls_watched else "OFF",
            )

    def _button(self, home: str, alert_ids: str) -> tuple[str, str]:
        own = {"command_topic": self._topic(home, "acknowledge"), "payload_press": alert_ids}
        return self._entity(home, "button", "acknowledge", "Acknowledge", own | {"qos": 1})

    def _entities(self, home: str) -> Iterator[tuple[str, str]]:
        config = self._config.homes[home]
        alert = {
            "state_topic": self._topic(home, "alert"),
            "json_attributes_topic": self._topic(home, "alert/facts"),
            "device_class": "safety",
        }
        yield self._entity(home, "binary_sensor", "alert", "Alert", alert)
        for person in config.people:
            for component, key, what in (
                ("sensor", "activity", "activity"),
                ("binary_sensor", "watched", "falls watched"),
            ):
                own = {"state_topic": self._topic(home, f"people/{person}/{key}")}
                name = f"{config.name_of(person)}: {what}"
                yield self._entity(home, component, f"{key}_{person}", name, own)

    def _entity(
        self, home: str, component: str, key: str, name: str, own: dict[str, Any]
    ) -> tuple[str, str]:
        node = f"harken_{id_of(self._config.name, home)[:12]}"
        shared = {
            "name": name,
            "unique_id": f"{node}_{key}",
            "availability_topic": status_topic(self._config),
            "device": {"identifiers": [node], "name": f"Harken {self._config.title_of(home)}"},
        }
        return f"{self._prefixes[home]}/{component}/{node}/{key}/config", json.dumps(shared | own)
