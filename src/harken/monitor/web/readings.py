"""Where devices send by HTTP."""

from fastapi import APIRouter, HTTPException, Request, Response
from starlette.requests import ClientDisconnect

from harken.data.errors import HarkenError
from harken.monitor.ingest.intake import TooFastError
from harken.monitor.ingest.messages import Message
from harken.monitor.service import Service
from harken.monitor.web.limits import is_stored, unavailable

router = APIRouter(tags=["devices"])

#: Past this many messages that wait for recognition, a home's devices must keep theirs.
_MOST_BEHIND = 5000
_BODY = {"content": {"application/json": {"schema": Message.model_json_schema()}}}


@router.post(
    "/api/readings", openapi_extra={"requestBody": _BODY, "security": [{"HTTPBearer": []}]}
)
async def send_readings(request: Request) -> Response:
    """Takes Harken's message or Sensor Logger's, and answers once it is on disk.

    The device's own token says whose it is. An app that cannot set a header may add `?token=`.
    """
    service: Service = request.app.state.service
    header = request.headers.get("authorization")
    token = header.rpartition(" ")[2] if header else request.query_params.get("token", "")
    home, device = request.app.state.credentials.device(token)
    if service.engine.backlog(home) > _MOST_BEHIND:
        raise unavailable("Recognition is behind.")
    try:
        taken = service.intake.from_device(home, device, await request.body())
    except TooFastError as error:
        raise HTTPException(429, str(error), {"Retry-After": "1"}) from None
    except HarkenError as error:
        raise HTTPException(422, str(error)) from None
    except ClientDisconnect:
        return Response(status_code=400)
    # Recognition does not wait for the disk, so that a fall is raised even without one.
    if taken.arrival:
        service.engine.submit(taken.arrival)
    if not await is_stored(service.journal, taken.writes):
        raise unavailable("It could not be stored.")
    return Response(b"{}", media_type="application/json")
