"""The last movement in a home, and the alert when there has been none for too long."""

import math
import re

from harken.ambient.silence_limits import SHORTEST_LIMIT_S
from harken.monitor.alerts.alert import AlertKind, Status
from harken.monitor.arrivals import Arrival
from harken.monitor.config.schema import HomeConfig
from harken.monitor.watching.site import Site
from harken.monitor.watching.state import Heard, HomeState, LastMovement

#: Statestream carries all that Home Assistant knows, from the sun to a printer's toner.
_WORKED_BY_PEOPLE = re.compile(
    r"binary_sensor\.(?!.*(battery|tamper|update|connect|status|problem))"
    r".*(motion|occupan|presence|pir|door|contact|opening|window|bed|chair|pressure|vibration)"
)
#: The learned limit is asked for shortly before it can matter.
_LEARN_AFTER_S = SHORTEST_LIMIT_S - 300


def shows_life(config: HomeConfig, source: str, sensor: str) -> bool:
    if (stated := config.sensors.get(sensor)) and stated.type:
        return stated.type != "automatic"
    return source != "statestream" or bool(_WORKED_BY_PEOPLE.match(sensor))


class Silence:
    def __init__(self, site: Site, state: HomeState) -> None:
        self._site, self._state = site, state
        #: The start of the silence that a limit was learned for, and that limit.
        self._learned = (-math.inf, math.inf)

    def hear(self, arrival: Arrival) -> None:
        """A first state, or one repeated after a sensor was out of reach, is no movement."""
        config = self._site.config
        for time_s, name, value in arrival.events:
            sensor = self._state.sensors.setdefault(name, Heard(last_s=time_s))
            if math.isnan(value):
                continue
            before, sensor.value = sensor.value, value
            has_changed = value == 1 if before is None else {before, value} == {0, 1}
            if has_changed and shows_life(config, arrival.source, name):
                facts = config.facts.get(name)
                self.moved(time_s, name, facts.room if facts else None)

    def moved(self, time_s: float, by: str, room: str | None) -> None:
        last = self._state.movement
        if time_s > last.time_s or (not last.by and math.isfinite(time_s)):
            self._state.movement = LastMovement(time_s=time_s, by=by, room=room or None)

    def needs_limit(self, now_s: float) -> bool:
        since_s = self._state.movement.time_s
        return now_s - since_s > _LEARN_AFTER_S and self._learned[0] != since_s

    def learn(self, since_s: float, limit_s: float) -> None:
        self._learned = since_s, limit_s

    @property
    def alarm_at_s(self) -> float:
        """Time in a pause does not count."""
        since_s, fixed_s = self._state.movement.time_s, 3600 * self._site.config.alerts.silence_h
        if self._state.paused_until_s > since_s:
            return self._state.paused_until_s + fixed_s
        return since_s + min(fixed_s, self._learned[1] if self._learned[0] == since_s else math.inf)

    def check(self, now_s: float, *, is_heard: bool) -> None:
        """A home that cannot be heard has an alert of its own."""
        site, last = self._site, self._state.movement
        if now_s >= self.alarm_at_s and is_heard:
            text = f"There has been no movement since {site.when(last.time_s)}."
            text += f" The last was at: {last.room or last.by}." * bool(last.by)
            site.book.hold(site.home, AlertKind.SILENCE, "", last.time_s, text)
        elif (
            alert := site.book.held(site.home, AlertKind.SILENCE)
        ) and last.time_s > alert.since_s:
            site.book.mark(alert, Status.MOVING_AGAIN, has_ended=True)
