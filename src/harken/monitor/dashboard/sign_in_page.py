"""Signing in and out."""

import secrets
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Query, Request, Response

from harken.monitor.dashboard.rendering import go_to, plain_page
from harken.monitor.dashboard.visitors import cookie_of, form_token, set_cookie, user_of
from harken.monitor.web.access import TheService
from harken.monitor.web.limits import is_stored

router = APIRouter()

#: A page of this service, and never another site.
Then = Annotated[str, Query(pattern=r"^([A-Za-z0-9_-]+/?)*$", max_length=300)]


def _form(request: Request, status: int = 200, name: str = "", mistake: str = "") -> Response:
    cookie = cookie_of(request) or secrets.token_urlsafe(32)
    has_users = bool(request.app.state.service.config.users)
    facts = {"name": name, "mistake": mistake, "token": form_token(cookie), "has_users": has_users}
    response = plain_page(request, "sign_in", status, **facts)
    if not cookie_of(request):
        set_cookie(request, response, cookie)
    return response


@router.get("/sign-in")
async def show_form(request: Request, then: Then = "") -> Response:
    return go_to(request, then) if user_of(request) else _form(request)


@router.post("/sign-in")
async def sign_in(
    request: Request,
    name: Annotated[str, Form()] = "",
    password: Annotated[str, Form()] = "",
    then: Then = "",
) -> Response:
    try:
        cookie = await request.app.state.sign_ins.sign_in(name, password)
    except HTTPException as error:
        return _form(request, error.status_code, name, error.detail)
    set_cookie(request, response := go_to(request, then), cookie)
    return response


@router.post("/sign-out")
async def sign_out(request: Request, service: TheService) -> Response:
    request.app.state.sign_ins.sign_out(cookie_of(request))
    await is_stored(service.journal)
    return go_to(request, "sign-in")
