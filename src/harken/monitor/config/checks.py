"""What the keys of a config must have in common."""

import ipaddress
from collections.abc import Iterator
from itertools import pairwise

from harken.data.errors import listed
from harken.monitor.alerts.sending import is_deliverable
from harken.monitor.config.passwords import is_hash
from harken.monitor.config.schema import CameraConfig, Config, HubConfig, WearableConfig

#: The key at fault, and what is wrong with it.
Problem = tuple[str, str]


def problems_in(config: Config) -> Iterator[Problem]:
    for check in (_service, _contacts, _rights, _homes, _tokens, _topics):
        yield from check(config)


def _service(config: Config) -> Iterator[Problem]:
    service = config.service
    if bool(service.tls_certificate) != bool(service.tls_key):
        yield "service.tls_key", "a certificate and its key go together"
    try:
        everywhere = ipaddress.ip_address(service.host).is_unspecified
    except ValueError:
        yield "service.host", "give an IP address of this computer, such as 127.0.0.1"
    else:
        if everywhere and not service.public_url:
            yield "service.public_url", "it is needed with this host, for the link in an alert"
    if (mqtt := config.mqtt) and mqtt.url.username:
        yield "mqtt.url", "put the user and password in mqtt.username and mqtt.password"
    if mqtt and mqtt.ca_file and mqtt.url.scheme != "mqtts":
        yield "mqtt.url", "with a ca_file it must start with mqtts://"


def _contacts(config: Config) -> Iterator[Problem]:
    for name, contact in config.contacts.items():
        for number, url in enumerate(contact.urls, 1):
            if not is_deliverable(url.get_secret_value()):
                yield f"contacts.{name}.urls", f"number {number} is no address that Apprise takes"
    lists = {f"homes.{name}": home.notify for name, home in config.homes.items()}
    for place, names in (lists | {"service": config.service.notify}).items():
        if unknown := [name for name in names if name not in config.contacts]:
            yield f"{place}.notify", f"there is no contact {listed(unknown)}"


def _rights(config: Config) -> Iterator[Problem]:
    for table, holders in (("keys", config.keys), ("users", config.users)):
        for name, rights in holders.items():
            if rights.homes != "all" and (unknown := set(rights.homes) - set(config.homes)):
                yield f"{table}.{name}.homes", f"there is no home {listed(sorted(unknown))}"
    names: dict[str, str] = {}
    for name, user in config.users.items():
        if (first := names.setdefault(name.lower(), name)) != name:
            yield f"users.{name}", f"it differs from {first} only in case"
        if not is_hash(user.password_hash.get_secret_value()):
            yield f"users.{name}.password_hash", "give what `harken password` prints"


def _homes(config: Config) -> Iterator[Problem]:
    for name, home in config.homes.items():
        if not home.devices and not home.bridges:
            yield f"homes.{name}", "nothing watches it: add a device, zigbee2mqtt or statestream"
        if not config.mqtt:
            for each in [*home.bridges, *["home_assistant"] * bool(home.home_assistant)]:
                yield f"homes.{name}.{each}", "this needs an [mqtt] table"
        for own, device in home.devices.items():
            place = f"homes.{name}.devices.{own}"
            if own in {"zigbee2mqtt", "statestream"}:
                yield place, "that name is taken by the system of the same name"
            if not home.takes_http(own) and not config.mqtt:
                yield f"{place}.token", "it is needed, as there is no [mqtt] to send through"
            if not isinstance(device, HubConfig) and home.person_of(own) not in home.people:
                needed = device.person or isinstance(device, WearableConfig)
                yield from [(f"{place}.person", f"give one of {listed(home.people)}")] * bool(
                    needed
                )


def _tokens(config: Config) -> Iterator[Problem]:
    tokens = {f"keys.{name}.token": key.token for name, key in config.keys.items()}
    for name, home in config.homes.items():
        for own, device in home.devices.items():
            if not isinstance(device, CameraConfig) and device.token:
                tokens[f"homes.{name}.devices.{own}.token"] = device.token
    places: dict[str, str] = {}
    for place, token in tokens.items():
        if (first := places.setdefault(token.get_secret_value(), place)) != place:
            yield place, f"it is the same as {first}; each needs its own"


def _topics(config: Config) -> Iterator[Problem]:
    """A home may keep its bridges under its own prefix. Nothing else may overlap."""
    between_homes = []
    for name, home in config.homes.items():
        prefix, place = config.topic_of(name), f"homes.{name}.topic"
        bridges = [(f"{base}/", f"homes.{name}.{key}") for key, base in home.bridges.items()]
        yield from _overlaps(
            [*bridges, *((f"{prefix}/{s}/", place) for s in ("devices", "harken"))]
        )
        outside = [each for each in bridges if not each[0].startswith(f"{prefix}/")]
        between_homes += [(f"{prefix}/", place), *outside]
    yield from _overlaps(between_homes)


def _overlaps(prefixes: list[tuple[str, str]]) -> Iterator[Problem]:
    for (shorter, other), (longer, place) in pairwise(sorted(prefixes)):
        if longer.startswith(shorter):
            yield place, f"{longer[:-1]} overlaps {shorter[:-1]} of {other}"
