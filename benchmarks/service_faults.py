"""What the service loses when things break, counted at the senders.

python benchmarks/service_faults.py [FAULT...]

Twenty wearables send real recordings, half by HTTP and half by MQTT, and one falls every three
seconds. A reading counts once the service, or at QoS 1 the broker, has acknowledged it.
"""

import asyncio
import random
import resource
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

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
from servers import Inbox, Mosquitto, Postgres, Served, listens, wait_for
from sqlalchemy import select

from harken.monitor.store import tables
from harken.monitor.store.database import Database

WEARABLES, OUTAGE_S = 20, 30


def kills(rig, count=100):
    """SIGKILL, a fifth of them while it starts."""
    for number in range(count):
        rig.served.kill()
        rig.served.start(wait=number % 5 > 0)
        time.sleep(random.uniform(0, 2.5))
    wait_for(lambda: listens(rig.served.port))


def broker_restart(rig):
    rig.broker.stop()
    time.sleep(10)
    rig.broker.start()


def database_outage(rig):
    rig.postgres.stop()
    time.sleep(OUTAGE_S)
    rig.postgres.start()


def standby(rig):
    rig.served.kill()
    began_s, rig.served = time.time(), rig.standby
    wait_for(lambda: listens(rig.served.port))
    print(f"The standby took over in {time.time() - began_s:.1f} s", file=sys.stderr)


def full_disk(rig):
    """Each write to a file fails, as the process may not make any larger than a byte."""
    limits = resource.prlimit(rig.served.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(rig.served.process.pid, resource.RLIMIT_FSIZE, (1, limits[1]))
    time.sleep(OUTAGE_S)
    resource.prlimit(rig.served.process.pid, resource.RLIMIT_FSIZE, limits)


def dead_endpoint(rig):
    """And a kill while notifications wait."""
    rig.inbox.down.add("family")
    time.sleep(OUTAGE_S / 2)
    kills(rig, 1)
    time.sleep(OUTAGE_S / 2)
    rig.inbox.down.clear()


def kills_at_qos_0(rig):
    kills(rig, 10)


def kills_at_qos_0_queued(rig):
    """With `queue_qos0_messages`, as in the example config."""
    kills(rig, 10)


AT_QOS_0 = kills_at_qos_0, kills_at_qos_0_queued
FAULTS = kills, broker_restart, database_outage, standby, full_disk, dead_endpoint, *AT_QOS_0


async def drive(rig, fault, seconds):
    wearables = new_wearables(WEARABLES, seconds[0])
    hub = MqttHub(rig.broker.port, qos=0 if fault in AT_QOS_0 else 1)
    links = [HttpLink(rig.ports, each) for each in wearables[: WEARABLES // 2]]
    sends = [link.send for link in links] + list(map(hub.link, wearables[WEARABLES // 2 :]))

    def break_it():
        time.sleep(8)
        fault(rig)

    breaking = asyncio.ensure_future(asyncio.to_thread(break_it))
    await send_until(breaking.done, wearables, sends, seconds[1], 1 / 3)
    await breaking
    await asyncio.to_thread(wait_for, lambda: not any(link.waiting for link in links))
    hub.close()
    return wearables


def lost_readings(rig, address, wearables):
    column = tables.samples.c
    with closing(Database(address, rig.served.folder)) as database, database.reading() as stored:
        rows = stored.execute(select(column.home, column.start_s - column.offset_s))
        kept = {(home, round(time_s, 3)) for home, time_s in rows}
    return sum(
        (f"h{each.number}", round(each.start_s + second, 3)) not in kept
        for each in wearables
        for second in each.acknowledged
    )


def measure(fault, seconds):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        rig, address = SimpleNamespace(inbox=stack.enter_context(closing(Inbox()))), "harken.db"
        queues = "true" if fault is kills_at_qos_0_queued else "false"
        settings = f"allow_anonymous true\nqueue_qos0_messages {queues}"
        rig.broker = stack.enter_context(closing(Mosquitto(folder / "broker", settings))).start()
        if fault in {database_outage, standby}:
            rig.postgres = stack.enter_context(closing(Postgres())).start()
            address = rig.postgres.new_database()
        config = config_of(range(WEARABLES), rig.inbox)
        config |= {"mqtt": {"url": rig.broker.url}, "service": {"database": address}}
        rig.served = stack.enter_context(closing(Served(folder / "first", config))).start()
        rig.ports = [rig.served.port]
        wait_for(lambda: rig.served.api.get("/healthz").is_success)
        if fault is standby:
            rig.standby = stack.enter_context(closing(Served(folder / "second", config)))
            rig.ports.append(rig.standby.start(wait=False).port)
        wearables = asyncio.run(drive(rig, fault, seconds))
        waiting = "harken_unsent", "harken_unstored", "harken_unrecognised"
        time.sleep(3)
        wait_for(lambda: not any(rig.served.metrics(*waiting)), 90)
        # From the database alone.
        rig.served.kill()
        alerts = rig.served.start().get("/api/alerts", last=10_000)
        lost = lost_readings(rig, address, wearables)
    found = [alerts_for(w, time_s, alerts) for w in wearables for time_s in w.impacts_s]
    told = {message.link.split("/")[-2] for message in rig.inbox.received if message.link}
    others = [alert["kind"] for alert in alerts if not any(alert in own for own in found)]
    row(
        fault.__name__.replace("_", " "),
        f"{lost} of {sum(len(each.acknowledged) for each in wearables):,}",
        f"{sum(not own for own in found)} of {len(found)}",
        sum(len(own) > 1 for own in found),
        sum(alert["id"] not in told for alert in alerts if alert["urgent"]),
        ", ".join(f"{others.count(kind)} {kind}" for kind in sorted(set(others))) or "none",
    )


if __name__ == "__main__":
    random.seed(0)
    seconds = real_seconds()
    columns = "Readings lost", "Falls lost", "Stored twice", "Never delivered", "Other alerts"
    header("The service under faults", ["Fault", *columns])
    for fault in FAULTS:
        if fault.__name__ in sys.argv[1:] or not sys.argv[1:]:
            measure(fault, seconds)
