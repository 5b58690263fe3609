"""From a template to a response."""

import hashlib
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.exceptions import HTTPException

from harken.monitor.alerts.alert import Alert
from harken.monitor.dashboard import words
from harken.monitor.dashboard.visitors import cookie_of, form_token, root_of, user_of
from harken.monitor.service import Service
from harken.monitor.web.access import Key
from harken.report.wording import counted

STATIC = Path(__file__).with_name("static")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; "
    "base-uri 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_PAGES = Environment(
    loader=PackageLoader("harken.monitor.dashboard"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_PAGES.filters |= {name: getattr(words, name) for name in words.__all__} | {"counted": counted}
#: In the addresses of styles and scripts, so that no browser keeps those of an older release.
_PAGES.globals["edition"] = hashlib.sha256(
    b"".join(path.read_bytes() for path in sorted(STATIC.iterdir()))
).hexdigest()[:8]


def is_refresh(request: Request) -> bool:
    """The page is already open, and takes only its live parts from the answer."""
    return "x-refresh" in request.headers


def _unanswered(service: Service, user: Key) -> list[Alert]:
    homes = user.alert_homes
    return [
        a for a in service.engine.ask(lambda: service.engine.book.unanswered) if a.home in homes
    ]


def _render(request: Request, name: str, status: int, facts: dict[str, Any]) -> HTMLResponse:
    config = request.app.state.service.config
    shared = {
        "root": root_of(request),
        "here": request.url.path[1:],
        "token": form_token(cookie_of(request)),
        "user": user_of(request),
        "title_of": config.title_of,
        "now": datetime.fromtimestamp(time.time(), UTC),
        "unanswered": [],
        "faults": [],
    }
    return HTMLResponse(
        _PAGES.get_template(f"{name}.html").render(shared | facts), status, _HEADERS
    )


def page(request: Request, name: str, status: int = 200, /, **facts: Any) -> HTMLResponse:
    """Each page of a user says if an alert waits. It blocks, so call it outside the event loop."""
    service = request.app.state.service
    if user := user_of(request):
        facts = {"unanswered": _unanswered(service, user), "faults": service.faults} | facts
    return _render(request, name, status, facts)


def plain_page(request: Request, name: str, status: int = 200, /, **facts: Any) -> HTMLResponse:
    return _render(request, name, status, facts | {"user": None})


def error_page(request: Request, error: HTTPException) -> HTMLResponse:
    cause = "There is no such page." if error.detail == "Not Found" else error.detail
    response = plain_page(request, "error", error.status_code, cause=cause)
    response.headers.update(error.headers or {})
    return response


def go_to(request: Request, address: str) -> RedirectResponse:
    return RedirectResponse(root_of(request) + address, 303)
