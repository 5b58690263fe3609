"""The service in this process, on a clock that a test moves, so that hours take no time."""

import json
import threading
import time
from datetime import UTC, datetime
from types import SimpleNamespace

from servers import OWNER, Received, wait_for, write_config
from starlette.testclient import TestClient
from visiting import user

from harken.datasets.simulation import simulate
from harken.monitor import engine
from harken.monitor.alerts import outbox
from harken.monitor.config.loading import load_config
from harken.monitor.housekeeping import Housekeeping
from harken.monitor.ingest.subscriptions import subscribe
from harken.monitor.replay import messages_of
from harken.monitor.service import Service, claims_of
from harken.monitor.store.database import Database
from harken.monitor.watching.plan import plan_homes
from harken.monitor.web.app import new_app

#: Ten in the morning in Madrid.
START_S = datetime(2026, 3, 2, 9, tzinfo=UTC).timestamp()
BELT, HUB = "the-token-of-the-belt", "the-token-of-the-hub"
FALLS = (("walking", 15), ("fall", 1.2), ("lying", 8))


def config_of(**home):
    """One home, `flat`, with a belt unless it is given other devices."""
    own = {
        "timezone": "Europe/Madrid",
        "notify": ["daughter", "neighbour"],
        "devices": {"belt": {"kind": "wearable", "token": BELT}},
    }
    return {
        "keys": {"owner": {"token": OWNER, "homes": "all", "manage": True}},
        "users": {"daughter": user()},
        "contacts": {name: {"urls": [f"json://127.0.0.1/{name}"]} for name in own["notify"]},
        "homes": {"flat": own | home},
    }


class Watched:
    """Notifications land in `received`, and `publish` stands for the broker."""

    def __init__(self, folder, monkeypatch, config, now_s=START_S):
        self.now_s, self.received, self.down, self.service = now_s, [], set(), None
        self.path = write_config(folder / "home.toml", config)
        monkeypatch.setattr(time, "time", lambda: self.now_s)
        monkeypatch.setattr(engine, "time", SimpleNamespace(time=time.time, monotonic=time.time))
        monkeypatch.setattr(outbox, "send", self._send)
        self._turn, self._handlers = threading.RLock(), {}
        self.start()

    def _send(self, url, title, body, *, urgent):
        if is_up := (contact := url.rpartition("/")[2]) not in self.down:
            self.received.append(Received(self.now_s, contact, title, body))
        return is_up

    def start(self):
        config = load_config(self.path)
        self.database = Database(config.service.database.get_secret_value(), self.path.parent)
        connection = self.database.claim(claims_of(config))
        self.database.migrate(connection)
        service = Service(config, plan_homes(config, self.path), self.database, connection)
        self.service, self._stop = service, threading.Event()
        service.outages.broker_is_connected = True
        service.outbox.add(service.unsent, None)
        subscribe(self, config, service.intake, service.engine)
        self.chores = Housekeeping(config, self.database, service.journal, service.engine)
        self.app = new_app(service)
        self.api = TestClient(self.app, headers={"Authorization": f"Bearer {OWNER}"})
        self._threads = [
            threading.Thread(target=service.journal.keep_writing, args=[self._stop]),
            threading.Thread(target=self._answer_calls),
        ]
        for thread in self._threads:
            thread.start()
        self.wait(0)

    def _answer_calls(self):
        while not self._stop.wait(0.005):
            with self._turn:
                self.service.engine.work()

    def close(self):
        """As in a crash, nothing is put in order first."""
        self._stop.set()
        self.service.outbox.close(0)
        self.service.journal.wake()
        for thread in self._threads:
            thread.join()
        self.database.close()

    def restart(self, after_s=1):
        self.close()
        self.now_s += after_s
        self.start()

    def listen(self, prefix, _, handler):
        self._handlers[prefix] = handler

    def publish(self, prefix, rest, content, retained=False):
        payload = content if isinstance(content, bytes) else json.dumps(content).encode()
        with self._turn:
            self.service.journal.write(self._handlers[prefix](rest, payload, retained))
            self.service.engine.work()

    def send(self, message, device="belt", home="flat"):
        self.publish(f"harken/{home}/devices", device, message)

    def wait(self, seconds, step_s=1.0):
        """Then all is worked through, stored and, where it can be, delivered."""
        until_s, service = self.now_s + seconds, self.service
        with self._turn:
            service.engine.work()
            while self.now_s < until_s or service.engine.backlog():
                self.now_s = min(self.now_s + step_s, until_s)
                service.engine.work()
        wait_for(lambda: service.journal.failure or not len(service.journal))
        wait_for(lambda: self.down or not len(service.outbox))

    def play(self, recording, device="belt", home="flat"):
        """A recording, or a script to simulate, from now on. Gives its start."""
        recording = (getattr(recording, "streams", None) and recording) or simulate(
            recording
        ).recording
        start_s = self.now_s
        with self._turn:
            for after_s, message in messages_of(recording, start_s):
                self.now_s = start_s + after_s
                self.send(message, device, home)
        self.wait(0)
        return start_s

    def get(self, path, **parameters):
        return self.api.get(path, params=parameters).raise_for_status().json()

    def alerts(self):
        """Each one's headline, oldest first."""
        return [alert["headline"] for alert in reversed(self.get("/api/alerts"))]

    def told(self, contact="daughter"):
        return [m.title.partition(": ")[2] for m in self.received if m.contact == contact]

    def count(self, table):
        self.service.journal.run().result()
        with self.database.reading() as connection:
            return len(connection.execute(table.select()).all())

    def answer_all(self):
        for alert in self.get("/api/alerts", open_only=True):
            self.api.post(f"/api/alerts/{alert['id']}/acknowledge").raise_for_status()
        self.wait(0)
