"""Going on from what was stored."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping

from sqlalchemy import Connection, select

from harken.monitor.alerts.alert import Alert, Notification
from harken.monitor.alerts.book import REMEMBERED_S
from harken.monitor.arrivals import Arrival
from harken.monitor.config.schema import Config
from harken.monitor.store import records, tables
from harken.monitor.store.readings import Receipt, arrivals_since
from harken.monitor.watching.home import Past
from harken.monitor.watching.state import HomeState

#: What came in this long before a home's last checkpoint is worked through again, as context.
_SAMPLES_AGAIN_S, _EVENTS_AGAIN_S = 130.0, 6 * 3600.0
_SAME_QUERY_S = 60


def pasts_of(connection: Connection, config: Config, now_s: float) -> dict[str, Past]:
    states, pasts = records.stored_states(connection, config.homes), {}
    for name, home in config.homes.items():
        state = HomeState.model_validate(states[name]) if name in states else HomeState.first(now_s)
        lasts = {p: records.last_activity(connection, name, p, math.inf) for p in home.people}
        since_s = state.worked_until_s - REMEMBERED_S
        falls = [
            (person, fall)
            for person in ("", *home.people)
            for fall in records.stored_falls(connection, name, person, since_s, math.inf)
        ]
        pasts[name] = Past(state, {p: last.end_s for p, last in lasts.items() if last}, falls)
    return pasts


def live_alerts(connection: Connection, config: Config, now_s: float) -> list[Alert]:
    column = tables.alerts.c
    matters = column.closed_s.is_(None) | column.ended_s.is_(None)
    served = records.served_by(tables.alerts, config.name, config.homes)
    recent = column.raised_s > now_s - REMEMBERED_S
    return records.stored_alerts(connection, served, matters | recent)


def open_alerts(connection: Connection, config: Config) -> list[Alert]:
    served = records.served_by(tables.alerts, config.name, config.homes)
    return records.stored_alerts(connection, served, tables.alerts.c.closed_s.is_(None))


def unsent(connection: Connection, config: Config) -> list[Notification]:
    served = records.served_by(tables.notifications, config.name, config.homes)
    return records.stored_notifications(connection, served, tables.notifications.c.sent_s.is_(None))


def sign_ins(connection: Connection) -> dict[str, float]:
    return {row.digest: row.until_s for row in connection.execute(select(tables.sign_ins))}


def arrivals_to_repeat(
    connection: Connection, pasts: Mapping[str, Past]
) -> Iterator[tuple[Arrival, Receipt]]:
    """In order for each home."""
    together = defaultdict[float, list[str]](list)
    for name, past in pasts.items():
        together[past.state.worked_until_s // _SAME_QUERY_S].append(name)
    for homes in together.values():
        until_s = min(pasts[name].state.worked_until_s for name in homes)
        yield from arrivals_since(
            connection, homes, until_s - _SAMPLES_AGAIN_S, until_s - _EVENTS_AGAIN_S
        )
