"""Harken's own message, and what any device's message comes to."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from harken.data.errors import HarkenError
from harken.data.samples import Samples
from harken.data.units import TO_SI, Kind
from harken.monitor.config.schema import Name, WearableConfig
from harken.readers.states import state_of

KINDS = {"acc": Kind.ACCELERATION, "gyr": Kind.ANGULAR_RATE, "mag": Kind.MAGNETIC_FIELD}
MAX_MESSAGE_BYTES = 2**20
LONGEST_MESSAGE_S = 600.0
#: Seconds since 1970 stay far below this, and milliseconds do not.
LATEST_S = 1e10
#: About 1,000 g, or 100,000 turns a minute.
_LARGEST_READING = 1e4


class Report(NamedTuple):
    """What a device said, in SI units and on its own clock."""

    time_s: float | None
    samples: Mapping[Kind, Samples]
    states: Mapping[str, float]


Rows = Annotated[
    list[list[float]],
    Field(
        default_factory=list,
        description="Rows of x, y, z; without rate_hz, of seconds after time, x, y, z.",
    ),
]


class Message(BaseModel):
    """A device's readings. An empty one only says that the device is alive."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    time: Annotated[float | None, Field(ge=0, description="Seconds, on any steady clock.")] = None
    rate_hz: Annotated[float | None, Field(ge=0.1, le=10_000)] = None
    acc: Rows
    gyr: Rows
    mag: Rows
    events: Annotated[
        dict[Name, bool | float | str | None],
        Field(
            default_factory=dict,
            max_length=500,
            description="Each sensor's state, or null if it is out of reach.",
        ),
    ]


def cause_of(error: ValidationError) -> str:
    first = error.errors(include_input=False, include_url=False)[0]
    place = ".".join(map(str, first["loc"]))[:80]
    return f"{place or 'the message'}: {first['msg']}"


def read_message(content: Any, wearable: WearableConfig | None) -> Report:
    message = Message.model_validate(content)
    if message.time is not None and message.time > LATEST_S:
        raise HarkenError("time: it must be in seconds, and looks like milliseconds or less")
    samples = {}
    for key, kind in KINDS.items():
        if rows := getattr(message, key):
            if wearable is None:
                raise HarkenError(f"{key}: only a wearable sends it")
            to_si = TO_SI[kind][getattr(wearable, f"{key}_unit", "uT")]
            samples[kind] = _samples(key, rows, message, to_si)
    states = {name: _state(name, value) for name, value in message.events.items()}
    return Report(message.time, samples, states)


def _samples(key: str, rows: Sequence[Sequence[float]], message: Message, to_si: float) -> Samples:
    if message.time is None:
        raise HarkenError(
            f"time: it is needed with {key}; seconds since the device started will do"
        )
    if set(map(len, rows)) != {3 if message.rate_hz else 4}:
        raise HarkenError(f"{key}: give rate_hz and rows of x, y, z, or rows of seconds, x, y, z")
    table = np.array(rows)
    after_s = np.arange(len(table)) / message.rate_hz if message.rate_hz else table[:, 0]
    return checked(key, Samples(message.time + after_s, table[:, -3:]), to_si)


def checked(key: str, samples: Samples, to_si: float) -> Samples:
    """In time order and in SI units."""
    if not np.abs(samples.values).max() < _LARGEST_READING / to_si:
        raise HarkenError(f"{key}: a value is too large to be a reading")
    if not (samples.time_s[1:] > samples.time_s[:-1]).all():
        samples = samples[np.unique(samples.time_s, return_index=True)[1]]
    first_s, last_s = float(samples.time_s[0]), float(samples.time_s[-1])
    if not 0 <= first_s <= last_s <= min(first_s + LONGEST_MESSAGE_S, LATEST_S):
        raise HarkenError(f"{key}: its times must lie within {LONGEST_MESSAGE_S:g} s")
    return Samples(samples.time_s, np.multiply(samples.values, to_si, dtype=np.float32))


def _state(sensor: str, value: bool | float | str | None) -> float:
    if (state := math.nan if value is None else state_of(str(value))) is None:
        raise HarkenError(f"events.{sensor}: give 1 or 0, on or off, a number, or null")
    return state
