"""From impacts to fall alerts, and what becomes of the person after each."""

from collections.abc import Iterable, Mapping

from harken.data.episodes import Episode
from harken.methods.alarms import Alarms, fall_episode
from harken.methods.contract import Impact
from harken.monitor.alerts.alert import Alert, AlertKind, Status
from harken.monitor.watching.devices import Camera, Wearable
from harken.monitor.watching.site import Site
from harken.monitor.watching.worn_falls import Findings

_FOLLOWED_S = 3600.0
#: Data that ends sooner after a fall says nothing of getting up.
_ENOUGH_S = 15.0


class Falls:
    def __init__(self, site: Site, stored: Iterable[tuple[str, Episode]]) -> None:
        """`stored` has each recent fall with its person, so that none is found twice."""
        self._site = site
        self._alarms = {person: Alarms(0.0) for person in ("", *site.config.people)}
        for person, fall in stored:
            self._alarms.get(person, Alarms(0.0)).among([Impact(fall.start_s, fall.confidence)])
        alerts = site.book.of(site.home)
        self._followed = {a.id: a for a in alerts if a.kind.is_fall and a.ended_s is None}

    def judge(self, device: str, source: Wearable | Camera, found: Findings) -> list[Episode]:
        """Raises the alerts, and gives the falls."""
        site, config = self._site, self._site.config
        person = config.person_of(device)
        room = getattr(config.devices[device], "room", None)
        likely = (impact for impact in found.impacts if impact.probability >= source.threshold)
        falls = list(map(fall_episode, self._alarms[person].among(likely)))
        for fall in falls:
            what = f"{config.name_of(person)} has fallen" + f" ({room})" * bool(room)
            text = f"{what} at {site.when(fall.start_s)}."
            alert = self._raise(AlertKind.FALL, device, fall.start_s, text)
            if isinstance(source, Camera):
                site.book.illustrate(alert, source.poses_around(fall.start_s))
        for time_s in found.cut_off_s:
            text = (
                f"{config.name_of(person)} may have fallen at {site.when(time_s)}: {device} took a "
                "hard impact, and then sent nothing."
            )
            self._raise(AlertKind.POSSIBLE_FALL, device, time_s, text)
        return falls

    def _raise(self, kind: AlertKind, device: str, time_s: float, text: str) -> Alert:
        site = self._site
        alert = site.book.add_fall(
            site.home, kind, device, time_s, text, site.config.person_of(device)
        )
        if alert.ended_s is None:
            self._followed[alert.id] = alert
        return alert

    def follow(self, devices: Mapping[str, Wearable | Camera], now_s: float) -> None:
        for alert in list(self._followed.values()):
            status = self._status(alert, devices.get(alert.subject), now_s)
            has_ended = status is Status.MOVING_AGAIN or now_s > alert.raised_s + _FOLLOWED_S
            self._site.book.mark(alert, status, has_ended=has_ended)
            if has_ended:
                del self._followed[alert.id]

    def _status(self, alert: Alert, device: Wearable | Camera | None, now_s: float) -> Status:
        wait_s = self._site.config.alerts.still_down_s
        known_s = 0.0
        if isinstance(device, Wearable):
            device.catch_up()
        if device:
            if device.movement.is_up_after(alert.since_s):
                return Status.MOVING_AGAIN
            known_s = device.movement.known_until_s - alert.since_s
        if known_s >= wait_s:
            return Status.STILL_DOWN
        if alert.status is Status.NEW and now_s - alert.raised_s >= wait_s:
            return Status.STILL_DOWN if known_s >= _ENOUGH_S else Status.NO_DATA
        return alert.status

    def forget(self, person: str) -> None:
        self._followed = {key: a for key, a in self._followed.items() if a.person != person}
        self._alarms[person] = Alarms(0.0)
