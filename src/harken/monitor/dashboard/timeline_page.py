"""An hour close up, where labels are given and taken back."""

import secrets
import time
import unicodedata
from datetime import date, datetime, timedelta
from datetime import time as time_of_day
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Query, Request, Response
from sqlalchemy import select

from harken.data.episodes import FALL, NO_DATA, NOT_SEEN, OTHER, Episodes
from harken.data.errors import HarkenError
from harken.data.names import is_one_line, name_key
from harken.monitor.config.schema import HomeConfig
from harken.monitor.dashboard.charts import lanes_of
from harken.monitor.dashboard.history import History, history_of
from harken.monitor.dashboard.person_pages import Day
from harken.monitor.dashboard.rendering import go_to, page
from harken.monitor.dashboard.visitors import TheUser
from harken.monitor.service import Service
from harken.monitor.store import tables
from harken.monitor.store.labels import LONGEST_LABEL_S, Label, label_write, remove_label
from harken.monitor.store.removal import release
from harken.monitor.web.access import TheService
from harken.monitor.web.homes import config_of, export_training_set
from harken.monitor.web.limits import unavailable

router = APIRouter(prefix="/homes/{home}/people/{person}")

Moment = Annotated[float | None, Query(ge=1e9, le=7e9)]

_HOUR_S, _LONGEST_NAME, _STORING_S = 3600, 60, 5


def _hour_around(time_s: float, config: HomeConfig) -> tuple[float, float]:
    moment = config.clock.moment(int(time_s))
    start_s = int(time_s) - 60 * moment.minute - moment.second
    return start_s, start_s + _HOUR_S


def _occurrences_s(clock_time: time_of_day, near_s: float, config: HomeConfig) -> list[float]:
    """When the home's clock reads this, around that day. In autumn it may do so twice."""
    day: date = config.clock.moment(near_s).date()
    return sorted(
        datetime.combine(day + timedelta(days), clock_time, config.timezone)
        .replace(fold=fold)
        .timestamp()
        for days in (-1, 0, 1)
        for fold in (0, 1)
    )


def span_from(
    start: time_of_day, end: time_of_day, shown_s: float, config: HomeConfig
) -> tuple[float, float]:
    """A label that starts or ends nearest to the hour that is shown."""
    spans_s = [
        (start_s, min(s for s in _occurrences_s(end, start_s, config) if s >= start_s))
        for start_s in _occurrences_s(start, shown_s, config)
    ]
    if not (spans_s := [(a, b) for a, b in spans_s if b - a <= LONGEST_LABEL_S]):
        raise HarkenError(
            f"The end must follow the start, by {LONGEST_LABEL_S / 3600:g} hours at most."
        )
    middle_s = shown_s + _HOUR_S / 2
    nearest = min(spans_s, key=lambda span_s: min(abs(each - middle_s) for each in span_s))
    if nearest[1] > time.time() + 60:
        raise HarkenError("That time has not come yet.")
    return nearest


def _known_labels(service: Service, history: History) -> list[str]:
    column = tables.labels.c
    query = select(column.label).where(column.home == history.home, column.person == history.person)
    own = history.connection.scalars(query.distinct())
    return list(
        dict.fromkeys([*service.labels_of(history.home, history.person), *own, FALL, OTHER])
    )


def _spelled(typed: str, known: list[str]) -> str:
    """As it is already spelled, if it is known."""
    name = " ".join(unicodedata.normalize("NFC", typed).split())
    if not (0 < len(name) <= _LONGEST_NAME and is_one_line(name)):
        raise HarkenError(f"Say what they were doing, in up to {_LONGEST_NAME} characters.")
    spellings = {name_key(each.replace("_", " ")): each for each in (*known, NO_DATA, NOT_SEEN)}
    return spellings.get(name_key(name.replace("_", " ")), name)


def _hour_page(
    request: Request, service: Service, history: History, at_s: float, status: int, **form: Any
) -> Response:
    config = history.config
    span_s = _hour_around(min(at_s, time.time()), config)
    episodes = history.episodes(span_s)
    return page(
        request,
        "timeline",
        status,
        who=history,
        moment=config.clock.moment,
        chart=lanes_of(Episodes([*episodes, *history.at_home(span_s)]), span_s, config.clock),
        episodes=[each for each in episodes if each.duration_s >= 1 or each.label == FALL],
        alerts=[each for each in history.alerts(span_s) if each.kind.is_fall],
        given=history.teaching(span_s).labels,
        known=_known_labels(service, history),
        has_expired=span_s[0] < time.time() - 86_400 * service.config.service.keep_samples_days,
        **{"start": "", "end": "", "typed": "", "mistake": "", "chosen_s": None, "saved": False}
        | form,
    )


@router.get("/timeline")
def show_hour(
    request: Request,
    service: TheService,
    user: TheUser,
    home: str,
    person: str,
    at: Moment = None,
    until: Moment = None,
    day: Day = None,
    hour: Annotated[int, Query(ge=0, le=23)] = 12,
    saved: bool = False,
) -> Response:
    """With `until`, the form is filled in for the time from `at`."""
    with history_of(service, user, home, person) as history:
        config, form = history.config, dict[str, Any](saved=saved)
        if day:
            at = datetime.combine(day, time_of_day(hour), config.timezone).timestamp()
        if at and until:
            start, end = (f"{config.clock.moment(round(s)):%H:%M:%S}" for s in (at, until))
            form |= {"start": start, "end": end, "chosen_s": (at, until)}
        return _hour_page(request, service, history, at or time.time(), 200, **form)


def _check_storage(service: Service) -> None:
    if service.journal.failure:
        raise unavailable("Labels cannot be changed while storage fails.")


@router.post("/timeline")
def add_label(
    request: Request,
    service: TheService,
    user: TheUser,
    home: str,
    person: str,
    at: Annotated[float, Form(ge=1e9, le=7e9)],
    start: Annotated[time_of_day, Form()],
    end: Annotated[time_of_day, Form()],
    label: Annotated[str, Form()] = "",
) -> Response:
    with history_of(service, user, home, person) as history:
        try:
            name = _spelled(label, _known_labels(service, history))
            start_s, end_s = span_from(start, end, at, history.config)
            if end_s == start_s and name != FALL:
                raise HarkenError("The end must follow the start.")
        except HarkenError as error:
            form = {"start": start, "end": end, "typed": label, "mistake": str(error)}
            return _hour_page(request, service, history, at, 422, **form)
    _check_storage(service)
    what = start_s, max(end_s, start_s + 1), name
    given = Label(secrets.token_hex(10), home, person, *what, user.name, time.time())
    service.journal.write([label_write(given)])
    service.journal.run().result(_STORING_S)
    shown_s = at if start_s < at + _HOUR_S and end_s >= at else start_s
    return go_to(request, f"{history.address}/timeline?at={shown_s:.0f}&saved=1")


@router.post("/labels/{label_id}/remove")
def take_back(
    request: Request, service: TheService, user: TheUser, home: str, person: str, label_id: str
) -> Response:
    config_of(service, user, home, person)
    _check_storage(service)
    removing = partial(remove_label, home, person, label_id)
    if not (label_id.isalnum() and (label := service.journal.run(removing).result(_STORING_S))):
        raise HTTPException(404, "That label is gone already.")
    release(service.journal, home, label.start_s, label.end_s)
    return go_to(request, f"homes/{home}/people/{person}/timeline?at={label.start_s:.0f}")


@router.get("/training-set")
def download_training_set(
    service: TheService, user: TheUser, home: str, person: str, recognised: bool = False
) -> Response:
    return export_training_set(service, user, home, person, recognised)
