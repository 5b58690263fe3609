"""Alerts for a device that is in contact, and yet protects nobody."""

from datetime import datetime

from harken.monitor.alerts.alert import AlertKind
from harken.monitor.watching.activities import Activities
from harken.monitor.watching.devices import Camera, Wearable
from harken.monitor.watching.site import Site

_MISSED_S = 30.0


def check_device(
    site: Site, name: str, device: Wearable | Camera, sent_s: float, now_s: float
) -> None:
    """`sent_s` is when it last gave anything to look at, or the start."""
    person, fault = site.config.person_of(name), device.fitness.fault
    since_s = device.fitness.since_s
    is_empty = now_s - sent_s > 60 * site.config.alerts.lost_min
    if is_empty and isinstance(device, Wearable):
        fault, since_s = "its messages hold no acceleration", sent_s
    if fault:
        text = f"Falls cannot be told from {name} since {site.when(since_s)}: {fault}."
        site.book.hold(site.home, AlertKind.UNUSABLE, name, since_s, text, person)
    elif device.fitness.is_known:
        site.book.end(site.home, AlertKind.UNUSABLE, name)
    if isinstance(device, Wearable):
        _check_worn(site, name, device, now_s)
    elif is_empty:
        # A dark room is no emergency.
        text = f"The picture of {name} has been blank since {site.when(sent_s)}."
        site.book.hold(site.home, AlertKind.QUIET, f"{name} picture", sent_s, text)
    elif device.sent_s == sent_s:
        site.book.end(site.home, AlertKind.QUIET, f"{name} picture")


def check_streams(site: Site, person: str, activities: Activities, now_s: float) -> None:
    """A model that was trained with a gyroscope gives nothing from a phone that sends none."""
    for (device, kind), lag_s in activities.lags_s(now_s).items():
        if lag_s > _MISSED_S:
            text = (
                f"The activities of {site.config.name_of(person)} are not recognised: their model "
                f"needs {kind.description}, and {device} sends none."
            )
            site.book.hold(site.home, AlertKind.QUIET, f"{device} {kind}", now_s, text, person)
        else:
            site.book.end(site.home, AlertKind.QUIET, f"{device} {kind}")


def _check_worn(site: Site, name: str, device: Wearable, now_s: float) -> None:
    config, rules, since_s = site.config, site.config.alerts, device.unworn_since_s
    if since_s is None:
        alert = site.book.held(site.home, AlertKind.NOT_WORN, name)
        if alert and device.movement.stirred_s > alert.since_s:
            site.book.end(site.home, AlertKind.NOT_WORN, name)
        return
    now = config.clock.moment(now_s)
    woke_s = datetime.combine(now.date(), rules.awake_from, config.timezone).timestamp()
    is_awake = rules.awake_from <= now.time() < rules.awake_until
    if is_awake and now_s - max(since_s, woke_s) >= 60 * rules.not_worn_min:
        person = config.person_of(name)
        text = f"{config.name_of(person)} has not worn {name} since {site.when(since_s)}."
        site.book.hold(site.home, AlertKind.NOT_WORN, name, since_s, text, person)
