"""All that watches one home."""

import logging
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from harken.data.episodes import Episode
from harken.data.footage import Views
from harken.data.samples import Samples
from harken.data.units import Kind
from harken.monitor.alerts.alert import AlertKind
from harken.monitor.arrivals import Arrival
from harken.monitor.config.schema import WearableConfig
from harken.monitor.watching.activities import Activities
from harken.monitor.watching.device_checks import check_device, check_streams
from harken.monitor.watching.devices import Camera, Wearable
from harken.monitor.watching.falls import Falls
from harken.monitor.watching.liveness import Liveness
from harken.monitor.watching.plan import HomePlan
from harken.monitor.watching.silence import Silence
from harken.monitor.watching.site import Site
from harken.monitor.watching.state import HomeState, LastMovement
from harken.monitor.watching.tiling import Tiling
from harken.monitor.watching.worn_falls import Findings

log = logging.getLogger(__name__)

#: After a start, devices need this long to find the service again.
_RECONNECTING_S, _LOST_GRACE_S = 10.0, 60.0
#: A failure of recognition is over when there has been no other for this long.
_RECOVERED_S = 60.0


@dataclass
class Past:
    """What was stored of a home."""

    state: HomeState
    #: The end of each person's last activity.
    stored_until_s: Mapping[str, float] = field(default_factory=dict)
    #: Recent ones, each with its person.
    falls: Sequence[tuple[str, Episode]] = ()


class Home:
    """Its clock is that of the message in hand, so a backlog is not taken for silence."""

    def __init__(self, site: Site, plan: HomePlan, past: Past, started_s: float) -> None:
        self.site, self.state, self._plan, self._started_s = site, past.state, plan, started_s
        self.liveness = Liveness(site, self.state, started_s)
        self.silence, self._falls = Silence(site, self.state), Falls(site, past.falls)
        self.activities = {
            person: Activities(own, site.config.clock, _tiling(past, person))
            for person, own in plan.activities.items()
        }
        self.devices = {name: self._new_device(name) for name in plan.detectors}
        self._now_s = self._failed_s = started_s
        self._ended: list[tuple[str, Episode]] = []

    def _new_device(self, name: str) -> Wearable | Camera:
        config, detector = self.site.config.devices[name], self._plan.detectors[name]
        forward = partial(self._forward, name, self.site.config.person_of(name))
        if isinstance(config, WearableConfig):
            return Wearable(detector, forward, shows_posture=config.placement == "waist")
        return Camera(detector, forward)

    def _forward(self, device: str, person: str, kind: Kind, chunk: Samples | Views) -> None:
        if activities := self.activities.get(person):
            activities.add(device, kind, chunk, self._now_s)

    def take_ended(self) -> list[tuple[str, Episode]]:
        """Episodes to store, each with its person."""
        ended, self._ended = self._ended, []
        return ended

    def take(self, arrival: Arrival) -> None:
        if arrival.source not in self.state.sources:
            return
        self._now_s = arrival.received_s
        self.liveness.hear(arrival)
        self.silence.hear(arrival)
        if device := self.devices.get(arrival.source):
            self._judge(arrival.source, device.take(arrival))
        for person, activities in self.activities.items():
            activities.add_events(arrival)
            if activities.is_overdue:
                self.recognize(person, self._now_s)

    def _judge(self, name: str, findings: Iterable[Findings]) -> None:
        person = self.site.config.person_of(name)
        try:
            for found in filter(any, findings):
                for fall in self._falls.judge(name, self.devices[name], found):
                    self._ended.append((person, fall))
                    self._note_fall(person, fall.start_s)
        except Exception:
            self.devices[name] = self._new_device(name)
            self.set_aside(f"readings from {name}")

    def _note_fall(self, person: str, time_s: float) -> None:
        """So that someone who lies still is not taken for a device on a table."""
        for name, device in self.devices.items():
            if isinstance(device, Wearable) and person in {"", self.site.config.person_of(name)}:
                device.fell(time_s)
        for name, activities in self.activities.items():
            if person in {"", name}:
                activities.fell(time_s)

    def recognize(self, person: str, now_s: float) -> None:
        try:
            self._ended += [(person, episode) for episode in self.activities[person].work(now_s)]
        except Exception:
            self.activities[person].start_anew()
            self.set_aside(f"readings for the activities of {self.site.config.name_of(person)}")

    def set_aside(self, what: str) -> None:
        site, self._failed_s = self.site, max(self._now_s, self._started_s)
        if not site.book.held(site.home, AlertKind.RECOGNITION):
            log.error("%s: recognition failed", site.home, exc_info=sys.exception())
        text = (
            f"Recognition failed on {what} at {site.when(self._now_s)}. They were set aside, and a "
            "fall in them may have been missed."
        )
        site.book.hold(site.home, AlertKind.RECOGNITION, "", self._now_s, text)

    def sweep(self, now_s: float) -> None:
        """What must be noticed within a second."""
        self._now_s = now_s
        for name, device in self.devices.items():
            is_back = device.sent_s > self._started_s or now_s > self._started_s + _RECONNECTING_S
            if is_back:
                self._judge(name, device.sweep(now_s))
        if now_s >= self._started_s:
            self._falls.follow(self.devices, now_s)

    def review(self, now_s: float, *, broker_away_s: float) -> None:
        """What may wait for some seconds. `broker_away_s` is when the broker was last away."""
        site, rules = self.site, self.site.config.alerts
        for name, device in self.devices.items():
            room = getattr(site.config.devices[name], "room", None)
            self.silence.moved(device.movement.stirred_s, name, room)
        if now_s > self._failed_s + _RECOVERED_S:
            site.book.end(site.home, AlertKind.RECOGNITION)
        grace_s = min(_LOST_GRACE_S, 60 * rules.lost_min)
        if now_s < max(self.state.paused_until_s, self._started_s) + grace_s:
            return
        self.liveness.check(now_s, broker_is_away=now_s < broker_away_s + grace_s)
        self.silence.check(now_s, is_heard=not site.book.held(site.home, AlertKind.HOME_LOST))
        for name, device in self.devices.items():
            if not self.liveness.is_lost(name, now_s):
                check_device(site, name, device, max(device.sent_s, self._started_s), now_s)
        for person, activities in self.activities.items():
            check_streams(site, person, activities, now_s)

    def checkpoint(self, now_s: float) -> HomeState:
        self.state.worked_until_s = max(self.state.worked_until_s, now_s)
        self.state.under_way = self.under_way
        return self.state

    @property
    def under_way(self) -> dict[str, list[Episode]]:
        return {person: own.under_way for person, own in self.activities.items()}

    def pause(self, until_s: float, by: str, now_s: float) -> None:
        """A time in the past ends a pause now."""
        if until_s > now_s or self.state.paused_until_s > now_s:
            self.state.paused_until_s, self.state.paused_by = max(until_s, now_s), by

    def forget(self, person: str) -> None:
        config, book = self.site.config, self.site.book
        lives_alone = set(config.people) == {person}
        book.forget(a for a in book.of(self.site.home) if lives_alone or a.person == person)
        self._falls.forget(person)
        self._ended = [each for each in self._ended if each[0] != person]
        for name in self.devices:
            if config.person_of(name) == person:
                self.devices[name] = self._new_device(name)
        if plan := self._plan.activities.get(person):
            self.activities[person] = Activities(plan, config.clock, Tiling())
        self.state.movement = LastMovement(time_s=self.state.movement.time_s)


def _tiling(past: Past, person: str) -> Tiling:
    return Tiling(past.stored_until_s.get(person), past.state.under_way.get(person, ()))
