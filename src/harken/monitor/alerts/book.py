"""The alerts of all homes, from being raised to being answered."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from harken.data.clock import DAY_S
from harken.monitor.alerts.alert import Alert, AlertKind, Status, id_of
from harken.monitor.alerts.telling import Teller
from harken.monitor.metrics import Metrics

log = logging.getLogger(__name__)

#: An alert that is done with is remembered this long, so that its cause cannot raise another.
REMEMBERED_S = 8 * DAY_S
_SAME_FALL_S = 10.0


class Book:
    """A change is handed over by `take_changed`, to be stored with its notifications."""

    def __init__(self, service: str, teller: Teller, metrics: Metrics) -> None:
        self._service, self._teller, self._metrics = service, teller, metrics
        self._by_home = defaultdict[str, dict[str, Alert]](dict)
        self._open: dict[str, Alert] = {}
        #: The latest for each home, kind and subject.
        self._latest: dict[tuple[str, AlertKind, str], Alert] = {}
        self._changed: dict[str, Alert] = {}

    def adopt(self, alerts: Iterable[Alert]) -> None:
        """Stored ones, oldest first. What the book has already is newer."""
        for alert in alerts:
            if alert.id not in self._by_home[alert.home]:
                self._enter(alert)

    def _enter(self, alert: Alert) -> None:
        self._by_home[alert.home][alert.id] = alert
        self._latest[alert.home, alert.kind, alert.subject] = alert
        if alert.is_open:
            self._open[alert.id] = alert

    def take_changed(self) -> list[Alert]:
        changed, self._changed = self._changed, {}
        return [replace(alert) for alert in changed.values()]

    def of(self, home: str) -> list[Alert]:
        return list(self._by_home[home].values())

    def find(self, alert_id: str) -> Alert | None:
        return next((own[alert_id] for own in self._by_home.values() if alert_id in own), None)

    @property
    def unanswered(self) -> list[Alert]:
        return [alert for alert in self._open.values() if alert.needs_answer]

    def add(
        self, home: str, kind: AlertKind, subject: str, since_s: float, text: str, person: str = ""
    ) -> Alert:
        alert_id, now_s = id_of(self._service, home, kind.value, subject, int(since_s)), time.time()
        if known := self._by_home[home].get(alert_id):
            return known
        tell_s = now_s if kind.is_urgent else self._teller.digest_time_s(home, now_s)
        about = home, person, kind, subject, text
        alert = self._changed[alert_id] = Alert(
            alert_id, self._service, *about, since_s, now_s, tell_s
        )
        self._enter(alert)
        self._metrics.alerts.labels(kind).inc()
        log.warning("%s: %s (%s)", home or "service", kind, alert_id)
        if kind.is_urgent:
            self._teller.next_round(alert, now_s)
        return alert

    def add_fall(
        self, home: str, kind: AlertKind, device: str, time_s: float, text: str, person: str
    ) -> Alert:
        """A fall that is seen twice, or first as a possible one, is one alert."""
        for alert in self._by_home[home].values():
            same_person = alert.person == person or not (alert.person and person)
            if alert.kind.is_fall and same_person and abs(alert.since_s - time_s) <= _SAME_FALL_S:
                if kind is AlertKind.FALL and alert.kind is not kind:
                    alert.kind, alert.text, alert.status = kind, text, Status.NEW
                    self._changed[alert.id] = alert
                    self._teller.tell_change(alert, time.time())
                return alert
        return self.add(home, kind, device, time_s, text, person)

    def held(self, home: str, kind: AlertKind, subject: str = "") -> Alert | None:
        alert = self._latest.get((home, kind, subject))
        return alert if alert and alert.ended_s is None else None

    def hold(
        self, home: str, kind: AlertKind, subject: str, since_s: float, text: str, person: str = ""
    ) -> None:
        """Something is wrong until `end`. If it comes and goes unanswered, it is one alert."""
        alert = self._latest.get((home, kind, subject))
        if alert is None or (alert.ended_s is not None and not alert.is_open):
            alert = self.add(home, kind, subject, since_s, text, person)
        if alert.ended_s is not None and alert.is_open:
            alert.text, alert.ended_s = text, None
            self.mark(alert, Status.NEW)

    def end(self, home: str, kind: AlertKind, subject: str = "") -> None:
        if alert := self.held(home, kind, subject):
            self.mark(alert, Status.OVER, has_ended=True)

    def mark(self, alert: Alert, status: Status, *, has_ended: bool = False) -> None:
        is_news, alert.status = status is not alert.status, status
        if has_ended:
            alert.ended_s = time.time()
        if is_news or has_ended:
            self._changed[alert.id] = alert
        if is_news and alert.kind.is_urgent:
            self._teller.tell_change(alert, time.time())

    def acknowledge(self, alert: Alert, by: str) -> None:
        """The first to answer stands."""
        if alert.is_open:
            self._close(alert, by)
            self._teller.tell_answer(alert, time.time())

    def judge(self, alert: Alert, is_real: bool, by: str) -> None:
        """It may be one that the book has forgotten. Whoever judges it has answered it."""
        self.acknowledge(alert, by)
        alert.is_real, alert.judged_by = is_real, by
        self._changed[alert.id] = alert

    def illustrate(self, alert: Alert, poses: list[Any]) -> None:
        if poses and not alert.poses:
            alert.poses = poses
            self._changed[alert.id] = alert

    def _close(self, alert: Alert, by: str | None) -> None:
        alert.closed_s, alert.closed_by = time.time(), by
        self._changed[alert.id] = self._open.pop(alert.id)

    def tell_what_is_due(self, now_s: float) -> None:
        notices = defaultdict[str, list[Alert]](list)
        for alert in [each for each in self._open.values() if self._teller.is_due(each, now_s)]:
            if alert.kind.is_urgent:
                self._teller.next_round(alert, now_s)
                self._changed[alert.id] = alert
            else:
                notices[alert.home].append(alert)
                self._close(alert, None)
        for home, own in notices.items():
            self._teller.tell_digest(home, own, now_s)

    def forget(self, alerts: Iterable[Alert]) -> None:
        for alert in alerts:
            for index in (self._by_home[alert.home], self._open, self._changed):
                index.pop(alert.id, None)
            if self._latest.get(key := (alert.home, alert.kind, alert.subject)) is alert:
                del self._latest[key]

    def forget_old(self, now_s: float) -> None:
        alerts = [alert for own in self._by_home.values() for alert in own.values()]
        done = (each for each in alerts if each.ended_s is not None and not each.is_open)
        self.forget(each for each in done if each.raised_s < now_s - REMEMBERED_S)
