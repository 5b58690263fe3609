"""Counts for Prometheus."""

from collections.abc import Callable
from functools import cache

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        messages = Counter(
            "harken_messages", "Messages that came in.", ["home", "outcome"], registry=registry
        )
        self._messages = cache(messages.labels)
        self.alerts = Counter("harken_alerts", "Alerts and notices.", ["kind"], registry=registry)
        self.notifications = Counter(
            "harken_notifications", "Attempts to notify.", ["outcome"], registry=registry
        )
        self.delay_s = Histogram(
            "harken_recognition_delay_seconds",
            "From a message's arrival until the fall detector has it.",
            registry=registry,
        )

    def count(self, home: str, outcome: str) -> None:
        self._messages(home, outcome).inc()

    def gauge(self, name: str, meaning: str, read: Callable[[], float]) -> None:
        Gauge(f"harken_{name}", meaning, registry=self._registry).set_function(read)

    def text(self) -> bytes:
        return generate_latest(self._registry)
