"""Whose browser a request comes from, and whether its form is one of ours."""

import hmac
import secrets
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Depends, HTTPException, Request, Response

from harken.monitor.dashboard.sign_ins import LASTS_S
from harken.monitor.web.access import Key

_NONCE_CHARACTERS = 16


def root_of(request: Request) -> str:
    """Addresses are relative, so that they also hold under a proxy's prefix."""
    return "../" * (request.url.path.count("/") - 1) or "./"


def _cookie_name(request: Request) -> str:
    # Cookies are shared by all ports of a host.
    return f"harken-{request.app.state.service.config.name}"


def cookie_of(request: Request) -> str:
    return request.cookies.get(_cookie_name(request), "")


def set_cookie(request: Request, response: Response, cookie: str) -> None:
    # Behind a proxy, only the browser knows that it speaks TLS.
    is_tls = request.headers.get("origin", request.url.scheme).startswith("https")
    name = _cookie_name(request)
    response.set_cookie(name, cookie, LASTS_S, secure=is_tls, httponly=True, samesite="lax")


def form_token(cookie: str, nonce: str = "") -> str:
    """It differs each time, so that the size of compressed pages cannot give it away."""
    nonce = nonce or secrets.token_hex(_NONCE_CHARACTERS // 2)
    return nonce + hmac.new(cookie.encode(), nonce.encode(), "sha256").hexdigest()


async def check_form(request: Request) -> None:
    if request.method in {"GET", "HEAD"}:
        return
    given, cookie = str((await request.form()).get("token", "")), cookie_of(request)
    expected = form_token(cookie, given[:_NONCE_CHARACTERS])
    is_own = request.headers.get("sec-fetch-site", "same-origin") in {"same-origin", "none"}
    if not (cookie and is_own and hmac.compare_digest(given.encode(), expected.encode())):
        raise HTTPException(403, "That form is out of date. Go back, reload it and try again.")


def user_of(request: Request) -> Key | None:
    user: Key | None = request.app.state.sign_ins.user_of(cookie_of(request))
    return user


async def _signed_in(request: Request) -> Key:
    if user := user_of(request):
        return user
    then = request.url.path[1:] if request.method == "GET" else ""
    address = f"{root_of(request)}sign-in" + f"?{urlencode({'then': then})}" * bool(then)
    raise HTTPException(303, "Sign in first.", {"Location": address})


TheUser = Annotated[Key, Depends(_signed_in)]
