"""The real service, in a folder that is thrown away, with a simulated belt and hub."""

import itertools
import json
import logging
import socket
import tempfile
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from apprise.decorators import notify

from harken.data.episodes import FALL
from harken.data.errors import HarkenError
from harken.datasets.simulation import simulate
from harken.monitor.config.loading import load_config
from harken.monitor.config.passwords import hash_of, new_password
from harken.monitor.config.schema import CameraConfig, Config
from harken.monitor.demo.history import made_up_day
from harken.monitor.replay import messages_of
from harken.monitor.senders import sender_to
from harken.monitor.service import claims_of
from harken.monitor.serving import serve
from harken.monitor.store import records
from harken.monitor.store.database import Database
from harken.monitor.store.journal import Write

_FALL_AFTER_S = 30
_HOME, _PERSON, _DAYS, _POORLY_DAYS_AGO = "flat", "resident", 56, 4
#: The belt starts with a backlog of this length.
_LEAD_S = 60
_SITTING = (("stand_to_sit", 3), ("sitting", 60), ("sit_to_stand", 2.5), ("standing", 8))
_FALLING = ((FALL, 1.2), ("lying", 120), ("lie_to_stand", 4), ("walking", 40))
_AFTERWARDS = (("standing", 10), *_SITTING, ("walking", 40))


def _write_config(folder: Path, password: str) -> Path:
    try:
        listener = socket.create_server(("127.0.0.1", 8470))
    except OSError:
        listener = socket.create_server(("127.0.0.1", 0))
    with listener:
        port = listener.getsockname()[1]
    facts = {
        "port": port,
        "hash": hash_of(password),
        # A zone in which it is morning now. These names have their sign the other way round.
        "zone": f"Etc/GMT{(datetime.now(UTC).hour - 10 + 12) % 24 - 12:+d}",
        "belt": new_password(),
        "hub": new_password(),
    }
    path = folder / "demo.toml"
    path.write_text(Path(__file__).with_suffix(".toml").read_text("utf-8") % facts, "utf-8")
    return path


def _store_history(config: Config, folder: Path, until_s: float) -> None:
    home, rng, writes = config.homes[_HOME], np.random.default_rng(0), []
    today = home.clock.moment(time.time()).date()
    for ago in range(_DAYS + 1):
        day, is_poorly = today - timedelta(ago), ago == _POORLY_DAYS_AGO
        episodes, summary = made_up_day(day, home, rng, is_poorly=is_poorly)
        past = episodes.within(0, until_s)
        writes += [records.episode_write(_HOME, _PERSON, each) for each in past]
        writes += [records.day_write(_HOME, _PERSON, summary)] * (ago > 0)
    store_at_once(config, folder, writes)


def store_at_once(config: Config, folder: Path, writes: Iterable[Write]) -> None:
    """Into the database of a service that is not running."""
    with (
        closing(Database(config.service.database.get_secret_value(), folder)) as database,
        closing(database.claim(claims_of(config))) as connection,
    ):
        database.migrate(connection)
        with connection.begin():
            for way, own in itertools.groupby(writes, lambda each: (each.table, each.replace)):
                connection.execute(database.upsert(*way), [each.row for each in own])


def _play(config: Config, start_s: float, on_ready: Callable[[], None]) -> None:
    devices = config.homes[_HOME].devices.values()
    tokens = (each.token for each in devices if not isinstance(each, CameraConfig))
    belt, hub = (sender_to(config.url, token.get_secret_value()) for token in tokens if token)
    while True:
        with suppress(HarkenError):
            hub.send(b"{}")
            break
        time.sleep(0.2)
    on_ready()
    morning = ("walking", round(time.time() - start_s) + _FALL_AFTER_S), *_FALLING
    for script in itertools.chain([morning], itertools.repeat(_AFTERWARDS)):
        item = simulate(script)
        for after_s, message in messages_of(item.recording, start_s):
            time.sleep(max(start_s + after_s - time.time(), 0))
            belt.send(json.dumps(message).encode())
            if after_s % 10 == 0 and start_s + after_s > time.time() - 2:
                moves = any(
                    e.label == "walking" for e in item.episodes.within(after_s - 1, after_s)
                )
                hub.send(json.dumps({"events": {"kitchen motion": int(moves)}}).encode())
        start_s += item.recording.end_s


def serve_demo(tell: Callable[[str], None]) -> None:
    """`tell` gets the address to open, and then what the contacts would be sent."""

    def deliver(body: str, title: str, *_: object, meta: dict[str, Any], **__: object) -> None:
        tell(f"To {meta['host']}: {title}. {' '.join(body.splitlines())}")

    def announce() -> None:
        tell(f"Open {config.url} and sign in as demo, with the password {password}")
        tell(f"The resident falls in about {_FALL_AFTER_S} s. Ctrl-C ends it, and nothing is kept.")

    notify(on="demo")(deliver)
    logging.getLogger("harken").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory(prefix="harken-demo-") as name:
        password = new_password()
        config = load_config(path := _write_config(Path(name), password))
        _store_history(config, path.parent, start_s := time.time() - _LEAD_S)

        def play() -> None:
            # It ends with the service.
            with suppress(HarkenError):
                _play(config, start_s, announce)

        threading.Thread(target=play, daemon=True).start()
        serve(path)
