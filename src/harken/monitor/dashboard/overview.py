"""The first screen: does anyone need help?"""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from fastapi import APIRouter, Request, Response

from harken.monitor.alerts.alert import Alert
from harken.monitor.alerts.telling import clock_of
from harken.monitor.dashboard.rendering import page
from harken.monitor.dashboard.visitors import TheUser
from harken.monitor.service import Service
from harken.monitor.status import AlertView, HomeView, PersonView, home_view
from harken.monitor.web.access import TheService

router = APIRouter()


@dataclass(frozen=True)
class Card:
    """One person, now."""

    home: HomeView
    person: PersonView
    has_activities: bool
    has_fall_sensor: bool
    #: Whether any of the home's contacts has an address.
    has_contact: bool
    #: The headlines of urgent alerts about them that are open, or whose cause goes on.
    troubles: list[str]

    @property
    def is_unwatched(self) -> bool:
        return self.has_fall_sensor and not self.person.falls_watched

    @property
    def address(self) -> str:
        return f"homes/{self.home.id}/people/{self.person.id}"


def _is_current(alert: Alert) -> bool:
    """An answer is not yet help."""
    return alert.is_open or (alert.kind.is_urgent and alert.ended_s is None and not alert.is_false)


def current_alerts(service: Service, homes: Iterable[str]) -> list[AlertView]:
    """Falls first, and then the newest. Call it in the engine's thread."""
    alerts = [a for home in homes for a in service.engine.book.of(home) if _is_current(a)]
    alerts.sort(key=lambda alert: (not alert.kind.is_fall, -alert.raised_s, alert.id))
    return [AlertView.of(alert, clock_of(service.config, alert.home)) for alert in alerts]


def cards_of(service: Service, name: str, alerts: Iterable[AlertView]) -> list[Card]:
    home, unreachable = service.engine.homes[name], service.config.contacts_without_address
    view, config = home_view(home, time.time(), with_sources=False), home.site.config
    watched = {config.person_of(device) for device in home.devices}
    own = [alert for alert in alerts if alert.home == view.id and alert.urgent]
    return [
        Card(
            view,
            person,
            person.id in home.activities,
            bool(watched & {person.id, ""}),
            any(contact not in unreachable for contact in config.notify),
            list(dict.fromkeys(a.headline for a in own if a.person in {person.id, ""})),
        )
        for person in view.people
    ]


@router.get("/")
def show_overview(request: Request, service: TheService, user: TheUser) -> Response:
    def look() -> tuple[list[AlertView], list[Card]]:
        alerts = current_alerts(service, user.alert_homes)
        return alerts, [card for name in user.homes for card in cards_of(service, name, alerts)]

    alerts, cards = service.engine.ask(look)
    cards.sort(
        key=lambda c: (not c.troubles, not c.is_unwatched, c.home.name.casefold(), c.address)
    )
    return page(
        request,
        "overview",
        waiting=[alert for alert in alerts if alert.urgent and alert.open],
        answered=[alert for alert in alerts if not alert.open],
        notices=[alert for alert in alerts if not alert.urgent],
        cards=cards,
        unwatched=[card for card in cards if card.is_unwatched],
    )


@router.get("/status")
def show_status(request: Request, _: TheUser) -> Response:
    """What pages without live parts of their own ask for."""
    return page(request, "base")
