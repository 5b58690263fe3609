"""Alerts for what all homes depend on."""

import math

from harken.monitor.alerts import wording
from harken.monitor.alerts.alert import EVERY_HOME, AlertKind
from harken.monitor.alerts.book import Book
from harken.monitor.alerts.telling import clock_of
from harken.monitor.config.schema import Config
from harken.monitor.store.journal import Journal

#: A restart of the database is nobody's emergency.
_STORAGE_PATIENCE_S = 20.0


class Outages:
    def __init__(self, config: Config, book: Book, journal: Journal, now_s: float) -> None:
        self._mqtt, self._book, self._journal = config.mqtt, book, journal
        self._clock = clock_of(config, EVERY_HOME)
        #: The broker's thread sets it.
        self.broker_is_connected = False
        #: When the broker was last seen to be there, and to be away.
        self._broker_there_s, self.broker_away_s = now_s, -math.inf

    def check(self, now_s: float) -> None:
        if not self._journal.failure:
            self._book.end(EVERY_HOME, AlertKind.STORAGE)
        elif (failing_s := self._journal.failing_for_s) > _STORAGE_PATIENCE_S:
            what = "Nothing can be stored since {}. Falls are still watched, for now."
            self._hold(AlertKind.STORAGE, now_s - failing_s, what)
        if self._mqtt is None or self.broker_is_connected:
            self._broker_there_s = now_s
            self._book.end(EVERY_HOME, AlertKind.BROKER_LOST)
            return
        self.broker_away_s = now_s
        if now_s - self._broker_there_s > 60 * self._mqtt.lost_min:
            what = "The MQTT broker has been out of reach since {}. Nothing comes through it."
            self._hold(AlertKind.BROKER_LOST, self._broker_there_s, what)

    def _hold(self, kind: AlertKind, since_s: float, what: str) -> None:
        self._book.hold(
            EVERY_HOME, kind, "", since_s, what.format(wording.when(self._clock, since_s))
        )
