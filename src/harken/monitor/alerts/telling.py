"""Who is told of an alert, and when."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from harken.data.clock import Clock
from harken.monitor.alerts import wording
from harken.monitor.alerts.alert import EVERY_HOME, Alert, Notification, id_of
from harken.monitor.alerts.outbox import Outbox
from harken.monitor.config.schema import Config
from harken.report.wording import counted


def contacts_of(config: Config, home: str) -> list[Sequence[str]]:
    """In steps. Each round of an alert reaches one step further."""
    if home != EVERY_HOME:
        return [[name] for name in config.homes[home].notify]
    lists = [config.service.notify or each.notify for each in config.homes.values()]
    steps = range(max(map(len, lists)))
    return [sorted({names[step] for names in lists if step < len(names)}) for step in steps]


def clock_of(config: Config, home: str) -> Clock:
    """For the whole service it is that of its first home."""
    return config.homes[home or next(iter(config.homes))].clock


class Teller:
    """Writes notifications, which `take` hands over."""

    def __init__(self, config: Config, outbox: Outbox) -> None:
        self._config, self._outbox = config, outbox
        self._steps = {home: contacts_of(config, home) for home in (*config.homes, EVERY_HOME)}
        self._written: list[Notification] = []

    def take(self) -> list[Notification]:
        written, self._written = self._written, []
        return written

    def is_due(self, alert: Alert, now_s: float) -> bool:
        """Early, if all who were to be told cannot be reached and someone is left."""
        steps = self._steps[alert.home]
        unheard = 0 < alert.rounds < len(steps) and all(
            map(self._outbox.cannot_reach, self._told(alert))
        )
        return now_s >= alert.repeat_s or (unheard and alert.kind.is_urgent)

    def _told(self, alert: Alert) -> list[str]:
        steps = self._steps[alert.home][: alert.rounds]
        return list(dict.fromkeys(name for step in steps for name in step))

    def next_round(self, alert: Alert, now_s: float) -> None:
        homes = self._config.homes
        rules = [homes[alert.home]] if alert.home else homes.values()
        alert.rounds += 1
        alert.repeat_s = now_s + 60 * min(home.alerts.repeat_min for home in rules)
        again = " Nobody has acknowledged this yet." * (alert.rounds > 1)
        self._tell(alert, wording.account(alert) + again, now_s, is_reminder=True)

    def tell_change(self, alert: Alert, now_s: float) -> None:
        self._tell(alert, wording.account(alert), now_s)

    def tell_answer(self, alert: Alert, now_s: float) -> None:
        self._tell(alert, f"{alert.closed_by} has acknowledged this: {alert.text}", now_s)

    def _tell(self, alert: Alert, text: str, now_s: float, *, is_reminder: bool = False) -> None:
        title = f"{self._config.title_of(alert.home)}: {wording.headline(alert)}"
        title += " (acknowledged)" * (not alert.is_open)
        for contact in self._told(alert):
            link = f"{self._config.url}/a/{alert.id}/{alert.signature_for(contact)}"
            body = text + f"\nAcknowledge: {link}" * alert.is_open
            for address in range(len(self._config.contacts[contact].urls)):
                # An address that is down is not met by a heap of reminders when it is back.
                if not (is_reminder and self._outbox.holds(alert.id, contact, address)):
                    parts = alert.home, alert.id, contact, address, title, body, alert.is_open
                    self._write(parts, now_s)

    def digest_time_s(self, home: str, now_s: float) -> float:
        config = self._config.homes[home]
        today = config.clock.moment(now_s).date()
        moments = (
            datetime.combine(day, config.alerts.digest_at, config.timezone)
            for day in (today, today + timedelta(days=1))
        )
        return next(each.timestamp() for each in moments if each.timestamp() > now_s)

    def tell_digest(self, home: str, notices: Sequence[Alert], now_s: float) -> None:
        title = f"{self._config.title_of(home)}: {counted(len(notices), 'notice')}"
        contact = self._config.homes[home].notify[0]
        for address in range(len(self._config.contacts[contact].urls)):
            self._write((home, "", contact, address, title, wording.digest(notices), False), now_s)

    def _write(self, parts: tuple[str, str, str, int, str, str, bool], now_s: float) -> None:
        self._written.append(Notification(id_of(parts, now_s), self._config.name, *parts, now_s))
