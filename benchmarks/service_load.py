"""The service under many wearables at 50 Hz, each sending one message a second.

python benchmarks/service_load.py [WEARABLES:MINUTES:http|mqtt[:PROCESSES[:postgres]]]...

The senders and the broker run on the same cores. Samples expire after a minute, so that expiry
deletes as fast as they come in. One wearable falls each second.
"""

import asyncio
import random
import resource
import sqlite3
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from datetime import datetime
from pathlib import Path

import numpy as np
import uvloop
from fleet import (
    HttpLink,
    MqttHub,
    alerts_for,
    config_of,
    new_wearables,
    real_seconds,
    send_until,
)
from printing import header, row
from servers import Inbox, Mosquitto, Postgres, Served

from harken.methods.falls import FallDetector

RUNS = [
    "500:10:http",
    "500:10:mqtt",
    "500:3:http:1:postgres",
    "750:3:http",
    "1000:3:http",
    "2000:3:http:2",
]
GAUGES = "process_resident_memory", "process_cpu_seconds", "harken_unrecognised", "harken_unstored"


async def drive(services, broker, count, minutes, seconds):
    wearables, readings = new_wearables(count, seconds[0]), []
    hub = broker and MqttHub(broker.port, qos=1)
    links = (
        []
        if hub
        else [HttpLink([services[each.number % len(services)].port], each) for each in wearables]
    )
    sends = [hub.link(each) for each in wearables] if hub else [link.send for link in links]
    end_s = time.time() + 60 * minutes

    async def note():
        while time.time() < end_s:
            sent = sum(each.count for each in wearables)
            asking = (
                asyncio.to_thread(s.metrics, *GAUGES, "harken_messages_total") for s in services
            )
            gauges = np.sum(await asyncio.gather(*asking), axis=0)
            readings.append([time.time(), *gauges[:3], max(sent - gauges[4], 0) + gauges[3]])
            await asyncio.sleep(5)

    sending = send_until(lambda: time.time() > end_s, wearables, sends, seconds[1], 1)
    await asyncio.gather(note(), sending)
    await asyncio.sleep(3)
    if hub:
        hub.close()
    return wearables, np.array(readings)


def delays_s(wearables, alerts, inbox):
    """From the sending of the last sample that the detector needs, and from the impact."""
    told_s = {m.link.split("/")[-2]: m.time_s for m in reversed(inbox.received) if m.link}
    for wearable in wearables:
        for impact_s in wearable.impacts_s:
            own = [a for a in alerts_for(wearable, impact_s, alerts) if a["id"] in told_s]
            if not own:
                yield np.inf, np.inf
                continue
            found_s = datetime.fromisoformat(own[0]["since"]).timestamp()
            # The cell after the last one that it reads closes that one.
            needed = int(found_s + FallDetector.delay_s + 0.05 - wearable.start_s)
            yield told_s[own[0]["id"]] - wearable.sent_s[needed], told_s[own[0]["id"]] - found_s


def megabytes_a_day(path):
    """Pages in use, for each second of a wearable that is stored."""
    with closing(sqlite3.connect(path)) as database:
        pages, free, size = (
            database.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_count", "freelist_count", "page_size")
        )
        (seconds,) = database.execute("SELECT count(*) FROM samples").fetchone()
    return (pages - free) * size / seconds * 86_400 / 1e6


def measure(seconds, count, minutes, way, processes=1, database="sqlite"):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        inbox = stack.enter_context(closing(Inbox()))
        config, broker = {"service": {"keep_samples_days": 1 / 1440}}, None
        if way == "mqtt":
            broker = stack.enter_context(closing(Mosquitto(folder / "broker"))).start()
            config["mqtt"] = {"url": broker.url}
        if database == "postgres":
            postgres = stack.enter_context(closing(Postgres())).start()
            config["service"]["database"] = postgres.new_database()
        services = []
        for first in range(int(processes)):
            own = config | config_of(range(first, int(count), int(processes)), inbox)
            services.append(stack.enter_context(closing(Served(folder / str(first), own))).start())
        time.sleep(3)
        wearables, readings = uvloop.run(
            drive(services, broker, int(count), float(minutes), seconds)
        )
        alerts = [alert for each in services for alert in each.get("/api/alerts", last=10_000)]
        delays = np.array(list(delays_s(wearables, alerts, inbox)))
        if database == "sqlite":
            disk = megabytes_a_day(services[0].folder / "harken.db")
            print(f"SQLite takes {disk:.0f} MB for each wearable and day", file=sys.stderr)
    time_s, memory, cpu_s, unrecognised, unstored = readings.T
    raised = delays[np.isfinite(delays[:, 0])]
    row(
        f"{int(count):,}, {way.upper()}, {database}, {processes} process(es), {minutes} min",
        f"{100 * (cpu_s[-1] - cpu_s[0]) / (time_s[-1] - time_s[0]):.0f} %",
        ", ".join(
            f"{memory[round(share * (len(memory) - 1))] / 1e6:.0f}" for share in (0.3, 0.6, 1)
        ),
        f"{(unrecognised + unstored).max() / int(count):.1f} s",
        f"{len(raised)} of {len(delays)}",
        " / ".join(f"{each:.2f}" for each in np.percentile(raised[:, 0], [50, 99])),
        f"{raised[:, 1].max():.1f}",
    )


if __name__ == "__main__":
    random.seed(0)
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    seconds = real_seconds()
    header(
        "The service under load",
        [
            "Wearables",
            "CPU, of one core",
            "MB at 30, 60, 100 % of the time",
            "Largest backlog",
            "Falls told",
            "Last sample to notification, median / p99 (s)",
            "Impact to notification, longest (s)",
        ],
    )
    for run in sys.argv[1:] or RUNS:
        measure(seconds, *run.split(":"))
