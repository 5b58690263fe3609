"""Kinds of signal and their units. Inside Harken every signal is SI."""

import math
from enum import StrEnum

GRAVITY_MPS2 = 9.80665


class Kind(StrEnum):
    ACCELERATION = "acceleration"
    LINEAR_ACCELERATION = "linear_acceleration"
    ANGULAR_RATE = "angular_rate"
    MAGNETIC_FIELD = "magnetic_field"
    #: As a phone estimates it. The reader adds it to the acceleration that it was taken from.
    GRAVITY = "gravity"
    EVENTS = "events"
    VIDEO = "video"
    DEPTH = "depth"
    OTHER = "other"

    @property
    def description(self) -> str:
        return {
            Kind.ACCELERATION: "acceleration with gravity",
            Kind.LINEAR_ACCELERATION: "acceleration without gravity",
            Kind.ANGULAR_RATE: "angular rate",
            Kind.MAGNETIC_FIELD: "magnetic field",
            Kind.GRAVITY: "gravity alone",
            Kind.EVENTS: "home sensor events",
            Kind.VIDEO: "colour video",
            Kind.DEPTH: "16-bit depth frames",
            Kind.OTHER: "values in an unknown unit",
        }[self]

    @property
    def unit(self) -> str | None:
        return "mm" if self is Kind.DEPTH else next(iter(TO_SI.get(self, ())), None)

    @property
    def is_worn(self) -> bool:
        return self in TO_SI

    @property
    def from_camera(self) -> bool:
        return self in {Kind.VIDEO, Kind.DEPTH}


_SHORT_NAMES = {
    Kind.ACCELERATION: "acc",
    Kind.LINEAR_ACCELERATION: "linear_acc",
    Kind.ANGULAR_RATE: "gyr",
    Kind.MAGNETIC_FIELD: "mag",
}


def stream_name(device: str, kind: Kind) -> str:
    short = _SHORT_NAMES.get(kind, kind.value)
    return f"{device}_{short}" if device else short


_ACCELERATION = {"m/s^2": 1.0, "g": GRAVITY_MPS2, "mg": GRAVITY_MPS2 / 1000}

#: The factor from each accepted unit to the SI unit, which stands first.
TO_SI: dict[Kind, dict[str, float]] = {
    Kind.ACCELERATION: _ACCELERATION,
    Kind.LINEAR_ACCELERATION: _ACCELERATION,
    Kind.GRAVITY: _ACCELERATION,
    Kind.ANGULAR_RATE: {"rad/s": 1.0, "deg/s": math.pi / 180},
    Kind.MAGNETIC_FIELD: {"T": 1.0, "uT": 1e-6, "gauss": 1e-4},
}

TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
