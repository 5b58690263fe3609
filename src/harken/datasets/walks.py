"""Public recordings of walking, each with what a reference system measured."""

import io
import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from harken.data.arrays import Floats, Seconds
from harken.data.recording import Recording, Signal
from harken.data.samples import Samples
from harken.data.units import TO_SI, Kind
from harken.datasets.archives import Archive, numbers

IPOL = Archive("ipol-gait", "https://www.ipol.im/pub/art/2023/497/")
OXFORD = Archive(
    "oxford-steps", "the Oxford Step Counter's DataSet repository (Salvi et al., 2018)"
)
MOBILISED = Archive("mobilised-lab", "the example_data folder of mobgap's repository")

_RATE_HZ = 100.0


class ReferenceBout(NamedTuple):
    start_s: float
    end_s: float
    cadence_spm: float
    speed_mps: float
    stride_length_m: float


@dataclass(frozen=True, eq=False)
class Walk:
    recording: Recording
    subject: str
    height_m: float | None = None
    #: Above the floor.
    sensor_height_m: float | None = None
    steps: int | None = None
    contacts_s: Seconds = field(default_factory=lambda: np.empty(0))
    #: Where `contacts_s` is complete and exact, as starts and ends.
    scored_s: Seconds = field(default_factory=lambda: np.empty((0, 2)))
    bouts: tuple[ReferenceBout, ...] = ()


def load_ipol() -> list[Walk]:
    """Voisard et al., IPOL 2023: 10 m there and back, lower back, heel strikes from the feet."""
    signals, notes = {}, {}
    for match, content in IPOL.files(r"(\d+)-(\d+)(_lb\.txt|(?:_meta)?\.json)"):
        trial = int(match[1]), int(match[2])
        if match[3].endswith("json"):
            notes[trial] = json.loads(content)
        else:
            signals[trial] = numbers(match, content, 10, header_lines=2)
    walks = []
    for (person, number), rows in sorted(signals.items()):
        note = notes[person, number]
        # Packets are dropped, and the events follow their counter.
        time_s = (rows[:, 0] - rows[0, 0]) / _RATE_HZ
        streams = (
            _signal(Kind.ACCELERATION, time_s, rows[:, 1:4], "m/s^2"),
            _signal(Kind.ANGULAR_RATE, time_s, rows[:, 4:7], "rad/s"),
        )
        strikes = [strike for _, strike in note["LeftFootEvents"] + note["RightFootEvents"]]
        (start, end), (turn_start, turn_end) = note["TrialBoundaries"], note["UTurnBoundaries"]
        walks.append(
            Walk(
                Recording(f"{person}-{number}", streams),
                str(person),
                note["Height"] / 100 if note["Height"] > 0 else None,
                contacts_s=np.sort(strikes) / _RATE_HZ,
                scored_s=np.array([[start, turn_start], [turn_end, end]]) / _RATE_HZ,
            )
        )
    return walks


def load_oxford() -> list[Walk]:
    """Salvi et al., 2018: a phone in six places, and the count of a device on the feet."""
    walks = []
    for match, content in OXFORD.files(r"validation/(user(\d)_[a-z]+)_\d+\.csv"):
        rows = numbers(match, content, 7)
        signal = _signal(Kind.ACCELERATION, (rows[:, 0] - rows[0, 0]) / 1e9, rows[:, 1:4], "m/s^2")
        steps = int(rows[-1, 5] - rows[0, 5])
        walks.append(Walk(Recording(match[1], (signal,)), match[2], steps=steps))
    return sorted(walks, key=lambda walk: walk.recording.name)


def load_mobilised() -> list[Walk]:
    """Mobilise-D: straight walks and simulated daily life, lower back, against INDIP."""
    from scipy.io import loadmat

    files = {}
    for match, content in MOBILISED.files(r"lab/(\w+)/(\d+)/(data|infoForAlgo)\.mat"):
        loaded = loadmat(io.BytesIO(content), simplify_cells=True)
        files[match[1] + match[2], match[3]] = loaded[match[3]]["TimeMeasure1"]
    return [
        _mobilised_trial(f"{person}-{test}-{name}", person, trial, files[person, "infoForAlgo"])
        for person in sorted({person for person, _ in files})
        for test, trials in files[person, "data"].items()
        for name, trial in trials.items()
    ]


def _mobilised_trial(name: str, person: str, trial: dict[str, Any], body: dict[str, Any]) -> Walk:
    back = trial["SU"]["LowerBack"]
    time_s = np.arange(len(back["Acc"]), dtype=np.float64) / _RATE_HZ
    streams = (
        _signal(Kind.ACCELERATION, time_s, back["Acc"], "g"),
        _signal(Kind.ANGULAR_RATE, time_s, back["Gyr"], "deg/s"),
    )
    periods = trial["Standards"].get("INDIP", {}).get("ContinuousWalkingPeriod", [])
    periods = [periods] if isinstance(periods, dict) else list(periods)
    contacts_s = np.concatenate([np.empty(0), *(each["InitialContact_Event"] for each in periods)])
    keys = ("Start", "End", "Cadence", "WalkingSpeed", "AverageStrideLength")
    bouts = tuple(ReferenceBout(*(float(each[key]) for key in keys)) for each in periods)
    return Walk(
        Recording(name, streams),
        person,
        body["Height"] / 100,
        body["SensorHeight"] / 100,
        contacts_s=contacts_s[np.isfinite(contacts_s)],
        scored_s=np.array([bout[:2] for bout in bouts]).reshape(-1, 2),
        bouts=bouts,
    )


def _signal(kind: Kind, time_s: Floats, values: Floats, unit: str) -> Signal:
    samples = Samples(time_s.astype(np.float64), values.astype(np.float32))
    return Signal(kind, samples, TO_SI[kind][unit])
