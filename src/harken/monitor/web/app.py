"""The web application."""

from importlib.metadata import version

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST
from sqlalchemy.exc import OperationalError
from starlette.types import ASGIApp

from harken.monitor.service import Service
from harken.monitor.web import alerts, homes, links, readings
from harken.monitor.web.access import Credentials, TheKey, TheService
from harken.monitor.web.limits import SizeLimit


async def health(service: TheService) -> JSONResponse:
    """200 while storing, recognition and delivery all work, and else 503. It needs no token."""
    faults = service.faults
    return JSONResponse({"failing": faults}, 503 if faults else 200)


def metrics(service: TheService, key: TheKey) -> Response:
    """For Prometheus."""
    if not key.sees_all:
        raise HTTPException(403, 'This needs a key with homes = "all".')
    return Response(service.metrics.text(), media_type=CONTENT_TYPE_LATEST)


async def _database_is_away(_: Request, __: Exception) -> JSONResponse:
    return JSONResponse({"detail": "The database is out of reach."}, 503)


def new_app(service: Service) -> ASGIApp:
    app = FastAPI(
        title="Harken",
        version=version("harken"),
        # FastAPI's own pages would load scripts from another host, and its traces hold addresses.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service, app.state.credentials = service, Credentials(service.config)
    app.add_exception_handler(OperationalError, _database_is_away)
    for part in (homes, alerts, links):
        app.include_router(part.router)
    app.get("/healthz", tags=["service"])(health)
    app.get("/metrics", tags=["service"])(metrics)
    app.openapi()["paths"][readings.PATH] = {"post": readings.OPERATION}
    return SizeLimit(readings.Readings(service, app.state.credentials, app))
