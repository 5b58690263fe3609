"""An alert's page, for a user or for whoever holds its link, and the list of past ones."""

import asyncio
import hmac
import time
from contextlib import suppress
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, HTTPException, Request, Response
from sqlalchemy.exc import OperationalError

from harken.data.clock import DAY_S
from harken.monitor.alerts.alert import Alert
from harken.monitor.alerts.telling import clock_of, contacts_of
from harken.monitor.dashboard.evidence import evidence_of
from harken.monitor.dashboard.rendering import go_to, page
from harken.monitor.dashboard.visitors import TheUser, root_of
from harken.monitor.service import Service
from harken.monitor.status import AlertView
from harken.monitor.web.access import TheService
from harken.monitor.web.alerts import acknowledge, find, list_alerts, own_alert, told_of

router, links = APIRouter(prefix="/alerts"), APIRouter(prefix="/a/{alert_id}/{signature}")

#: After its alert has been answered for this long, a link asks for a sign-in.
_LINK_LASTS_S = 7 * DAY_S
_REAL = {None: None, "real": True, "false": False}

Verdict = Annotated[Literal["real", "false"] | None, Form()]


def _contacts(service: Service, alert: Alert) -> list[str]:
    return list(dict.fromkeys(c for step in contacts_of(service.config, alert.home) for c in step))


def _alert_page(request: Request, service: Service, alert: Alert, name: str) -> Response:
    config = service.config
    stored: dict[str, Any] = {"evidence": None, "told": None}
    # It can be answered without them.
    if not service.journal.failure:
        with suppress(OperationalError):
            stored = {"evidence": evidence_of(service, alert), "told": told_of(service, alert)}
    view = AlertView.of(alert, clock_of(config, alert.home))
    contacts = {
        "contacts": _contacts(service, alert),
        "unreachable": config.contacts_without_address,
    }
    return page(request, "alert", alert=view, name=name, **contacts, **stored)


@router.get("")
def show_alerts(request: Request, service: TheService, user: TheUser) -> Response:
    alerts = list_alerts(service, user, last=100)
    return page(request, "alerts", alerts=sorted(alerts, key=lambda each: not each.open))


@router.get("/{alert_id}")
async def show(request: Request, service: TheService, user: TheUser, alert_id: str) -> Response:
    alert = await own_alert(service, user, alert_id)
    return await asyncio.to_thread(_alert_page, request, service, alert, user.name)


@router.post("/{alert_id}")
async def answer(
    request: Request, service: TheService, user: TheUser, alert_id: str, verdict: Verdict = None
) -> Response:
    await acknowledge(service, await own_alert(service, user, alert_id), user.name, _REAL[verdict])
    return go_to(request, f"alerts/{alert_id}")


async def _signed(
    request: Request, service: Service, alert_id: str, signature: str
) -> tuple[Alert, str]:
    """The alert, and the contact whose link this is."""
    alert = await find(service, alert_id)
    signers = [
        contact
        for contact in (_contacts(service, alert) if alert else ())
        if alert and hmac.compare_digest(alert.signature_for(contact).encode(), signature.encode())
    ]
    if not (alert and signers):
        raise HTTPException(404, "This link leads nowhere.")
    if alert.closed_s and time.time() > alert.closed_s + _LINK_LASTS_S:
        address = f"{root_of(request)}alerts/{alert.id}"
        raise HTTPException(303, "This link has expired.", {"Location": address})
    return alert, signers[0]


@links.get("")
async def show_linked(
    request: Request, service: TheService, alert_id: str, signature: str
) -> Response:
    """Opening it changes nothing, as chat apps open links by themselves."""
    alert, contact = await _signed(request, service, alert_id, signature)
    return await asyncio.to_thread(_alert_page, request, service, alert, contact)


@links.post("")
async def answer_linked(
    request: Request, service: TheService, alert_id: str, signature: str, verdict: Verdict = None
) -> Response:
    alert, contact = await _signed(request, service, alert_id, signature)
    await acknowledge(service, alert, contact, _REAL[verdict])
    return go_to(request, f"a/{alert_id}/{signature}")
