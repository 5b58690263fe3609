"""All the dashboard's routes."""

from fastapi import APIRouter, Depends, FastAPI
from fastapi.staticfiles import StaticFiles

from harken.monitor.dashboard import (
    alert_pages,
    home_page,
    overview,
    person_pages,
    sign_in_page,
    timeline_page,
)
from harken.monitor.dashboard.rendering import STATIC
from harken.monitor.dashboard.sign_ins import SignIns
from harken.monitor.dashboard.visitors import check_form
from harken.monitor.service import Service


def add_dashboard(app: FastAPI, service: Service) -> None:
    app.state.sign_ins = SignIns(service)
    pages = APIRouter(include_in_schema=False)
    for part in (sign_in_page, overview, alert_pages, home_page, person_pages, timeline_page):
        pages.include_router(part.router, dependencies=[Depends(check_form)])
    # The link is its own credential, which another site cannot know.
    pages.include_router(alert_pages.links)
    app.include_router(pages)
    app.mount("/static", StaticFiles(directory=STATIC))
