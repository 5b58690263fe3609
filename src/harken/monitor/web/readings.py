"""Where devices send by HTTP."""

import asyncio
import logging

from fastapi import HTTPException, Request, Response
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from harken.data.errors import HarkenError
from harken.monitor.ingest.intake import TooFastError
from harken.monitor.ingest.messages import Message
from harken.monitor.service import Service
from harken.monitor.store.journal import MOST_WAITING
from harken.monitor.web.access import Credentials
from harken.monitor.web.limits import is_stored, unavailable

log = logging.getLogger(__name__)

PATH = "/api/readings"
#: Its part of the OpenAPI document.
OPERATION = {
    "tags": ["devices"],
    "summary": "Send Readings",
    "description": "Takes Harken's message or Sensor Logger's. The device's own token says whose "
    "it is. An app that cannot set a header may add `?token=`.",
    "security": [{"HTTPBearer": []}],
    "requestBody": {"content": {"application/json": {"schema": Message.model_json_schema()}}},
    "responses": {
        "200": {"description": "It is on disk."},
        "422": {"description": "It is skipped, for the reason given."},
        "429": {"description": "Send it again, more slowly."},
        "503": {"description": "Send it again."},
    },
}

#: Past this many messages that wait for recognition, a home's devices must keep theirs.
_MOST_BEHIND = 5000
#: Messages are read together, which keeps the processor's caches warm.
_GATHER_S = 0.04
_TAKEN = Response(b"{}", media_type="application/json")


def _response(error: HTTPException) -> Response:
    return JSONResponse({"detail": error.detail}, error.status_code, error.headers)


class Readings:
    """It stands before FastAPI, whose routing would cost as much as all the rest."""

    def __init__(self, service: Service, credentials: Credentials, others: ASGIApp) -> None:
        self._service, self._credentials, self._others = service, credentials, others
        self._gathered: list[tuple[str, str, bytes]] = []
        self._answers: asyncio.Task[list[Response]]
        self._read_s = 0.0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (scope["method"], scope["path"]) != ("POST", PATH):
            return await self._others(scope, receive, send)
        try:
            response = await self._answer(Request(scope, receive))
        except HTTPException as error:
            response = _response(error)
        except ClientDisconnect:
            return None
        return await response(scope, receive, send)

    async def _answer(self, request: Request) -> Response:
        header = request.headers.get("authorization")
        token = header.rpartition(" ")[2] if header else request.query_params.get("token", "")
        message = *self._credentials.device(token), await request.body()
        if not (place := len(self._gathered)):
            self._answers = asyncio.create_task(self._take_gathered())
        self._gathered.append(message)
        return (await self._answers)[place]

    async def _take_gathered(self) -> list[Response]:
        clock = asyncio.get_running_loop().time
        await asyncio.sleep(self._read_s + _GATHER_S - clock())
        gathered, self._gathered, self._read_s = self._gathered, [], clock()
        responses = [self._take(*message) for message in gathered]
        if await is_stored(self._service.journal):
            return responses
        again = _response(unavailable("It could not be stored."))
        return [again if each is _TAKEN else each for each in responses]

    def _take(self, home: str, device: str, payload: bytes) -> Response:
        service = self._service
        if service.engine.backlog(home) > _MOST_BEHIND:
            return _response(unavailable("Recognition is behind."))
        try:
            taken = service.intake.from_device(home, device, payload)
        except TooFastError as error:
            return _response(HTTPException(429, str(error), {"Retry-After": "1"}))
        except HarkenError as error:
            return _response(HTTPException(422, str(error)))
        except Exception:
            log.exception("%s/%s: skipped a message", home, device)
            return _response(HTTPException(500, "It could not be read."))
        # Recognition does not wait for the disk, so that a fall is raised even without one.
        if taken.arrival:
            service.engine.submit(taken.arrival)
        if len(service.journal) > MOST_WAITING:
            return _response(unavailable("It could not be stored."))
        service.journal.write(taken.writes)
        return _TAKEN
