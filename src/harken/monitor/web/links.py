"""The page that a notification links to. The link itself is the credential."""

import hmac

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader

from harken.monitor.alerts import wording
from harken.monitor.alerts.alert import Alert
from harken.monitor.alerts.telling import clock_of, contacts_of
from harken.monitor.service import Service
from harken.monitor.web.access import TheService
from harken.monitor.web.alerts import acknowledge, find

router = APIRouter(prefix="/a/{alert_id}/{signature}", include_in_schema=False)

_PAGES = Environment(loader=PackageLoader("harken.monitor.web"), autoescape=True)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


async def _signed(service: Service, alert_id: str, signature: str) -> tuple[Alert, str]:
    """The alert, and the contact whose link this is."""
    if alert := await find(service, alert_id):
        for step in contacts_of(service.config, alert.home):
            for contact in step:
                if hmac.compare_digest(alert.signature_for(contact).encode(), signature.encode()):
                    return alert, contact
    raise HTTPException(404, "This link leads nowhere.")


@router.get("")
async def show(service: TheService, alert_id: str, signature: str) -> HTMLResponse:
    """Opening it changes nothing, as chat apps open links by themselves."""
    alert, contact = await _signed(service, alert_id, signature)
    page = _PAGES.get_template("answer.html").render(
        home=service.config.title_of(alert.home),
        headline=wording.headline(alert),
        account=wording.account(alert),
        contact=contact,
        closed_by=alert.closed_by,
        closed=alert.closed_s
        and wording.when(clock_of(service.config, alert.home), alert.closed_s),
    )
    return HTMLResponse(page, headers=_HEADERS)


@router.post("")
async def answer(service: TheService, alert_id: str, signature: str) -> RedirectResponse:
    await acknowledge(service, *await _signed(service, alert_id, signature))
    return RedirectResponse(signature, 303)
