"""The messages of the Sensor Logger app."""

from collections import defaultdict
from typing import Any

import numpy as np

from harken.data.errors import HarkenError
from harken.data.samples import Samples
from harken.data.units import GRAVITY_MPS2, Kind
from harken.monitor.config.schema import WearableConfig
from harken.monitor.ingest.messages import Report, checked

_WATCH = "wrist motion"
#: For each of the app's sensors, what its axes' names start with, and what they hold.
_VECTORS = {
    "totalacceleration": {"": Kind.ACCELERATION},
    "accelerometer": {"": Kind.LINEAR_ACCELERATION},
    "gravity": {"": Kind.GRAVITY},
    "gyroscope": {"": Kind.ANGULAR_RATE},
    _WATCH: {
        "acceleration": Kind.LINEAR_ACCELERATION,
        "gravity": Kind.GRAVITY,
        "rotationRate": Kind.ANGULAR_RATE,
    },
}


def is_sensor_logger(content: Any) -> bool:
    return isinstance(content, dict) and "payload" in content


def read_sensor_logger(content: Any, wearable: WearableConfig | None) -> Report:
    """At the wrist it takes the watch's readings, and elsewhere the phone's."""
    if wearable is None:
        raise HarkenError("only a wearable sends Sensor Logger's messages")
    found = _vectors(content["payload"], from_watch=wearable.placement == "wrist")
    samples, sign = {}, -1.0 if wearable.platform == "ios" else 1.0
    if total := found.get(Kind.ACCELERATION):
        samples[Kind.ACCELERATION] = checked("totalacceleration", total, 1.0)
    elif linear := found.get(Kind.LINEAR_ACCELERATION):
        if not (gravity := found.get(Kind.GRAVITY)):
            raise HarkenError("Accelerometer has no gravity in it: also turn on Gravity in the app")
        pull = [np.interp(linear.time_s, gravity.time_s, axis) for axis in gravity.values.T]
        # A watch speaks in g, unless the app standardises its units.
        to_si = GRAVITY_MPS2 if np.linalg.norm(gravity.values[0]) < 3 else 1.0
        total = Samples(linear.time_s, sign * (linear.values + np.column_stack(pull)))
        samples[Kind.ACCELERATION] = checked("accelerometer", total, to_si)
    if spin := found.get(Kind.ANGULAR_RATE):
        samples[Kind.ANGULAR_RATE] = spin
    return Report(None, samples, {})


def _vectors(payload: Any, *, from_watch: bool) -> dict[Kind, Samples]:
    rows = defaultdict[Kind, list[list[float]]](list)
    try:
        for entry in payload:
            if (entry["name"] == _WATCH) == from_watch:
                for start, kind in _VECTORS.get(entry["name"], {}).items():
                    axes = (entry["values"][start + axis] for axis in ("XYZ" if start else "xyz"))
                    rows[kind].append([entry["time"] / 1e9, *map(float, axes)])
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise HarkenError(f"payload: not as Sensor Logger writes it ({error!s:.60})") from None
    tables = {kind: np.array(own) for kind, own in rows.items()}
    return {k: checked(k.value, Samples(t[:, 0], t[:, 1:]), 1.0) for k, t in tables.items()}
