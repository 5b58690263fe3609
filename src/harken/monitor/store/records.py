"""Episodes, days, alerts and notifications, into the database and out again."""

import math
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, select

from harken.data.episodes import FALL, Episode, Episodes
from harken.monitor.alerts.alert import EVERY_HOME, Alert, Notification
from harken.monitor.store import tables
from harken.monitor.store.journal import Write


class SummedDay(NamedTuple):
    summary: Mapping[str, Any]
    chart: Episodes


def episode_write(home: str, person: str, episode: Episode) -> Write:
    key = {"home": home, "person": person, "is_fall": episode.label == FALL}
    numbers = {name: float(getattr(episode, name)) for name in ("start_s", "end_s", "confidence")}
    return Write(tables.episodes, key | numbers | {"label": episode.label})


def alert_write(alert: Alert) -> Write:
    return Write(
        tables.alerts, vars(alert) | {"kind": str(alert.kind), "status": str(alert.status)}
    )


def notification_write(notification: Notification) -> Write:
    return Write(tables.notifications, vars(notification))


def state_write(home: str, service: str, state: Mapping[str, Any]) -> Write:
    return Write(tables.homes, {"home": home, "service": service, "state": state})


def day_write(home: str, person: str, day: SummedDay) -> Write:
    key = {"home": home, "person": person, "date": day.summary["date"]}
    return Write(tables.days, key | {"summary": day.summary, "chart": [e[:3] for e in day.chart]})


def _episodes(home: str, person: str, *, falls: bool) -> Any:
    column = tables.episodes.c
    fields = select(*(column[name] for name in Episode._fields))
    return fields.where(column.home == home, column.person == person, column.is_fall == falls)


def last_activity(
    connection: Connection, home: str, person: str, before_s: float
) -> Episode | None:
    start_s = tables.episodes.c.start_s
    query = _episodes(home, person, falls=False).where(start_s < before_s).order_by(start_s.desc())
    row = connection.execute(query.limit(1)).first()
    return Episode(*row) if row else None


def stored_falls(
    connection: Connection, home: str, person: str, start_s: float, end_s: float
) -> list[Episode]:
    query = _episodes(home, person, falls=True)
    rows = connection.execute(query.where(tables.episodes.c.start_s.between(start_s, end_s)))
    return [Episode(*row) for row in rows]


def episodes_with(
    connection: Connection,
    home: str,
    person: str,
    span_s: tuple[float, float],
    under_way: Sequence[Episode],
) -> Episodes:
    """Those that touch this time, whole: the stored ones, and after them those under way."""
    start_s, end_s = span_s
    query = _episodes(home, person, falls=False)
    rows = connection.execute(query.where(tables.episodes.c.start_s.between(start_s, end_s)))
    episodes = [Episode(*row) for row in rows]
    first = last_activity(connection, home, person, start_s)
    episodes += [first] if first and first.end_s > start_s else []
    # What was under way may have been stored since.
    until_s = max((each.end_s for each in episodes), default=-math.inf)
    rest = Episodes(under_way).within(until_s, math.inf)
    episodes += [each for each in rest if each.end_s > start_s and each.start_s < end_s]
    return Episodes(episodes + stored_falls(connection, home, person, start_s, end_s))


def stored_days(
    connection: Connection, home: str, person: str, most: int | None = None
) -> list[dict[str, Any]]:
    """The latest ones, oldest first."""
    column = tables.days.c
    query = select(column.summary).where(column.home == home, column.person == person)
    return list(connection.scalars(query.order_by(column.date.desc()).limit(most)))[::-1]


def days_between(
    connection: Connection, home: str, person: str, part: str, first: date, last: date
) -> dict[date, Any]:
    """`part` is "summary" or "chart"."""
    column = tables.days.c
    query = select(column.date, column[part]).where(column.home == home, column.person == person)
    rows = connection.execute(query.where(column.date.between(str(first), str(last))))
    return {date.fromisoformat(row[0]): row[1] for row in rows}


def stored_states(connection: Connection, homes: Collection[str]) -> dict[str, Any]:
    column = tables.homes.c
    rows = connection.execute(select(column.home, column.state).where(column.home.in_(homes)))
    return {row.home: row.state for row in rows}


def served_by(table: Table, service: str, homes: Collection[str]) -> ColumnElement[bool]:
    own = (table.c.home == EVERY_HOME) & (table.c.service == service)
    return table.c.home.in_(homes) | own


def stored_alerts(
    connection: Connection, *conditions: ColumnElement[bool], most: int | None = None
) -> list[Alert]:
    """The latest ones, oldest first."""
    query = select(tables.alerts).where(*conditions).order_by(tables.alerts.c.raised_s.desc())
    return [Alert(**row) for row in connection.execute(query.limit(most)).mappings()][::-1]


def stored_notifications(
    connection: Connection, *conditions: ColumnElement[bool]
) -> list[Notification]:
    table = tables.notifications
    query = select(table).where(*conditions).order_by(table.c.created_s)
    return [Notification(**row) for row in connection.execute(query).mappings()]
