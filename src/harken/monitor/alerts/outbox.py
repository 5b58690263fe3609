"""Delivery. Each address has its own queue, so that a dead one holds up no other."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from harken.monitor.alerts.alert import Notification
from harken.monitor.alerts.sending import send
from harken.monitor.config.schema import Config
from harken.monitor.metrics import Metrics

log = logging.getLogger(__name__)

#: A notification goes out once it is stored, or after this long if storage is slow or away.
_STORING_S = 0.5
_FIRST_RETRY_S, _LONGEST_RETRY_S, _STUCK_S = 1.0, 60.0, 60.0


@dataclass
class _Address:
    url: str = field(repr=False)
    queue: list[tuple[Notification, threading.Event | None]] = field(default_factory=list)
    news: threading.Event = field(default_factory=threading.Event)
    is_failing: bool = False


class Outbox:
    """Tries each notification until its address takes it, and then calls `on_sent`."""

    def __init__(
        self, config: Config, on_sent: Callable[[Notification], None], metrics: Metrics
    ) -> None:
        self._on_sent, self._metrics, self._lock = on_sent, metrics, threading.Lock()
        self._addresses = {
            name: [_Address(url.get_secret_value()) for url in contact.urls]
            for name, contact in config.contacts.items()
        }
        self._is_closed = False

    def add(self, notifications: Iterable[Notification], stored: threading.Event | None) -> None:
        """`stored` is set once they are, unless they are already."""
        with self._lock:
            for each in notifications:
                # The config may have changed since it was stored. Its alert is then told anew.
                for address in self._addresses.get(each.contact, [])[each.address :][:1]:
                    address.queue.append((each, stored))
                    address.news.set()
                    if len(address.queue) == 1:
                        threading.Thread(target=self._deliver, args=[address], daemon=True).start()

    def _waiting(self) -> list[Notification]:
        with self._lock:
            queues = (address.queue for own in self._addresses.values() for address in own)
            return [each for queue in queues for each, _ in queue]

    def __len__(self) -> int:
        return len(self._waiting())

    @property
    def is_stuck(self) -> bool:
        return any(time.time() - each.created_s > _STUCK_S for each in self._waiting())

    def holds(self, alert: str, contact: str, address: int) -> bool:
        with self._lock:
            return any(each.alert == alert for each, _ in self._addresses[contact][address].queue)

    def cannot_reach(self, contact: str) -> bool:
        return all(address.is_failing for address in self._addresses[contact])

    def close(self, patience_s: float) -> None:
        """Waits for the addresses that work."""
        give_up_s = time.monotonic() + patience_s
        for address in (each for own in self._addresses.values() for each in own):
            while address.queue and not address.is_failing and time.monotonic() < give_up_s:
                time.sleep(0.02)
        self._is_closed = True

    def _deliver(self, address: _Address) -> None:
        wait_s = _FIRST_RETRY_S
        while not self._is_closed:
            with self._lock:
                address.news.clear()
                entry = notification, stored = max(address.queue, key=lambda e: e[0].urgent)
            if stored:
                stored.wait(min(notification.created_s + _STORING_S - time.time(), _STORING_S))
            if is_sent := self._try(address, notification):
                self._on_sent(replace(notification, sent_s=time.time()))
            with self._lock:
                address.queue.remove(entry)
                # To the back, in case it is this message that is refused.
                address.queue += [entry] * (not is_sent)
                if not address.queue:
                    return
            if not is_sent:
                address.news.wait(wait_s)
            wait_s = _FIRST_RETRY_S if is_sent else min(2 * wait_s, _LONGEST_RETRY_S)

    def _try(self, address: _Address, notification: Notification) -> bool:
        title, body = notification.title, notification.body
        is_sent = send(address.url, title, body, urgent=notification.urgent)
        if not is_sent and not address.is_failing:
            log.error("%s cannot be notified. It is tried again.", notification.contact)
        address.is_failing = not is_sent
        self._metrics.notifications.labels("sent" if is_sent else "failed").inc()
        return is_sent
