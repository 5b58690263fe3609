"""How a home stands, as the API and Home Assistant show it. Call these in the engine's thread."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from harken.data.clock import Clock
from harken.data.episodes import NO_DATA, Episode
from harken.monitor.alerts import wording
from harken.monitor.alerts.alert import Alert, AlertKind, Status
from harken.monitor.watching.devices import Wearable
from harken.monitor.watching.home import Home
from harken.monitor.watching.state import Heard

#: After this long without data a device watches nobody, and an activity is no longer current.
_FRESH_S = 60.0

SourceKind = Literal["wearable", "camera", "hub", "bridge", "sensor"]


class AlertView(BaseModel):
    id: str
    home: str = Field(description="Empty if it concerns the whole service.")
    person: str
    kind: AlertKind
    urgent: bool
    subject: str
    headline: str
    text: str
    status: Status
    open: bool
    since: datetime
    raised: datetime
    acknowledged: datetime | None
    acknowledged_by: str | None
    real: bool | None = Field(description="As a person has judged it.")
    judged_by: str | None

    @staticmethod
    def of(alert: Alert, clock: Clock) -> "AlertView":
        return AlertView(
            **{name: vars(alert)[name] for name in ("id", "home", "person", "kind", "subject")},
            urgent=alert.kind.is_urgent,
            headline=wording.headline(alert),
            text=wording.account(alert),
            status=alert.status,
            open=alert.is_open,
            since=clock.moment(alert.since_s),
            raised=clock.moment(alert.raised_s),
            acknowledged=clock.moment(alert.closed_s)
            if alert.closed_s and alert.closed_by
            else None,
            acknowledged_by=alert.closed_by,
            real=alert.is_real,
            judged_by=alert.judged_by,
        )


class EpisodeView(BaseModel):
    start: datetime
    end: datetime
    label: str
    confidence: float

    @staticmethod
    def of(episode: Episode, clock: Clock) -> "EpisodeView":
        start, end = map(clock.moment, episode[:2])
        confidence = round(episode.confidence, 3)
        return EpisodeView(start=start, end=end, label=episode.label, confidence=confidence)


class PersonView(BaseModel):
    id: str
    name: str
    activity: str
    activity_since: datetime | None
    falls_watched: bool = Field(description="Whether a fall would be noticed right now.")


class SourceView(BaseModel):
    id: str
    kind: SourceKind
    last_heard: datetime | None
    quiet: bool
    rate_hz: float | None = Field(description="Of a wearable's samples or a camera's frames.")
    gaps: list[tuple[datetime, datetime]] = Field(description="The latest times it was away.")


class HomeView(BaseModel):
    id: str
    name: str
    time: datetime
    paused_until: datetime | None
    paused_by: str | None
    last_movement: datetime | None
    last_room: str | None
    silence_alarm_at: datetime
    alerts: list[AlertView] = Field(description="The open ones, urgent first.")
    people: list[PersonView]
    sources: list[SourceView]


def _watches(home: Home, name: str, person: str, now_s: float) -> bool:
    device = home.devices[name]
    is_off = isinstance(device, Wearable) and device.unworn_since_s is not None
    is_working = now_s - device.sent_s < _FRESH_S and not device.fitness.fault
    return home.site.config.person_of(name) in {person, ""} and is_working and not is_off


def person_view(home: Home, person: str, now_s: float) -> PersonView:
    config, activities = home.site.config, home.activities.get(person)
    label, since, is_lost = NO_DATA, None, home.site.book.held(home.site.home, AlertKind.HOME_LOST)
    if (
        activities
        and (under_way := activities.under_way)
        and activities.is_fresh(now_s - _FRESH_S)
        and not is_lost
    ):
        label, since = under_way[-1].label, config.clock.moment(under_way[-1].start_s)
    return PersonView(
        id=person,
        name=config.name_of(person),
        activity=label,
        activity_since=since,
        falls_watched=any(_watches(home, name, person, now_s) for name in home.devices),
    )


def _sources(home: Home, now_s: float) -> Iterator[SourceView]:
    config = home.site.config

    def view(name: str, kind: SourceKind, heard: Heard, is_quiet: bool) -> SourceView:
        last_heard = config.clock.moment(heard.last_s) if heard.ever else None
        device = home.devices.get(name) if kind != "sensor" else None
        return SourceView(
            id=name,
            kind=kind,
            last_heard=last_heard,
            quiet=is_quiet,
            rate_hz=device.fitness.rate_hz if device else None,
            gaps=[(config.clock.moment(a), config.clock.moment(b)) for a, b in heard.gaps_s],
        )

    for name, heard in home.state.sources.items():
        kind: SourceKind = config.devices[name].kind if name in config.devices else "bridge"
        yield view(name, kind, heard, home.liveness.is_lost(name, now_s))
    for name, heard in home.state.sensors.items():
        yield view(name, "sensor", heard, home.liveness.is_quiet(name, now_s))


def home_view(home: Home, now_s: float, *, with_sources: bool = True) -> HomeView:
    site, state, config = home.site, home.state, home.site.config
    moment = config.clock.moment
    alerts = [alert for alert in site.book.of(site.home) if alert.is_open]
    return HomeView(
        id=site.home,
        name=config.name or site.home,
        time=moment(now_s),
        paused_until=moment(state.paused_until_s) if state.paused_until_s > now_s else None,
        paused_by=state.paused_by if state.paused_until_s > now_s else None,
        last_movement=moment(state.movement.time_s) if state.movement.by else None,
        last_room=state.movement.room,
        silence_alarm_at=moment(home.silence.alarm_at_s),
        alerts=[
            AlertView.of(alert, config.clock)
            for alert in sorted(alerts, key=lambda each: (not each.kind.is_urgent, -each.raised_s))
        ],
        people=[person_view(home, person, now_s) for person in config.people],
        sources=list(_sources(home, now_s)) if with_sources else [],
    )
