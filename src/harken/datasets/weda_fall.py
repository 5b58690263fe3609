"""WEDA-FALL: staged falls and daily activities of 25 people, 11 of them over 75, at the wrist."""

from fractions import Fraction

import polars as pl
from scipy.signal import resample_poly

from harken.data.arrays import Floats
from harken.data.dataset import Dataset, Source
from harken.data.recording import Recording, Signal
from harken.data.units import Kind
from harken.datasets.archives import Archive, numbers
from harken.datasets.trials import set_of_trials, trial

ARCHIVE = Archive(
    "weda-fall",
    "https://github.com/joaojtmarques/WEDA-FALL",
    other_names=("WEDA-FALL", "WEDA-FALL-main"),
)
SOURCE = Source(
    "weda-fall",
    "Recorded and labelled by Marques and Moreno (Sensors, 2023)",
    "No licence stated",
    "wrist",
)
#: Falls were recorded at about 40 Hz and the rest at about 50, so the rate would give them away.
_RATE_HZ = 25.0
_KINDS = {"accel": Kind.ACCELERATION, "gyro": Kind.ANGULAR_RATE}


def load() -> Dataset:
    streams: dict[tuple[str, str, str], list[Signal]] = {}
    falls_s = {}
    pattern = r"dataset/(?:fall_timestamps|50Hz/([DF]\d\d)/(U\d\d)_(R\d\d)_(accel|gyro))\.csv"
    for match, content in ARCHIVE.files(pattern):
        if match[1]:
            signal = _evenly(_KINDS[match[4]], numbers(match, content, 4, header_lines=1))
            streams.setdefault((match[1], match[2], match[3]), []).append(signal)
        else:
            falls_s = {name: (start, end) for name, start, end in pl.read_csv(content).rows()}
    trials = []
    for (activity, subject, repeat), signals in streams.items():
        signals.sort(key=lambda signal: signal.name)
        fall_s = falls_s[f"{activity}/{subject}_{repeat}"] if activity.startswith("F") else None
        trials.append(
            trial(Recording(f"{activity}_{subject}_{repeat}", tuple(signals)), subject, fall_s)
        )
    return set_of_trials(SOURCE, trials)


def _evenly(kind: Kind, table: Floats) -> Signal:
    """The times are those of bursts of arrival, so the samples are taken as evenly spread."""
    rate_hz = (len(table) - 1) / (table[-1, 0] - table[0, 0])
    up, down = Fraction(_RATE_HZ / rate_hz).limit_denominator(200).as_integer_ratio()
    values = resample_poly(table[:, 1:], up, down, padtype="edge")
    return Signal.evenly_sampled(kind, values, _RATE_HZ)
