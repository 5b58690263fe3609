"""A home's sensors, and its pause."""

import time
from datetime import datetime, timedelta
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from harken.data.clock import DAY_S
from harken.monitor.dashboard.rendering import go_to, page
from harken.monitor.dashboard.visitors import TheUser
from harken.monitor.store.readings import event_counts
from harken.monitor.web import homes
from harken.monitor.web.access import TheService

router = APIRouter(prefix="/homes/{home}")


@router.get("")
def show_home(request: Request, service: TheService, user: TheUser, home: str) -> Response:
    view = homes.show_home(service, user, home)
    with service.database.reading() as connection:
        counts = event_counts(connection, home, time.time() - DAY_S)
    sources = sorted(
        view.sources, key=lambda each: (not each.quiet, each.kind == "sensor", each.id)
    )
    rooms = {name: sensor.room for name, sensor in service.config.homes[home].sensors.items()}
    facts = {"sources": sources, "counts": counts, "rooms": rooms}
    return page(request, "home", home=view, yesterday=view.time - timedelta(1), **facts)


@router.post("/pause")
async def pause(
    request: Request,
    service: TheService,
    user: TheUser,
    home: str,
    until: Annotated[datetime | None, Form()] = None,
) -> Response:
    """Without a time it ends the pause."""
    if until:
        await homes.pause_home(service, user, home, homes.Pause(until=until))
    else:
        await homes.resume_home(service, user, home)
    return go_to(request, f"homes/{home}")
