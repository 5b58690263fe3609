"""An alert, and a message about one."""

import hashlib
import hmac
import secrets
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

#: In place of a home, for what concerns the whole service.
EVERY_HOME = ""


class AlertKind(StrEnum):
    FALL = "fall"
    POSSIBLE_FALL = "possible_fall"
    SILENCE = "silence"
    HOME_LOST = "home_lost"
    BROKER_LOST = "broker_lost"
    STORAGE = "storage"
    RECOGNITION = "recognition"
    UNUSABLE = "unusable"
    QUIET = "quiet"
    NOT_WORN = "not_worn"
    DEPARTURE = "departure"

    @property
    def is_urgent(self) -> bool:
        """The others are notices, which wait for the digest."""
        return self not in {AlertKind.QUIET, AlertKind.NOT_WORN, AlertKind.DEPARTURE}

    @property
    def is_fall(self) -> bool:
        return self in {AlertKind.FALL, AlertKind.POSSIBLE_FALL}


class Status(StrEnum):
    """What has become of its cause. Only a person closes an urgent alert."""

    NEW = ""
    STILL_DOWN = "still down"
    MOVING_AGAIN = "moving again"
    NO_DATA = "no data since"
    OVER = "over"


def id_of(*parts: object) -> str:
    """The same for the same cause, so that what is found again after a crash is stored once."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


@dataclass
class Alert:
    id: str
    service: str
    home: str
    person: str
    kind: AlertKind
    #: The device, sensor or day that it is about.
    subject: str
    text: str
    since_s: float
    raised_s: float
    #: When it is next told.
    repeat_s: float
    status: Status = Status.NEW
    #: When its cause was last followed.
    ended_s: float | None = None
    closed_s: float | None = None
    closed_by: str | None = None
    #: How often it has been told.
    rounds: int = 0
    #: As a person has judged it.
    is_real: bool | None = None
    judged_by: str | None = None
    #: What a camera saw of a fall: times, the picture's aspect, and the points of each body.
    poses: list[Any] = field(default_factory=list, repr=False)
    secret: str = field(default_factory=lambda: secrets.token_hex(16), repr=False)

    def __post_init__(self) -> None:
        self.kind, self.status = AlertKind(self.kind), Status(self.status)

    @property
    def is_open(self) -> bool:
        return self.closed_s is None

    @property
    def needs_answer(self) -> bool:
        return self.is_open and self.kind.is_urgent

    @property
    def is_false(self) -> bool:
        return self.is_real is False

    def signature_for(self, contact: str) -> str:
        """It lets this contact see and acknowledge this alert, and nothing else."""
        return hmac.new(self.secret.encode(), contact.encode(), "sha256").hexdigest()[:32]


@dataclass(frozen=True)
class Notification:
    id: str
    service: str
    home: str
    #: Empty for a digest.
    alert: str
    contact: str
    address: int
    title: str
    body: str
    urgent: bool
    created_s: float
    sent_s: float | None = None
