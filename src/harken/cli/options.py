"""Arguments and options that several commands share."""

from collections.abc import Callable
from enum import StrEnum
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, TypeVar

from typer import Argument, Option

Command = TypeVar("Command", bound=Callable[..., None])


class Unlabelled(StrEnum):
    ignore = "ignore"
    other = "other"


class Split(StrEnum):
    person = "person"
    recording = "recording"
    time = "time"
    official = "official"
    random = "random"


Data = Annotated[
    str,
    Argument(
        metavar="DATA",
        help="A folder with a labels.csv, or a public set: uci-hapt, uci-har, sisfall, "
        "weda-fall, sphere.",
    ),
]
ModelName = Annotated[
    str, Argument(metavar="MODEL", help="A model file, or a bundled model: waist, wrist.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Live = Annotated[
    bool, Option("--live", help="Decide each moment within 5 s, as a live tracker does.")
]
Report = Annotated[Path | None, Option(metavar="OUT.html", help="Also write a report.")]
Seed = Annotated[int, Option(help="Seed of everything random.")]
UnlabelledTime = Annotated[
    Unlabelled, Option(help="Leave unlabelled time out, or learn it as other.")
]
AnyOrientation = Annotated[
    bool, Option("--any-orientation", help="Learn activities however the device is turned.")
]
FallThreshold = Annotated[
    float | None,
    Option(
        metavar="P",
        help="The chance of a fall that raises an alarm. Lower misses fewer and errs more. "
        "[default: 0.5]",
    ),
]

#: The reader's options, by their keyword in Python.
READING = {
    "rate_hz": Annotated[
        float | None,
        Option("--rate", metavar="HZ", help="Take the samples as evenly spaced at this rate."),
    ],
    "acc_unit": Annotated[
        str | None, Option(metavar="UNIT", help="Unit of acceleration: m/s^2, g or mg.")
    ],
    "gyr_unit": Annotated[
        str | None, Option(metavar="UNIT", help="Unit of angular rate: rad/s or deg/s.")
    ],
    "time_unit": Annotated[
        str | None, Option(metavar="UNIT", help="Unit of plain times: s, ms, us or ns.")
    ],
    "timezone": Annotated[
        str | None,
        Option(metavar="ZONE", help="Zone of timestamps that name none, such as Europe/Madrid."),
    ],
    "device": Annotated[
        str | None, Option(metavar="NAME", help="Read only this device's streams.")
    ],
}


def reads_files(command: Command) -> Command:
    """Give a command the reader's options in place of its `**reading`."""
    own = [
        each for each in signature(command).parameters.values() if each.kind is not each.VAR_KEYWORD
    ]
    shared = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in READING.items()
    ]
    command.__signature__ = Signature([*own, *shared])  # type: ignore[attr-defined]
    return command
