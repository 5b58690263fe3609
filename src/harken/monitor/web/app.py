"""The web application."""

from importlib.metadata import version

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exception_handlers import http_exception_handler, request_validation_exception_handler
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException as StarletteException
from starlette.types import ASGIApp

from harken.monitor.dashboard.rendering import error_page
from harken.monitor.dashboard.routes import add_dashboard
from harken.monitor.service import Service
from harken.monitor.web import alerts, homes, readings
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


async def _refuse(request: Request, error: Exception) -> Response:
    """In JSON for programs, and as a page for people."""
    is_api = request.url.path.startswith(("/api/", "/metrics"))
    if isinstance(error, RequestValidationError):
        if is_api:
            return await request_validation_exception_handler(request, error)
        error = HTTPException(422, "Something in that address or form makes no sense.")
    elif not isinstance(error, StarletteException):
        part = "Recognition" if isinstance(error, TimeoutError) else "The database"
        error = HTTPException(503, f"{part} does not answer.")
    return await http_exception_handler(request, error) if is_api else error_page(request, error)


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
    for kind in (StarletteException, RequestValidationError, OperationalError, TimeoutError):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(GZipMiddleware, compresslevel=2)
    for part in (homes, alerts):
        app.include_router(part.router)
    add_dashboard(app, service)
    app.get("/healthz", tags=["service"])(health)
    app.get("/metrics", tags=["service"])(metrics)
    app.openapi()["paths"][readings.PATH] = {"post": readings.OPERATION}
    return SizeLimit(readings.Readings(service, app.state.credentials, app))
