"""Alerts, for those who hold a key."""

import asyncio
from dataclasses import replace
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, Field

from harken.monitor.alerts.alert import Alert
from harken.monitor.alerts.telling import clock_of
from harken.monitor.config.schema import Name
from harken.monitor.service import Service
from harken.monitor.status import AlertView
from harken.monitor.store import records, tables
from harken.monitor.web.access import Key, TheKey, TheService
from harken.monitor.web.limits import is_stored

router = APIRouter(prefix="/api/alerts", tags=["alerts"])


class Answer(BaseModel, extra="forbid"):
    by: Name | None = Field(None, description="Who answers. The key's name is recorded with it.")
    real: bool | None = Field(None, description="Whether it was real. It can be given again later.")


class Told(BaseModel):
    contact: str
    title: str
    written: datetime
    sent: datetime | None


def _view(service: Service, alert: Alert) -> AlertView:
    return AlertView.of(alert, clock_of(service.config, alert.home))


async def find(service: Service, alert_id: str) -> Alert | None:
    """A copy. The database is not needed for one that is open or recent."""

    def stored() -> Alert | None:
        served = records.served_by(tables.alerts, service.config.name, service.config.homes)
        with service.database.reading() as connection:
            found = records.stored_alerts(connection, served, tables.alerts.c.id == alert_id)
        return found[0] if found else None

    def live() -> Alert | None:
        alert = service.engine.book.find(alert_id)
        return alert and replace(alert)

    if not (alert_id.isascii() and alert_id.isalnum()):
        return None
    return await asyncio.wrap_future(service.engine.call(live)) or await asyncio.to_thread(stored)


async def acknowledge(service: Service, alert: Alert, by: str, real: bool | None = None) -> Alert:
    """It holds even while storage fails. After a crash then, the alert is open again."""

    def answer() -> Alert:
        book = service.engine.book
        if live := book.find(alert.id):
            book.acknowledge(live, by)
        if real is not None and (live or not alert.is_open):
            book.judge(live or alert, real, by)
        return replace(live or alert)

    answered = await asyncio.wrap_future(service.engine.call(answer))
    await is_stored(service.journal)
    return answered


async def own_alert(service: Service, key: Key, alert_id: str) -> Alert:
    alert = await find(service, alert_id)
    if not alert or alert.home not in key.alert_homes:
        raise HTTPException(404, "There is no such alert.")
    return alert


def told_of(service: Service, alert: Alert) -> list[Told]:
    moment = clock_of(service.config, alert.home).moment
    with service.database.reading() as connection:
        rows = records.stored_notifications(connection, tables.notifications.c.alert == alert.id)
    return [
        Told(
            contact=each.contact,
            title=each.title,
            written=moment(each.created_s),
            sent=moment(each.sent_s) if each.sent_s else None,
        )
        for each in rows
    ]


@router.get("")
def list_alerts(
    service: TheService,
    key: TheKey,
    home: str | None = None,
    open_only: bool = False,
    last: Annotated[int, Query(ge=1, le=10_000)] = 100,
) -> list[AlertView]:
    """Newest first. Every open one is listed, however old."""
    if home is not None:
        key.check(home)
    homes, book = key.alert_homes if home is None else {home}, service.engine.book
    live = service.engine.call(lambda: [replace(a) for name in homes for a in book.of(name)])
    alerts: dict[str, Alert] = {}
    if not open_only:
        served = records.served_by(tables.alerts, service.config.name, service.config.homes)
        with service.database.reading() as connection:
            own = tables.alerts.c.home.in_(homes)
            alerts = {a.id: a for a in records.stored_alerts(connection, served, own, most=last)}
    alerts |= {alert.id: alert for alert in live.result()}
    newest = sorted(alerts.values(), key=lambda alert: -alert.raised_s)
    listed = (a for n, a in enumerate(newest) if a.is_open or (n < last and not open_only))
    return [_view(service, alert) for alert in listed]


@router.get("/{alert_id}")
async def show_alert(service: TheService, key: TheKey, alert_id: str) -> AlertView:
    return _view(service, await own_alert(service, key, alert_id))


@router.get("/{alert_id}/notifications")
async def list_notifications(service: TheService, key: TheKey, alert_id: str) -> list[Told]:
    """Who has been told, and when."""
    return await asyncio.to_thread(told_of, service, await own_alert(service, key, alert_id))


@router.post("/{alert_id}/acknowledge")
async def acknowledge_alert(
    service: TheService, key: TheKey, alert_id: str, answer: Answer | None = None
) -> AlertView:
    """It is no longer repeated, and those who were told of it learn who answered."""
    by = f"{answer.by} ({key.name})" if answer and answer.by else key.name
    alert = await own_alert(service, key, alert_id)
    return _view(service, await acknowledge(service, alert, by, answer.real if answer else None))
