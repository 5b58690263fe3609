"""The one thread that holds the homes and their alerts. Others ask it through `call`."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from functools import partial
from typing import Any, Generic, TypeVar

from harken.monitor.alerts.book import Book
from harken.monitor.alerts.outbox import Outbox
from harken.monitor.alerts.telling import Teller
from harken.monitor.arrivals import Arrival
from harken.monitor.config.schema import Config
from harken.monitor.metrics import Metrics
from harken.monitor.outages import Outages
from harken.monitor.store import records
from harken.monitor.store.journal import Journal, Write
from harken.monitor.watching.home import Home

log = logging.getLogger(__name__)
T = TypeVar("T")

#: Homes take turns of this many messages, so that one's backlog delays no other.
_TURN = 32
#: Waking for each message would cost more than the work on it.
_GATHER_S = 0.05
_SWEEP_S, _REVIEW_S, _RECOGNITION_S, _CHECKPOINT_S = 0.5, 2.0, 10.0, 15.0
#: Activities take at most this long in a turn. Under load they lag, and falls do not.
_CHORES_S = 0.02
_PATIENCE_S, _STALLED_S = 10.0, 30.0


class _Rota(Generic[T]):
    """Each item once in a period, spread evenly. When it falls behind, the period stretches."""

    def __init__(self, items: list[T], period_s: float) -> None:
        self._items, self._step_s = deque(items), period_s / max(len(items), 1)
        self._period_s, self._next_s = period_s, time.monotonic()

    def due(self, most_s: float = math.inf) -> Iterator[T]:
        now_s = time.monotonic()
        self._next_s = max(self._next_s, now_s - self._period_s)
        while self._items and self._next_s <= now_s and time.monotonic() < now_s + most_s:
            self._next_s += self._step_s
            self._items.rotate(-1)
            yield self._items[-1]


class Engine:
    def __init__(
        self,
        config: Config,
        homes: Mapping[str, Home],
        alerting: tuple[Book, Teller, Outbox],
        journal: Journal,
        outages: Outages,
        metrics: Metrics,
    ) -> None:
        self.homes, self._service, self._journal = homes, config.name, journal
        self.book, self._teller, self._outbox = alerting
        self._outages, self._metrics = outages, metrics
        self._inboxes = {name: deque[Arrival]() for name in homes}
        self._has_mail, self._calls = deque[str](), deque[Callable[[], None]]()
        self._behind: dict[str, None] = {}
        self._wake = threading.Event()
        self._turned_s = self._started_s = time.time()
        people = [(name, person) for name, home in homes.items() for person in home.activities]
        self._sweeps, self._reviews = _Rota([*homes], _SWEEP_S), _Rota([*homes], _REVIEW_S)
        self._checkpoints, self._people = (
            _Rota([*homes], _CHECKPOINT_S),
            _Rota(people, _RECOGNITION_S),
        )
        self._ticks = _Rota([None], _SWEEP_S)
        self._writes: list[Write] = []

    def submit(self, arrival: Arrival) -> None:
        self._inboxes[arrival.home].append(arrival)
        self._has_mail.append(arrival.home)

    def call(self, job: Callable[[], T]) -> "Future[T]":
        """Its result comes once what it changed has been handed to the journal."""
        future = Future[T]()

        def run() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    result = job()
                    self._hand_over()
                    future.set_result(result)
                except Exception as error:
                    future.set_exception(error)

        self._calls.append(run)
        self._wake.set()
        return future

    def ask(self, question: Callable[[], T]) -> T:
        """Raises `TimeoutError` rather than keep a page waiting for ever."""
        return self.call(question).result(_PATIENCE_S)

    def backlog(self, home: str | None = None) -> int:
        return len(self._inboxes[home]) if home else sum(map(len, self._inboxes.values()))

    @property
    def lag_s(self) -> float:
        """Of the home that is furthest behind."""
        return max(time.time() - max(self._now_s(name), self._started_s) for name in self.homes)

    @property
    def is_stalled(self) -> bool:
        return time.time() - self._turned_s > _STALLED_S

    def keep_watching(self, stop: threading.Event) -> None:
        while not stop.is_set():
            self._wake.wait(0 if self._behind else _GATHER_S)
            self._wake.clear()
            self.work()
        for name in self.homes:
            self.checkpoint(name)
        self._hand_over()

    def work(self) -> None:
        """One round: the calls, a turn for each home that has messages, and what is due."""
        while self._calls:
            self._calls.popleft()()
        self._behind |= {self._has_mail.popleft(): None for _ in range(len(self._has_mail))}
        for name in self._behind:
            self._guarded(name, self._take_turn)
        self._behind = {name: None for name in self._behind if self._inboxes[name]}
        self._do_chores()
        self._turned_s = time.time()

    def _guarded(self, name: str, job: Callable[[str], Any]) -> None:
        home = self.homes[name]
        try:
            job(name)
        except Exception:
            home.set_aside("readings")
        self._writes += [records.episode_write(name, *each) for each in home.take_ended()]
        self._hand_over()

    def _take_turn(self, name: str) -> None:
        inbox = self._inboxes[name]
        for _ in range(min(len(inbox), _TURN)):
            self.homes[name].take(arrival := inbox.popleft())
            if arrival.received_s > self._started_s:
                self._metrics.delay_s.observe(time.time() - arrival.received_s)

    def _now_s(self, name: str) -> float:
        try:
            return self._inboxes[name][0].received_s
        except IndexError:
            return time.time()

    def _do_chores(self) -> None:
        for name in self._sweeps.due():
            self._guarded(name, lambda name: self.homes[name].sweep(self._now_s(name)))
        for name in self._reviews.due():
            self._guarded(name, self._review)
        for name, person in self._people.due(_CHORES_S):
            self._guarded(name, partial(self._recognize, person))
        if not self._journal.failure:
            for name in self._checkpoints.due():
                self._guarded(name, self.checkpoint)
        for _ in self._ticks.due():
            self._outages.check(time.time())
            self.book.tell_what_is_due(time.time())
            self._hand_over()

    def _recognize(self, person: str, name: str) -> None:
        self.homes[name].recognize(person, self._now_s(name))

    def _review(self, name: str) -> None:
        self.homes[name].review(self._now_s(name), broker_away_s=self._outages.broker_away_s)

    def checkpoint(self, name: str) -> None:
        state = self.homes[name].checkpoint(self._now_s(name))
        self._writes.append(records.state_write(name, self._service, state.model_dump(mode="json")))

    def _hand_over(self) -> None:
        """Episodes, alerts and their notifications are stored together or not at all."""
        alerts, notifications = self.book.take_changed(), self._teller.take()
        if alerts or notifications or self._writes:
            writes, self._writes = self._writes, []
            writes += map(records.alert_write, alerts)
            writes += map(records.notification_write, notifications)
            stored = threading.Event()
            # In this order, so that the record of sending follows that of writing.
            self._journal.write(writes, stored.set)
            self._outbox.add(notifications, stored)
