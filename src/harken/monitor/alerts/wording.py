"""What people are told."""

from collections.abc import Iterable

from harken.data.clock import Clock
from harken.monitor.alerts.alert import Alert, AlertKind, Status

_HEADLINES = {
    AlertKind.FALL: "Fall",
    AlertKind.POSSIBLE_FALL: "Possible fall",
    AlertKind.SILENCE: "Unusual silence",
    AlertKind.HOME_LOST: "Contact lost",
    AlertKind.BROKER_LOST: "MQTT broker lost",
    AlertKind.STORAGE: "Storage failing",
    AlertKind.RECOGNITION: "Recognition failed",
    AlertKind.UNUSABLE: "Falls not watched",
    AlertKind.QUIET: "Quiet sensor",
    AlertKind.NOT_WORN: "Not worn",
    AlertKind.DEPARTURE: "Unusual day",
}
_STATUSES = {
    Status.STILL_DOWN: "They have not been seen to get up.",
    Status.MOVING_AGAIN: "There is movement again.",
    Status.NO_DATA: "Nothing has shown since how they are.",
    Status.OVER: "This is over.",
}
_MOST_NOTICES = 20


def when(clock: Clock, time_s: float) -> str:
    """With its day, as a message may be read long after."""
    moment = clock.moment(time_s)
    return f"{moment:%H:%M} on {moment.day} {moment:%b}"


def headline(alert: Alert) -> str:
    return ", ".join(filter(None, [_HEADLINES[alert.kind], alert.status]))


def account(alert: Alert) -> str:
    return " ".join(filter(None, [alert.text, _STATUSES.get(alert.status)]))


def digest(notices: Iterable[Alert]) -> str:
    lines = [f"- {account(notice)}" for notice in notices]
    more = [f"And {len(lines) - _MOST_NOTICES} more."] * (len(lines) > _MOST_NOTICES)
    return "\n".join(lines[:_MOST_NOTICES] + more)
