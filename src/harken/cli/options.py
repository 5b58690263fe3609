"""Arguments and options that several commands share."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Command = Callable[..., None]


class Unlabelled(StrEnum):
    ignore = "ignore"
    other = "other"


class Split(StrEnum):
    person = "person"
    recording = "recording"
    time = "time"
    official = "official"
    random = "random"


class Target(StrEnum):
    activity = "activity"
    subject = "subject"


class Search(StrEnum):
    bat = "bat"
    arithmetic = "arithmetic"
    tpe = "tpe"
    random = "random"


Data = Annotated[
    str,
    Argument(
        metavar="DATA",
        help="A folder with a labels.csv, or a public set: uci-hapt, uci-har, sisfall, "
        "weda-fall, lara, uci-walking, whugait-1 to 4, ou-isir, casas, ordonez-a or -b, "
        "kasteren-a, sphere, urfall, utd-mhad.",
    ),
]
ModelName = Annotated[
    str, Argument(metavar="MODEL", help="A model file, or a bundled model: waist, wrist, camera.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Live = Annotated[
    bool, Option("--live", help="Decide each moment within 5 s, as a live tracker does.")
]
Report = Annotated[Path | None, Option(metavar="OUT.html", help="Also write a report.")]
ModelOutput = Annotated[
    Path, Option("-o", "--output", metavar="MODEL", help="The model file to write.")
]
Placement = Annotated[
    str | None, Option(metavar="TEXT", help="Where the device was worn; every prediction names it.")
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
    "fps": Annotated[
        float | None,
        Option(
            "--fps", metavar="HZ", help="The same for a camera's frames; a folder of them needs it."
        ),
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
        Option(
            metavar="ZONE",
            help="The home's zone, and that of timestamps that name none: Europe/Madrid, +01:00.",
        ),
    ],
    "date_order": Annotated[
        str | None, Option(metavar="ORDER", help="Of dates such as 01/02/2026: dmy, mdy or ymd.")
    ],
    "columns": Annotated[
        str | None,
        Option(
            metavar="NAMES",
            help="Name each column in turn (time,acc_x,acc_y,acc_z; - skips one), or some of them "
            "(time=Zeit,acc_x=ch1).",
        ),
    ],
    "device": Annotated[
        str | None, Option(metavar="NAME", help="Read only this device's streams.")
    ],
}


RUNNING = {
    "seed": Annotated[int | None, Option(help="Seed of everything random. [default: 0]")],
    "jobs": Annotated[
        int | None, Option(metavar="N", help="Processes to work in on this machine. [default: 1]")
    ],
    "cluster": Annotated[
        str | None, Option(metavar="ADDRESS", help="Work on the Dask scheduler at this address.")
    ],
}
LEARNING = {
    "method": Annotated[
        str | None,
        Option(
            metavar="NAME", help="default, boa-evchar, gru-ecnn, aoa-lstmae, rgbd-adl or ioht-hld."
        ),
    ],
    "settings": Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Fix one of the method's settings; repeatable."),
    ],
    "target": Annotated[
        Target | None, Option(help="Learn activities, or who is walking. [default: activity]")
    ],
    "unlabelled": Annotated[
        Unlabelled | None,
        Option(
            help="Leave unlabelled time out, or learn it as other. [default: ignore; other for "
            "home sensors alone]"
        ),
    ],
    "streams": Annotated[
        list[str] | None,
        Option(
            "--stream", metavar="NAME", help="Use only this stream: acc, events, video; repeatable."
        ),
    ],
    "any_orientation": Annotated[
        bool | None, Option("--any-orientation", help="Learn however the device is turned.")
    ],
    **RUNNING,
}


def takes(*groups: Mapping[str, object]) -> Callable[[Command], Command]:
    """Give a command these options. Those that the user gave reach its `**options` as in Python."""
    shared = {name: annotation for group in groups for name, annotation in group.items()}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_given(**arguments: Any) -> None:
            given = {k: v for k, v in arguments.items() if v is not None or k not in shared}
            if "settings" in given:
                given["settings"] = dict(each.partition("=")[::2] for each in given["settings"])
            command(**{k: v.value if isinstance(v, StrEnum) else v for k, v in given.items()})

        own = [p for p in signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]
        added = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            for name, annotation in shared.items()
        ]
        with_given.__signature__ = Signature([*own, *added])  # type: ignore[attr-defined]
        return with_given

    return decorate
