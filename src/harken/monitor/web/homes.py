"""Homes and their people."""

import asyncio
import concurrent.futures
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from harken.data.clock import DAY_S
from harken.data.episodes import Episode
from harken.monitor.config.schema import HomeConfig
from harken.monitor.service import Service
from harken.monitor.status import EpisodeView, HomeView, home_view
from harken.monitor.store import records
from harken.monitor.store.export import write_export
from harken.monitor.store.removal import erase
from harken.monitor.web.access import Key, TheKey, TheService
from harken.monitor.web.limits import is_stored, unavailable

router = APIRouter(prefix="/api/homes", tags=["homes"])

_LONGEST_PAUSE_DAYS, _MOST_DAYS_AT_ONCE = 90, 31
_PERSON = "/{home}/people/{person}"


class Pause(BaseModel, extra="forbid"):
    until: datetime = Field(description="In the home's zone, unless it states one.")


def _seconds(moment: datetime, config: HomeConfig) -> float:
    if not 1970 < moment.year < 9000:
        raise HTTPException(422, "That time is out of range.")
    return (moment if moment.tzinfo else moment.replace(tzinfo=config.timezone)).timestamp()


def _config_of(
    service: Service, key: Key, home: str, person: str, *, to_manage: bool = False
) -> HomeConfig:
    """With a key that manages, also for someone who has been taken out of the config."""
    key.check(home, to_manage=to_manage)
    if person not in service.config.homes[home].people and not to_manage:
        raise HTTPException(404, "There is no such person.")
    return service.config.homes[home]


def _under_way(service: Service, home: str, person: str) -> list[Episode]:
    """By the time it returns, all before these has been stored, unless storage fails."""
    episodes = service.engine.call(lambda: service.engine.homes[home].under_way).result()
    if not service.journal.failure:
        concurrent.futures.wait([service.journal.run()], 3)
    return episodes.get(person, [])


@router.get("")
def list_homes(service: TheService, key: TheKey) -> list[HomeView]:
    homes = [home for name, home in service.engine.homes.items() if name in key.homes]
    return service.engine.call(lambda: [home_view(home, time.time()) for home in homes]).result()


@router.get("/{home}")
def show_home(service: TheService, key: TheKey, home: str) -> HomeView:
    key.check(home)
    return service.engine.call(lambda: home_view(service.engine.homes[home], time.time())).result()


async def _pause(service: Service, home: str, until_s: float, by: str) -> HomeView:
    engine = service.engine

    def pause() -> HomeView:
        engine.homes[home].pause(until_s, by, time.time())
        engine.checkpoint(home)
        return home_view(engine.homes[home], time.time())

    view = await asyncio.wrap_future(engine.call(pause))
    if not await is_stored(service.journal):
        raise unavailable("It holds for now, and could not be stored.")
    return view


@router.put("/{home}/pause")
async def pause_home(service: TheService, key: TheKey, home: str, pause: Pause) -> HomeView:
    """Until then silence and lost devices raise nothing. A fall still does."""
    key.check(home, to_manage=True)
    until_s = _seconds(pause.until, service.config.homes[home])
    if not 0 < until_s - time.time() <= _LONGEST_PAUSE_DAYS * DAY_S:
        raise HTTPException(422, f"Give a time in the next {_LONGEST_PAUSE_DAYS} days.")
    return await _pause(service, home, until_s, key.name)


@router.delete("/{home}/pause")
async def resume_home(service: TheService, key: TheKey, home: str) -> HomeView:
    key.check(home, to_manage=True)
    return await _pause(service, home, 0.0, key.name)


@router.get(f"{_PERSON}/episodes")
def list_episodes(
    service: TheService,
    key: TheKey,
    home: str,
    person: str,
    start: datetime | None = None,
    end: datetime | None = None,
) -> list[EpisodeView]:
    """Of the last 24 hours by default. The last activity may still be going on."""
    config = _config_of(service, key, home, person)
    end_s = _seconds(end, config) if end else time.time() + 60
    start_s = _seconds(start, config) if start else end_s - DAY_S
    if not 0 < end_s - start_s <= _MOST_DAYS_AT_ONCE * DAY_S + 3600:
        raise HTTPException(
            422, f"Give a start before the end, by up to {_MOST_DAYS_AT_ONCE} days."
        )
    under_way = _under_way(service, home, person)
    with service.database.reading() as connection:
        episodes = records.episodes_with(connection, home, person, (start_s, end_s), under_way)
    return [EpisodeView.of(episode, config.clock) for episode in episodes]


@router.get(f"{_PERSON}/days")
def list_days(
    service: TheService,
    key: TheKey,
    home: str,
    person: str,
    last: Annotated[int, Query(ge=1, le=3660)] = 31,
) -> list[dict[str, Any]]:
    """Daily summaries, oldest first."""
    _config_of(service, key, home, person)
    with service.database.reading() as connection:
        return records.stored_days(connection, home, person, last)


@router.get(f"{_PERSON}/export", response_class=StreamingResponse)
def export_person(service: TheService, key: TheKey, home: str, person: str) -> StreamingResponse:
    """A zip file of all that is stored of them."""
    config = _config_of(service, key, home, person, to_manage=True)
    under_way = _under_way(service, home, person)
    file = tempfile.TemporaryFile()  # noqa: SIM115
    with service.database.reading() as connection:
        write_export(file, connection, home, config, person, under_way)

    def parts() -> Iterator[bytes]:
        with file:
            file.seek(0)
            yield from iter(partial(file.read, 2**20), b"")

    headers = {"Content-Disposition": 'attachment; filename="harken-export.zip"'}
    return StreamingResponse(parts(), media_type="application/zip", headers=headers)


@router.delete(f"{_PERSON}/data", status_code=204)
def erase_person(service: TheService, key: TheKey, home: str, person: str) -> None:
    """For good. What their devices send afterwards is stored as before."""
    config = _config_of(service, key, home, person, to_manage=True)
    engine = service.engine
    if service.journal.failure:
        raise unavailable("Nothing can be erased while storage fails.")

    def forget() -> None:
        engine.homes[home].forget(person)
        engine.checkpoint(home)

    engine.call(forget).result()
    erase(service.journal, service.database, home, person, is_alone=set(config.people) == {person})
