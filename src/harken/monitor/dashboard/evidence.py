"""What the sensors showed around an alert."""

from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice

import numpy as np
from sqlalchemy import Connection

from harken.data.clock import Clock
from harken.data.samples import NO_SAMPLES, Samples
from harken.data.skeleton import BONES, HEAD
from harken.data.units import GRAVITY_MPS2, Kind
from harken.monitor.alerts.alert import Alert, AlertKind
from harken.monitor.ingest.messages import LONGEST_MESSAGE_S
from harken.monitor.service import Service
from harken.monitor.store.readings import stored_events, stored_samples
from harken.report.traces import HEIGHT, envelope

_BEFORE_S, _AFTER_S = 10, 20
_LAST_EVENTS = 8


@dataclass(frozen=True)
class Force:
    """The size of the acceleration."""

    path: str
    peak_g: float
    top_g: int
    ticks: list[tuple[float, str]]


@dataclass(frozen=True)
class Pose:
    """Lengths are in hundredths of the picture's height."""

    after_s: float
    width: float
    path: str
    heads: list[list[float]]


@dataclass(frozen=True)
class Evidence:
    force: Force | None = None
    poses: list[Pose] = field(default_factory=list)
    #: The last that the home's sensors showed: when, and which.
    events: list[tuple[datetime, str]] = field(default_factory=list)
    is_expected: bool = False


def _force(connection: Connection, alert: Alert) -> Force | None:
    span_s = alert.since_s - _BEFORE_S, alert.since_s + _AFTER_S
    who, stream = (connection, alert.home, alert.person), (alert.subject, Kind.ACCELERATION)
    chunks = stored_samples(*who, stream, span_s[0] - LONGEST_MESSAGE_S, span_s[1])
    samples = Samples.join([NO_SAMPLES, *chunks])
    if not len(samples := samples[slice(*samples.time_s.searchsorted(span_s))]):
        return None
    size_g = np.linalg.norm(samples.values, axis=1, keepdims=True) / GRAVITY_MPS2
    top_g = max(int(np.ceil(size_g.max())), 2)
    (path,), _ = envelope([Samples(samples.time_s, size_g)], span_s, (0, top_g))
    ticks = [
        (100 * (s + _BEFORE_S) / (_BEFORE_S + _AFTER_S), f"{s:+} s" if s else "Impact")
        for s in range(-_BEFORE_S, _AFTER_S + 1, 10)
    ]
    return Force(path, float(size_g.max()), top_g, ticks)


def _poses(alert: Alert) -> list[Pose]:
    poses = []
    for time_s, aspect, bodies in alert.poses:
        drawn = [(HEIGHT * np.array(points)).round(1).tolist() for points in bodies]
        lines = (f"M{p[a][0]} {p[a][1]}L{p[b][0]} {p[b][1]}" for p in drawn for a, b in BONES)
        heads = [points[HEAD] for points in drawn]
        poses.append(Pose(time_s - alert.since_s, round(HEIGHT * aspect), "".join(lines), heads))
    return poses


def _last_events(connection: Connection, alert: Alert, clock: Clock) -> list[tuple[datetime, str]]:
    events = stored_events(connection, alert.home, alert.since_s - 3600, alert.raised_s)
    rows = np.flatnonzero(events.value == 1)[::-1]
    minutes = dict.fromkeys((events.time_s[row] // 60, events.sensor[row]) for row in rows)
    return [(clock.moment(60 * m), events.names[n]) for m, n in islice(minutes, _LAST_EVENTS)]


def evidence_of(service: Service, alert: Alert) -> Evidence:
    if not (alert.kind.is_fall or alert.kind is AlertKind.SILENCE):
        return Evidence()
    with service.database.reading() as connection:
        force = _force(connection, alert) if alert.kind.is_fall else None
        events = _last_events(connection, alert, service.config.homes[alert.home].clock)
    return Evidence(force, _poses(alert), events, alert.kind.is_fall)
