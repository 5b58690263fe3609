"""How long each page of the dashboard takes, for scaling.py.

Every home has made-up days and 100 alerts, and a wearable that sends real recordings meanwhile; one
falls every five seconds. The home that is looked at also has up to 90 days of 3,000 sensor
events, and 2,000 episodes a day for the last week.
"""

import asyncio
import random
import sqlite3
import tempfile
import time
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path

import httpx
import numpy as np
from fleet import HttpLink, config_of, new_wearables, real_seconds, send_until
from printing import header, row
from servers import Inbox, Served
from visiting import PASSWORD, form_token_in, user

from harken.data.clock import DAY_S
from harken.data.episodes import Episode
from harken.monitor.alerts.alert import Alert, AlertKind
from harken.monitor.arrivals import Arrival, Event
from harken.monitor.config.loading import load_config
from harken.monitor.demo.history import made_up_day
from harken.monitor.demo.morning import store_at_once
from harken.monitor.store import records
from harken.monitor.store.readings import Receipt, reading_writes

REPEATS, PERSON = 20, "/homes/h0/people/resident"


def history_of(config, now_s, days):
    rng, today, writes = np.random.default_rng(0), datetime.now(UTC).date(), []
    for ago in range(1, days + 1):
        episodes, summary = made_up_day(today - timedelta(ago), config.homes["h0"], rng)
        writes += [records.episode_write("h0", "resident", each) for each in episodes]
        writes.append(records.day_write("h0", "resident", summary))
    for home in config.homes:
        for n, s in enumerate(np.linspace(now_s - days * DAY_S, now_s - DAY_S, 100).tolist()):
            about = "h0", home, "resident", AlertKind.FALL, "belt", "A fall."
            alert = Alert(f"{home}x{n}", *about, s, s, s, "", s, s, "family")
            writes.append(records.alert_write(alert))
    return writes


def busy_home(now_s, days):
    rng, labels = np.random.default_rng(0), ["walking", "standing", "sitting", "stand_to_sit"]
    edges_s = np.linspace(now_s - 7 * DAY_S, now_s, 14_001).tolist()
    episodes = (Episode(a, b, labels[rng.integers(4)]) for a, b in pairwise(edges_s))
    writes = [records.episode_write("h0", "resident", each) for each in episodes]
    times_s = np.sort(rng.uniform(now_s - days * DAY_S, now_s, days * 2250))
    for on_s in times_s[times_s % DAY_S > 8 * 3600].tolist():
        sensor = f"motion {rng.integers(20)}"
        events = [Event(on_s, sensor, 1), Event(on_s + 2, sensor, 0)]
        writes += reading_writes(Arrival("h0", "hub", on_s, on_s, {}, events), "", Receipt(0, 0))
    return writes


def fill(folder, days):
    config, now_s = load_config(folder / "home.toml"), time.time()
    store_at_once(
        config, folder, sorted(history_of(config, now_s, days), key=lambda each: each.table.name)
    )
    with closing(sqlite3.connect(folder / "harken.db")) as database, database:
        for table, rest in (
            ("episodes", "person, is_fall, start_s, end_s, label, confidence"),
            ("days", "person, date, summary, chart"),
        ):
            copy = f"INSERT INTO {table} SELECT ?, {rest} FROM {table} WHERE home = 'h0'"
            database.executemany(copy, [[home] for home in config.homes if home != "h0"])
        database.execute(
            "DELETE FROM episodes WHERE home = 'h0' AND end_s > ?", [now_s - 7 * DAY_S]
        )
    store_at_once(config, folder, busy_home(now_s, min(days, 90)))


def time_pages(served, inbox):
    time.sleep(30)
    with httpx.Client(base_url=served.url, timeout=60) as browser:
        token = form_token_in(browser.get("/sign-in"))
        browser.post("/sign-in", data={"name": "nurse", "password": PASSWORD, "token": token})
        link = httpx.URL(inbox.titled("Fall")[0].link).path
        pages = {
            "First screen": "/",
            "Alerts": "/alerts",
            "An alert": link,
            "A person": PERSON,
            "A year of trends": f"{PERSON}/trends?weeks=52",
            "An hour": f"{PERSON}/timeline?at={time.time() - 7200:.0f}",
            "A week": f"{PERSON}/week",
            "Sensors": "/homes/h0",
        }
        return {
            name: [
                1000 * browser.get(path).raise_for_status().elapsed.total_seconds()
                for _ in range(REPEATS)
            ]
            for name, path in pages.items()
        }


async def under_load(served, inbox, count):
    daily, falls = real_seconds()
    wearables = new_wearables(count, daily)
    links = [HttpLink([served.port], each) for each in wearables]
    timing = asyncio.ensure_future(asyncio.to_thread(time_pages, served, inbox))
    await send_until(timing.done, wearables, [link.send for link in links], falls, 0.2)
    return await timing


def measure(count, days):
    random.seed(0)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        inbox = stack.enter_context(closing(Inbox()))
        config = config_of(range(count), inbox) | {"users": {"nurse": user()}}
        served = stack.enter_context(closing(Served(folder, config)))
        fill(folder, days)
        taken_ms = asyncio.run(under_load(served.start(), inbox, count))
        return taken_ms, served.metrics("process_resident_memory")[0] / 1e6


def time_both_sizes():
    (small, small_mb), (large, large_mb) = measure(20, 36), measure(200, 365)
    header("20 homes with 36 days / 200 with a year", ["Page", "Median, ms", "Slowest, ms"])
    for page in small:
        times = (f"{of(small[page]):.0f} / {of(large[page]):.0f}" for of in (np.median, max))
        row(page, *times)
    print(f"\nThe service takes {small_mb:.0f} / {large_mb:.0f} MB.")
