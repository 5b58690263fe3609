"""Limits on a request's size, and on how long it waits for storage."""

import asyncio
from contextlib import suppress
from functools import partial

from fastapi import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from harken.monitor.ingest.messages import MAX_MESSAGE_BYTES
from harken.monitor.store.journal import Journal

_STORING_S = 3.0


def unavailable(why: str) -> HTTPException:
    return HTTPException(503, f"{why} Send it again.", {"Retry-After": "2"})


class SizeLimit:
    """Refuses a large body before it has been read."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > MAX_MESSAGE_BYTES:
                raise HTTPException(413, f"A message may have {MAX_MESSAGE_BYTES >> 20} MiB.")
            return message

        await self._app(scope, counted, send)


async def is_stored(journal: Journal) -> bool:
    """Whether all that it has been given reached the disk in time. It still may if not."""
    if journal.failure:
        return False
    loop, stored = asyncio.get_running_loop(), asyncio.Event()
    journal.write([], partial(_wake, loop, stored))
    try:
        async with asyncio.timeout(_STORING_S):
            return await stored.wait()
    except TimeoutError:
        return False


def _wake(loop: asyncio.AbstractEventLoop, stored: asyncio.Event) -> None:
    with suppress(RuntimeError):  # The server has stopped.
        loop.call_soon_threadsafe(stored.set)
