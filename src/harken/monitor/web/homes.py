"""Homes and their people."""

import asyncio
import concurrent.futures
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from datetime import datetime
from functools import partial
from typing import IO, Annotated, Any

from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from harken.data.clock import DAY_S
from harken.data.episodes import Episode
from harken.monitor.config.schema import HomeConfig
from harken.monitor.service import Service
from harken.monitor.status import EpisodeView, HomeView, home_view
from harken.monitor.store import records
from harken.monitor.store.export import Export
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


def config_of(
    service: Service, key: Key, home: str, person: str, *, to_manage: bool = False
) -> HomeConfig:
    """With a key that manages, also for someone who has been taken out of the config."""
    key.check(home, to_manage=to_manage)
    if person not in service.config.homes[home].people and not to_manage:
        raise HTTPException(404, "There is no such person.")
    return service.config.homes[home]


def under_way(service: Service, home: str, person: str) -> list[Episode]:
    """By the time it returns, all before these has been stored, unless storage fails."""
    episodes = service.engine.ask(lambda: service.engine.homes[home].under_way)
    if len(service.journal) and not service.journal.failure:
        concurrent.futures.wait([service.journal.run()], 3)
    return episodes.get(person, [])


@router.get("")
def list_homes(service: TheService, key: TheKey) -> list[HomeView]:
    homes = [home for name, home in service.engine.homes.items() if name in key.homes]
    return service.engine.ask(lambda: [home_view(home, time.time()) for home in homes])


@router.get("/{home}")
def show_home(service: TheService, key: TheKey, home: str) -> HomeView:
    key.check(home)
    return service.engine.ask(lambda: home_view(service.engine.homes[home], time.time()))


async def _set_pause(service: Service, home: str, until_s: float, by: str) -> HomeView:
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
    return await _set_pause(service, home, until_s, key.name)


@router.delete("/{home}/pause")
async def resume_home(service: TheService, key: TheKey, home: str) -> HomeView:
    key.check(home, to_manage=True)
    return await _set_pause(service, home, 0.0, key.name)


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
    config = config_of(service, key, home, person)
    end_s = _seconds(end, config) if end else time.time() + 60
    start_s = _seconds(start, config) if start else end_s - DAY_S
    if not 0 < end_s - start_s <= _MOST_DAYS_AT_ONCE * DAY_S + 3600:
        raise HTTPException(
            422, f"Give a start before the end, by up to {_MOST_DAYS_AT_ONCE} days."
        )
    latest = under_way(service, home, person)
    with service.database.reading() as connection:
        episodes = records.episodes_with(connection, home, person, (start_s, end_s), latest)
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
    config_of(service, key, home, person)
    with service.database.reading() as connection:
        return records.stored_days(connection, home, person, last)


def download(
    service: Service, key: Key, home: str, person: str, name: str, write: Callable[..., object]
) -> StreamingResponse:
    """`write` takes an `Export` and a file."""
    config = config_of(service, key, home, person, to_manage=True)
    latest = under_way(service, home, person)
    with ExitStack() as unless_sent, service.database.reading() as connection:
        file = unless_sent.enter_context(tempfile.TemporaryFile())
        write(Export(connection, home, config, person, latest), file)
        unless_sent.pop_all()

    def parts() -> Iterator[bytes]:
        with file:
            file.seek(0)
            yield from iter(partial(file.read, 2**20), b"")

    headers = {"Content-Disposition": f'attachment; filename="{name}.zip"'}
    return StreamingResponse(parts(), media_type="application/zip", headers=headers)


@router.get(f"{_PERSON}/export", response_class=StreamingResponse)
def export_person(service: TheService, key: TheKey, home: str, person: str) -> StreamingResponse:
    """A zip file of all that is stored of them."""
    return download(service, key, home, person, "harken-export", Export.write_everything)


@router.get(f"{_PERSON}/training-set", response_class=StreamingResponse)
def export_training_set(
    service: TheService, key: TheKey, home: str, person: str, recognised: bool = True
) -> StreamingResponse:
    """Labels, judged falls and their readings, for `harken train` once unpacked.

    With `recognised`, the ten minutes around each keep the labels that the model gave them.
    """

    def write(export: Export, file: IO[bytes]) -> None:
        if not export.write_training_set(file, with_recognised=recognised):
            raise HTTPException(409, "No label or judged fall has readings yet. Add one first.")

    return download(service, key, home, person, "harken-training", write)


@router.delete(f"{_PERSON}/data", status_code=204)
def erase_person(service: TheService, key: TheKey, home: str, person: str) -> None:
    """For good. What their devices send afterwards is stored as before."""
    config = config_of(service, key, home, person, to_manage=True)
    engine = service.engine
    if service.journal.failure:
        raise unavailable("Nothing can be erased while storage fails.")

    def forget() -> None:
        engine.homes[home].forget(person)
        engine.checkpoint(home)

    engine.call(forget).result()
    erase(service.journal, service.database, home, person, is_alone=set(config.people) == {person})
