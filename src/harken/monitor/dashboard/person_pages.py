"""A person's days, their trends, and their week on paper."""

from datetime import date, timedelta
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from harken.data.episodes import Episodes
from harken.monitor.dashboard.charts import day_rows, lanes_of
from harken.monitor.dashboard.history import history_of
from harken.monitor.dashboard.overview import Card, cards_of, current_alerts
from harken.monitor.dashboard.rendering import is_refresh, page
from harken.monitor.dashboard.trends import days_until, trends_of
from harken.monitor.dashboard.visitors import TheUser
from harken.monitor.status import AlertView
from harken.monitor.summaries import span_of
from harken.monitor.web.access import TheService

router = APIRouter(prefix="/homes/{home}/people/{person}")

Day = Annotated[date | None, Query(ge=date(2000, 1, 1), le=date(2200, 1, 1))]

_ROWS, _WEEKS = 14, 4


@router.get("")
def show_person(
    request: Request,
    service: TheService,
    user: TheUser,
    home: str,
    person: str,
    day: Day = None,
) -> Response:
    def look() -> Card:
        cards = cards_of(service, home, current_alerts(service, [home]))
        return next(card for card in cards if card.person.id == person)

    with history_of(service, user, home, person) as history:
        config, today = history.config, history.today
        span_s = span_of(day := min(day or today, today), config)
        episodes = Episodes([*history.episodes(span_s), *history.at_home(span_s)])
        past: dict[str, Any] = {"rows": None, "trends": None}
        if not is_refresh(request):
            last = today if (today - day).days < _ROWS else day + timedelta(_ROWS // 2)
            rows = day_rows(history.charts(days_until(last, _ROWS)[::-1]), config)
            until = min(last, today - timedelta(1))
            trends = trends_of(history.summaries(until, 7 * _WEEKS), until, 7 * _WEEKS)
            past = {"rows": rows, "trends": trends}
    chart = lanes_of(episodes, span_s, config.clock)
    facts = {"day": day, "today": today, "one_day": timedelta(1), "weeks": _WEEKS, "chart": chart}
    return page(request, "person", card=service.engine.ask(look), who=history, **facts, **past)


@router.get("/trends")
def show_trends(
    request: Request,
    service: TheService,
    user: TheUser,
    home: str,
    person: str,
    weeks: Annotated[int, Query(ge=1, le=53)] = 12,
) -> Response:
    with history_of(service, user, home, person) as history:
        yesterday = history.today - timedelta(1)
        trends = trends_of(history.summaries(yesterday, 7 * weeks), yesterday, 7 * weeks)
    return page(request, "trends", who=history, trends=trends, weeks=weeks)


@router.get("/week")
def show_week(
    request: Request, service: TheService, user: TheUser, home: str, person: str, until: Day = None
) -> Response:
    with history_of(service, user, home, person) as history:
        config, yesterday = history.config, history.today - timedelta(1)
        days = days_until(until := min(until or yesterday, yesterday), 7)
        summaries = history.summaries(until, 7)
        alerts = history.alerts((span_of(days[0], config)[0], span_of(until, config)[1]))
        rows = day_rows(history.charts(days), config)
    return page(
        request,
        "week",
        who=history,
        rows=rows,
        trends=trends_of(summaries, until, 7),
        alerts=[AlertView.of(each, config.clock) for each in alerts if each.kind.is_urgent],
        earlier=until - timedelta(7),
        later=until + timedelta(7) if until < yesterday else None,
    )
