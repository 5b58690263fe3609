"""Putting the parts together, and running each in its thread."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import httpx
from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from harken.data.errors import HarkenError
from harken.monitor import recovery
from harken.monitor.alerts.alert import Notification
from harken.monitor.alerts.book import Book
from harken.monitor.alerts.outbox import Outbox
from harken.monitor.alerts.telling import Teller
from harken.monitor.config.loading import refuse
from harken.monitor.config.schema import CameraConfig, Config
from harken.monitor.engine import Engine
from harken.monitor.home_assistant import HomeAssistant
from harken.monitor.housekeeping import Housekeeping
from harken.monitor.ingest.broker import Broker
from harken.monitor.ingest.cameras import CameraFeed
from harken.monitor.ingest.intake import Intake
from harken.monitor.ingest.subscriptions import subscribe
from harken.monitor.metrics import Metrics
from harken.monitor.outages import Outages
from harken.monitor.store import records
from harken.monitor.store.database import Database
from harken.monitor.store.journal import Journal
from harken.monitor.store.removal import expire
from harken.monitor.watching.home import Home
from harken.monitor.watching.plan import HomePlan
from harken.monitor.watching.silence import shows_life
from harken.monitor.watching.site import Site

log = logging.getLogger(__name__)

_STOPPING_S = 5.0
#: After this long out of order, a part keeps the heartbeat from going out.
_FAR_BEHIND_S = 60.0


def claims_of(config: Config) -> list[str]:
    return [f"service {config.name}", *(f"home {name}" for name in config.homes)]


def camera_feeds(
    config: Config, plans: dict[str, HomePlan], path: Path
) -> dict[tuple[str, str], CameraFeed]:
    feeds = {}
    for name, home in config.homes.items():
        for own, device in home.devices.items():
            if isinstance(device, CameraConfig):
                source, lenses = device.source.get_secret_value(), plans[name].lenses[own]
                try:
                    feeds[name, own] = CameraFeed(name, own, source, lenses, path.parent)
                except HarkenError as error:
                    refuse(path, [(f"homes.{name}.devices.{own}.source", str(error))])
    return feeds


class Service:
    def __init__(
        self, config: Config, plans: dict[str, HomePlan], database: Database, connection: Connection
    ) -> None:
        """`connection` holds the claim on these homes."""
        self.config, self.database, self._plans = config, database, plans
        self.metrics, self.journal = Metrics(), Journal(database, claims_of(config), connection)
        self.intake = Intake(config, self._is_wanted, self.metrics)
        self.outbox = Outbox(config, self._note_sent, self.metrics)
        #: Set to end it. A thread that dies sets it too, so that the service is started anew.
        self.stopping, self.has_failed = threading.Event(), False
        self._stop_journal = threading.Event()
        self._broker: Broker | None = None
        with database.reading() as reading:
            self._recover(reading)
        self.metrics.gauge("unrecognised_messages", "They wait.", self.engine.backlog)
        self.metrics.gauge("unstored_writes", "They wait.", partial(len, self.journal))
        self.metrics.gauge("unsent_notifications", "They wait.", partial(len, self.outbox))
        self.metrics.gauge("healthy", "1 while the heartbeat goes out.", lambda: not self.faults)

    def _recover(self, connection: Connection) -> None:
        config, now_s = self.config, time.time()
        teller = Teller(config, self.outbox)
        book = Book(config.name, teller, self.metrics)
        book.adopt(recovery.live_alerts(connection, config, now_s))
        pasts = recovery.pasts_of(connection, config, now_s)
        homes = {
            name: Home(Site(name, home, book), self._plans[name], pasts[name], now_s)
            for name, home in config.homes.items()
        }
        self.outages = Outages(config, book, self.journal, now_s)
        alerting = book, teller, self.outbox
        self.engine = Engine(config, homes, alerting, self.journal, self.outages, self.metrics)
        self.unsent = recovery.unsent(connection, config)
        self.signed_in_until_s = recovery.sign_ins(connection)
        for arrival, receipt in recovery.arrivals_to_repeat(connection, pasts):
            self.intake.resume(arrival, receipt)
            self.engine.submit(arrival)
        # Before any reading, or a crash would leave no sign of where to go on from.
        states = ((name, past.state.model_dump(mode="json")) for name, past in pasts.items())
        self.journal.write([records.state_write(n, config.name, state) for n, state in states])

    def _is_wanted(self, home: str, bridge: str, sensor: str) -> bool:
        config = self.config.homes[home]
        known = (plan.model.home for plan in self._plans[home].activities.values())
        is_read = any(each and each.sensors.positions([sensor])[0] >= 0 for each in known)
        return sensor in config.sensors or shows_life(config, bridge, sensor) or bool(is_read)

    def labels_of(self, home: str, person: str) -> Sequence[str]:
        """The activities that their model knows."""
        plan = self._plans[home].activities.get(person)
        return plan.model.recognizer.labels if plan and plan.model.recognizer else ()

    def _note_sent(self, notification: Notification) -> None:
        self.journal.write([records.notification_write(notification)])

    @property
    def faults(self) -> list[str]:
        """The parts that do not work."""
        failing = {
            "storing": self.journal.failure,
            "recognition": self.engine.is_stalled or self.engine.lag_s > _FAR_BEHIND_S,
            "delivery": self.outbox.is_stuck,
            "broker": self.config.mqtt and not self.outages.broker_is_connected,
        }
        return [part for part, fails in failing.items() if fails]

    def start(self, cameras: dict[tuple[str, str], CameraFeed]) -> None:
        config, engine, stop = self.config, self.engine, self.stopping
        self._journal_thread = self._spawn(self.journal.keep_writing, self._stop_journal)
        self.outbox.add(self.unsent, None)
        self._engine_thread = self._spawn(engine.keep_watching, stop)
        chores = Housekeeping(config, self.database, self.journal, engine)
        self._every(30, lambda: expire(self.journal, config, time.time()))
        self._every(30, chores.learn_limits, chores.tidy_alerts)
        self._every(30, chores.sum_up_days)
        if config.service.heartbeat_url:
            self._every(config.service.heartbeat_s, self._beat)
        for (home, device), feed in cameras.items():
            failed = partial(engine.homes[home].set_aside, f"frames from {device}")
            self._spawn(feed.keep_reading, stop)
            self._spawn(feed.keep_looking, engine.submit, partial(engine.call, failed), stop)
        if config.mqtt:
            self._connect()

    def _connect(self) -> None:
        def on_change(is_connected: bool) -> None:
            self.outages.broker_is_connected = is_connected
            assistant.forget_published()

        self._broker = Broker(self.config, self.journal, on_change)
        subscribe(self._broker, self.config, self.intake, self.engine)
        assistant = HomeAssistant(self.config, self._broker, self.engine)
        self._broker.start()
        self._every(1, assistant.refresh)

    def _beat(self) -> None:
        try:
            if not self.faults:
                httpx.get(str(self.config.service.heartbeat_url), timeout=10).raise_for_status()
        except httpx.HTTPError as error:
            # The address is a secret, and the error's text holds it.
            log.warning("The heartbeat was not taken (%s)", type(error).__name__)

    def _spawn(self, work: Callable[..., None], *arguments: object) -> threading.Thread:
        def run() -> None:
            try:
                work(*arguments)
            except BaseException:
                log.exception("A part of the service has failed, so it stops")
                self.has_failed = True
                self.stopping.set()

        thread = threading.Thread(target=run, name=work.__name__, daemon=True)
        thread.start()
        return thread

    def _every(self, period_s: float, *chores: Callable[[], None]) -> None:
        def keep_doing_chores() -> None:
            while not self.stopping.is_set():
                for chore in chores:
                    try:
                        chore()
                    except SQLAlchemyError:
                        # The journal reports an outage.
                        log.debug("A chore could not use the database", exc_info=True)
                    except Exception:
                        log.exception("A chore has failed, and will be tried again")
                self.stopping.wait(period_s)

        self._spawn(keep_doing_chores)

    def stop(self) -> None:
        """What cannot be finished in some seconds is taken up at the next start."""
        self.stopping.set()
        if self._broker:
            self._broker.stop()
        self._engine_thread.join(_STOPPING_S)
        self.outbox.close(_STOPPING_S)
        self._stop_journal.set()
        self.journal.wake()
        self._journal_thread.join(_STOPPING_S)
