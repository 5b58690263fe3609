"""Raw readings, into the database and out again."""

import heapq
import math
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection, func, select

from harken.data.events import Events
from harken.data.samples import Samples
from harken.data.units import Kind
from harken.monitor.arrivals import Arrival, Event
from harken.monitor.store import tables
from harken.monitor.store.journal import Write

_SAMPLE = np.dtype([("after_us", "<u4"), ("values", "<f4", 3)])
_STREAMED = {"yield_per": 2000}


class Receipt(NamedTuple):
    """What it takes to know a message again."""

    digest: int
    offset_s: float


def reading_writes(arrival: Arrival, person: str, receipt: Receipt) -> list[Write]:
    shared = {"home": arrival.home, "received_s": arrival.received_s, **receipt._asdict()}
    writes = []
    own: dict[str, Any]
    for kind, samples in arrival.samples.items():
        packed, start_s = np.empty(len(samples), _SAMPLE), float(samples.time_s[0])
        packed["after_us"], packed["values"] = (
            (samples.time_s - start_s) * 1e6 + 0.5,
            samples.values,
        )
        own = {"start_s": start_s, "kind": kind.value, "data": packed.tobytes()}
        row = shared | own | {"device": arrival.source, "person": person}
        writes.append(Write(tables.samples, row, replace=False))
    for time_s, sensor, value in arrival.events:
        own = {"time_s": time_s, "sensor": sensor, "value": None if math.isnan(value) else value}
        writes.append(Write(tables.events, shared | own | {"source": arrival.source}, False))
    return writes


def _samples(row: Any) -> Samples:
    packed = np.frombuffer(row.data, _SAMPLE)
    return Samples(row.start_s + packed["after_us"] / 1e6, packed["values"].copy())


def _event(row: Any) -> Event:
    return Event(row.time_s, row.sensor, math.nan if row.value is None else row.value)


def arrivals_since(
    connection: Connection, homes: Collection[str], samples_s: float, events_s: float
) -> Iterator[tuple[Arrival, Receipt]]:
    """What came in from these times on, in that order."""
    queries = (
        select(t).where(t.c.received_s >= since_s, t.c.home.in_(homes)).order_by(t.c.received_s)
        for t, since_s in ((tables.samples, samples_s), (tables.events, events_s))
    )
    results = [connection.execute(query, execution_options=_STREAMED) for query in queries]
    for row in heapq.merge(*results, key=lambda row: row.received_s):
        if hasattr(row, "data"):
            samples = _samples(row)
            until_s = float(samples.time_s[-1])
            arrival = Arrival(
                row.home, row.device, row.received_s, until_s, {Kind(row.kind): samples}
            )
        else:
            heard = [row.sensor] * (row.value is not None)
            arrival = Arrival(
                row.home, row.source, row.received_s, row.time_s, {}, [_event(row)], heard
            )
        yield arrival, Receipt(row.digest, row.offset_s)


def streams_of(
    connection: Connection,
    home: str,
    person: str,
    start_s: float = -math.inf,
    end_s: float = math.inf,
) -> list[tuple[str, Kind]]:
    """Each device and kind that has samples."""
    column = tables.samples.c
    query = select(column.device, column.kind).where(column.home == home, column.person == person)
    query = query.where(column.start_s.between(start_s, end_s))
    return sorted((device, Kind(kind)) for device, kind in connection.execute(query.distinct()))


def stored_samples(
    connection: Connection,
    home: str,
    person: str,
    stream: tuple[str, Kind],
    start_s: float = -math.inf,
    end_s: float = math.inf,
) -> Iterator[Samples]:
    """The messages that start in this time, in order. Where two overlap, the first holds."""
    column, (device, kind) = tables.samples.c, stream
    query = select(column.start_s, column.data).where(
        (column.home == home) & (column.start_s >= start_s) & (column.start_s < end_s),
        (column.person == person) & (column.device == device) & (column.kind == kind.value),
    )
    latest_s = -math.inf
    result = connection.execute(query.order_by(column.start_s), execution_options=_STREAMED)
    for rows in result.partitions():
        joined = Samples.join(list(map(_samples, rows)))
        before_s = np.maximum.accumulate(np.r_[latest_s, joined.time_s])
        latest_s = before_s[-1]
        yield joined[joined.time_s > before_s[:-1]]


def stored_events(
    connection: Connection, home: str, start_s: float = -math.inf, end_s: float = math.inf
) -> Events:
    column = tables.events.c
    query = select(column.time_s, column.sensor, column.value).where(
        column.home == home, column.time_s >= start_s, column.time_s < end_s
    )
    # NumPy makes NaN of a null.
    return Events.of(
        map(tuple, connection.execute(query.order_by(column.time_s, column.sensor)).all())
    )


def event_counts(connection: Connection, home: str, since_s: float) -> dict[str, int]:
    column = tables.events.c
    query = select(column.sensor, func.count()).where(column.home == home, column.time_s >= since_s)
    return {row[0]: row[1] for row in connection.execute(query.group_by(column.sensor))}
