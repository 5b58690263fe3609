"""Deleting what has expired, and what a person wants gone."""

from functools import partial

from sqlalchemy import Column, ColumnElement, Connection, Table, delete, select, update

from harken.data.clock import DAY_S
from harken.monitor.config.schema import Config
from harken.monitor.store import tables
from harken.monitor.store.database import Database
from harken.monitor.store.journal import Journal
from harken.monitor.store.labels import CONTEXT_S, is_taught

#: Readings wait to be stored while so many rows go, so it is done in steps.
_ROWS_AT_ONCE = 2000


def _delete_some(
    time_s: Column[float],
    doomed: ColumnElement[bool],
    kept: ColumnElement[bool] | None,
    connection: Connection,
) -> bool:
    """Whether any may be left."""
    query = select(time_s).where(doomed).order_by(time_s).offset(_ROWS_AT_ONCE).limit(1)
    if (until_s := connection.scalar(query)) is not None:
        doomed &= time_s <= until_s
    if kept is not None:
        connection.execute(update(time_s.table).where(doomed, kept).values({time_s: None}))
    connection.execute(delete(time_s.table).where(doomed))
    return until_s is not None


def _delete_all(
    journal: Journal,
    time_s: Column[float],
    doomed: ColumnElement[bool],
    kept: ColumnElement[bool] | None = None,
) -> None:
    """Rows that are `kept` lose their time instead, and are not looked at again."""
    while journal.run(partial(_delete_some, time_s, doomed, kept)).result():
        pass


def expire(journal: Journal, config: Config, now_s: float) -> None:
    """Also for homes that have been taken out of the config."""
    served = select(tables.homes.c.home).where(tables.homes.c.service == config.name)
    service, signed = config.service, tables.sign_ins
    for table, days in (
        (tables.samples, service.keep_samples_days),
        (tables.events, service.keep_events_days),
    ):
        # The empty text keeps the database off the index by home, which has no order of arrival.
        doomed = (table.c.received_s < now_s - days * DAY_S) & (table.c.home + "").in_(served)
        _delete_all(journal, table.c.received_s, doomed, is_taught(table))
    journal.run(lambda on: on.execute(delete(signed).where(signed.c.until_s < now_s))).result()


def release(journal: Journal, home: str, start_s: float, end_s: float) -> None:
    """Deletes expired readings around this time that no label keeps any longer."""
    for time_s in (tables.samples.c.start_s, tables.events.c.time_s):
        table = time_s.table
        near = (table.c.home == home) & time_s.between(start_s - CONTEXT_S, end_s + CONTEXT_S)
        _delete_all(journal, time_s, near & table.c.received_s.is_(None) & ~is_taught(table))


def erase(journal: Journal, database: Database, home: str, person: str, *, is_alone: bool) -> None:
    """With the only person in a home, all that its sensors showed goes too."""

    def of_them(table: Table) -> ColumnElement[bool]:
        return (
            table.c.home == home
            if is_alone
            else (table.c.home == home) & (table.c.person == person)
        )

    def erase_records(connection: Connection) -> None:
        told = tables.notifications.c
        about_them = told.alert.in_(select(tables.alerts.c.id).where(of_them(tables.alerts)))
        # A digest may name anyone.
        doomed = (told.home == home) & (about_them | (told.alert == ""))
        connection.execute(delete(tables.notifications).where(doomed))
        for table in (tables.alerts, tables.days, tables.labels):
            connection.execute(delete(table).where(of_them(table)))

    for table in (tables.samples, tables.episodes):
        _delete_all(journal, table.c.start_s, of_them(table))
    if is_alone:
        _delete_all(journal, tables.events.c.time_s, of_them(tables.events))
    journal.run(erase_records).result()
    database.drop_traces()
