"""The keys of the config file, and what each may hold."""

from datetime import time
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    AnyUrl,
    BaseModel,
    ConfigDict,
    Field,
    HttpUrl,
    SecretStr,
    UrlConstraints,
    ValidationInfo,
)

from harken.data.clock import Clock
from harken.data.events import SensorFacts
from harken.data.names import is_one_line
from harken.monitor.alerts.sending import LOCAL_LOG


def _printable(text: str) -> str:
    if not is_one_line(text):
        raise ValueError("it holds a line break or another control character")
    return text


def _plain_topic(text: str) -> str:
    if set(text) & set("+#") or text.startswith("$") or "" in text.split("/"):
        raise ValueError("a topic takes no +, # or leading $, and no empty level")
    return text


def _beside_the_config(path: Path, info: ValidationInfo) -> Path:
    found = Path((info.context or {}).get("folder", ""), path)
    if not found.is_file():
        raise ValueError(f"there is no file {found}")
    return found


Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
Name = Annotated[str, Field(min_length=1, max_length=120), AfterValidator(_printable)]
Topic = Annotated[Name, AfterValidator(_plain_topic)]
File = Annotated[Path, Field(strict=False), AfterValidator(_beside_the_config)]
Token = Annotated[SecretStr, Field(min_length=16, strict=False)]
Secret = Annotated[SecretStr, Field(strict=False)]
TimeOfDay = Annotated[time, Field(strict=False)]
Positive = Annotated[float, Field(gt=0, le=1e6)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


class ServiceConfig(Table):
    name: Id | None = None
    host: str = "127.0.0.1"
    port: Annotated[int, Field(ge=1, le=65535)] = 8470
    public_url: HttpUrl | None = None
    tls_certificate: File | None = None
    tls_key: File | None = None
    database: Secret = SecretStr("harken.db")
    heartbeat_url: HttpUrl | None = None
    heartbeat_s: Positive = 60
    keep_samples_days: Positive = 7
    keep_events_days: Positive = 90
    notify: list[Name] = []


class MqttConfig(Table):
    url: Annotated[AnyUrl, UrlConstraints(allowed_schemes=["mqtt", "mqtts"], host_required=True)]
    username: str | None = None
    password: Secret | None = None
    ca_file: File | None = None
    lost_min: Positive = 2


class Rights(Table):
    homes: Literal["all"] | list[Id]
    manage: bool = False


class KeyConfig(Rights):
    token: Token


class UserConfig(Rights):
    password_hash: Secret


class ContactConfig(Table):
    urls: Annotated[list[Secret], Field(min_length=1)]


class AlertRules(Table):
    repeat_min: Positive = 3
    still_down_s: Annotated[float, Field(ge=20, le=600)] = 30
    silence_h: Positive = 12
    lost_min: Positive = 10
    not_worn_min: Positive = 60
    awake_from: TimeOfDay = time(9)
    awake_until: TimeOfDay = time(21)
    digest_at: TimeOfDay = time(18)


class PersonConfig(Table):
    name: Name | None = None
    model: str | None = None


class _Watching(Table):
    """What wearables and cameras share."""

    person: Id | None = None
    fall_model: str | None = None
    fall_threshold: Annotated[float, Field(gt=0, lt=1)] | None = None


class WearableConfig(_Watching):
    kind: Literal["wearable"]
    placement: Literal["waist", "wrist"] = "waist"
    token: Token | None = None
    acc_unit: Literal["m/s^2", "g", "mg"] = "m/s^2"
    gyr_unit: Literal["rad/s", "deg/s"] = "rad/s"
    platform: Literal["android", "ios", "ios-standardised"] = "android"


class CameraConfig(_Watching):
    kind: Literal["camera"]
    source: Secret
    room: Name | None = None
    ignore_zones: list[list[float]] = []


class HubConfig(Table):
    """Anything that reports a home's sensors in Harken's own message."""

    kind: Literal["hub"]
    token: Token | None = None


DeviceConfig = WearableConfig | CameraConfig | HubConfig


class SensorConfig(Table):
    room: Name | None = None
    type: Literal["motion", "door", "exit", "pressure", "automatic"] | None = None
    quiet_h: Positive | None = None


class HomeConfig(Table):
    name: Name | None = None
    timezone: ZoneInfo
    notify: Annotated[list[Name], Field(min_length=1)]
    topic: Topic | None = None
    zigbee2mqtt: Topic | None = None
    statestream: Topic | None = None
    home_assistant: Topic | None = None
    alerts: AlertRules = AlertRules()
    people: Annotated[dict[Id, PersonConfig], Field(min_length=1)] = {"resident": PersonConfig()}
    devices: dict[Id, Annotated[DeviceConfig, Field(discriminator="kind")]] = {}
    sensors: dict[Name, SensorConfig] = {}

    @cached_property
    def clock(self) -> Clock:
        return Clock(dated=True, zone=self.timezone)

    @cached_property
    def facts(self) -> dict[str, SensorFacts]:
        return {n: SensorFacts(s.type or "", s.room or "") for n, s in self.sensors.items()}

    @property
    def bridges(self) -> dict[str, str]:
        """The base topic of each system that speaks for its sensors."""
        bases = {"zigbee2mqtt": self.zigbee2mqtt, "statestream": self.statestream}
        return {name: base for name, base in bases.items() if base}

    def person_of(self, device: str) -> str:
        """Empty for a hub, and for a camera that several people share."""
        config = self.devices[device]
        if isinstance(config, HubConfig):
            return ""
        return config.person or (next(iter(self.people)) if len(self.people) == 1 else "")

    def takes_http(self, source: str) -> bool:
        """Whether it can be heard without the broker."""
        device = self.devices.get(source)
        return isinstance(device, CameraConfig) or bool(device and device.token)

    def name_of(self, person: str) -> str:
        return (self.people[person].name or person) if person in self.people else "Someone"


class Config(Table):
    service: ServiceConfig = ServiceConfig()
    mqtt: MqttConfig | None = None
    keys: dict[Id, KeyConfig] = {}
    users: dict[Id, UserConfig] = {}
    contacts: dict[Name, ContactConfig]
    homes: Annotated[dict[Id, HomeConfig], Field(min_length=1)]

    @property
    def name(self) -> str:
        """Tells this service from others on the same database and broker."""
        return self.service.name or next(iter(self.homes))

    @property
    def url(self) -> str:
        service = self.service
        if service.public_url:
            return str(service.public_url).rstrip("/")
        host = f"[{service.host}]" if ":" in service.host else service.host
        return f"http{'s' * bool(service.tls_certificate)}://{host}:{service.port}"

    @cached_property
    def contacts_without_address(self) -> list[str]:
        urls = {n: {u.get_secret_value() for u in c.urls} for n, c in self.contacts.items()}
        return [name for name, own in urls.items() if own == {LOCAL_LOG}]

    def topic_of(self, home: str) -> str:
        return self.homes[home].topic or f"harken/{home}"

    def title_of(self, home: str) -> str:
        return (self.homes[home].name or home) if home in self.homes else "Harken"
