"""Noticing devices, bridges and sensors that have stopped."""

import math

from harken.data.clock import DAY_S
from harken.data.errors import listed
from harken.monitor.alerts.alert import AlertKind
from harken.monitor.arrivals import Arrival
from harken.monitor.watching.site import Site
from harken.monitor.watching.state import Heard, HomeState

#: Zigbee devices on batteries report about once a day. Others may speak only of changes.
_ZIGBEE_QUIET_S, _OTHER_QUIET_S = 25 * 3600.0, 7.0 * DAY_S
_GAP_S, _GAPS_KEPT = 30.0, 20


def _note_heard(heard: Heard, now_s: float, usual_pause_s: float) -> None:
    if heard.ever and (heard.offline_s or now_s - heard.last_s > usual_pause_s):
        heard.gaps_s = [*heard.gaps_s, (heard.offline_s or heard.last_s, now_s)][-_GAPS_KEPT:]
    heard.last_s, heard.ever, heard.offline_s = now_s, True, None


class Liveness:
    def __init__(self, site: Site, state: HomeState, now_s: float) -> None:
        self._site, self._state, config = site, state, site.config
        known = state.sources
        state.sources = {
            name: known.get(name) or Heard(last_s=now_s, brokered=not config.takes_http(name))
            for name in (*config.devices, *config.bridges)
        }
        sensors = {name: Heard(last_s=now_s) for name in config.sensors} | state.sensors
        state.sensors = {
            name: heard
            for name, heard in sensors.items()
            if heard.source in state.sources or name in config.sensors
        }
        for alert in site.book.of(site.home):
            # A subject may be a part of a device, as in "hall picture".
            name = alert.subject
            is_known = name in state.sensors or name.partition(" ")[0] in state.sources
            if name and not is_known and not alert.kind.is_fall:
                site.book.end(site.home, alert.kind, alert.subject)

    def hear(self, arrival: Arrival) -> None:
        source, now_s = self._state.sources[arrival.source], arrival.received_s
        if now_s < source.last_s and source.ever:
            return
        if not arrival.retained and arrival.online is not False:
            _note_heard(source, now_s, self._usual_pause_s(arrival.source))
            source.brokered = arrival.brokered
        if arrival.online is not None:
            source.offline_s = None if arrival.online else source.offline_s or now_s
        for _, name, value in arrival.events:
            sensor = self._state.sensors.setdefault(name, Heard(last_s=now_s))
            sensor.source = arrival.source
            if math.isnan(value):
                sensor.offline_s = sensor.offline_s or now_s
        for name in arrival.heard:
            if heard := self._state.sensors.get(name):
                _note_heard(heard, now_s, math.inf)

    def _usual_pause_s(self, source: str) -> float:
        config = self._site.config
        if source in config.bridges:
            return math.inf
        return 60 * config.alerts.lost_min if config.devices[source].kind == "hub" else _GAP_S

    def is_lost(self, source: str, now_s: float) -> bool:
        config = self._site.config
        limit_s = _ZIGBEE_QUIET_S if source in config.bridges else 60 * config.alerts.lost_min
        return self._is_overdue(self._state.sources[source], limit_s, now_s)

    def is_quiet(self, sensor: str, now_s: float) -> bool:
        heard, stated = self._state.sensors[sensor], self._site.config.sensors.get(sensor)
        limit_s = _ZIGBEE_QUIET_S if heard.source in {"", "zigbee2mqtt"} else _OTHER_QUIET_S
        if stated and stated.quiet_h:
            limit_s = 3600 * stated.quiet_h
        return self._is_overdue(heard, limit_s, now_s)

    def _is_overdue(self, heard: Heard, limit_s: float, now_s: float) -> bool:
        offline_for_s = 0.0 if heard.offline_s is None else now_s - heard.offline_s
        return (
            now_s - heard.last_s > limit_s or offline_for_s > 60 * self._site.config.alerts.lost_min
        )

    def check(self, now_s: float, *, broker_is_away: bool) -> None:
        """One cause gives one alert: the broker before its homes, a bridge before its sensors."""
        site, sources = self._site, self._state.sources
        lost = [name for name in sources if self.is_lost(name, now_s)]
        if len(lost) < len(sources):
            site.book.end(site.home, AlertKind.HOME_LOST)
        if broker_is_away and any(heard.brokered for heard in sources.values()):
            return
        if len(lost) == len(sources):
            since_s = max(heard.offline_s or heard.last_s for heard in sources.values())
            text = f"Nothing has come from {listed(lost)} since {site.when(since_s)}."
            site.book.hold(
                site.home, AlertKind.HOME_LOST, "", since_s, f"{text} Nobody is watched."
            )
            return
        for name, heard in sources.items():
            self._note(name, heard, is_quiet=name in lost)
        for name, heard in self._state.sensors.items():
            if heard.source not in lost and name not in sources:
                self._note(name, heard, is_quiet=self.is_quiet(name, now_s))

    def _note(self, name: str, heard: Heard, *, is_quiet: bool) -> None:
        site = self._site
        if not is_quiet:
            site.book.end(site.home, AlertKind.QUIET, name)
        elif not site.book.held(site.home, AlertKind.QUIET, name):
            text = f"Nothing has come from {name} since {site.when(heard.last_s)}."
            site.book.hold(site.home, AlertKind.QUIET, name, heard.last_s, text)
