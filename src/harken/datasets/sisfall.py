"""SisFall: staged falls and daily activities of 38 people, 15 of them over 60, at the waist."""

import math

import numpy as np

from harken.data.dataset import Dataset, Source
from harken.data.errors import warn
from harken.data.recording import Recording, Signal
from harken.data.units import GRAVITY_MPS2, Kind
from harken.datasets.archives import Archive, numbers
from harken.datasets.trials import set_of_trials, trial

ARCHIVE = Archive(
    "sisfall", "the authors of doi:10.3390/s17010198", other_names=("SisFall_dataset",)
)
LABELS = Archive("sisfall-labels", "Musci et al., 2018", other_names=("SisFall_enhanced",))
SOURCE = Source(
    "sisfall",
    "Recorded by Sucerquia, López and Vargas-Bonilla (Sensors, 2017); falls timed by Musci et "
    "al. (2018)",
    "No licence stated",
    "waist",
)
_RATE_HZ = 200.0
_MPS2_PER_COUNT = GRAVITY_MPS2 * 32 / 8192
_RAD_PER_S_PER_COUNT = math.radians(4000 / 65536)
_FALLING = 2
# The person is taken from the folder, as one file's name has the wrong one.
_TRIAL = r"(S[AE]\d\d)/([DF]\d\d)_S[AE]\d\d_(R\d\d)\.txt"


def load() -> Dataset:
    falls_s = _timed_falls()
    trials = []
    for match, content in ARCHIVE.files(_TRIAL):
        (subject, activity, repeat), counts = match.groups(), numbers(match, content, 9)
        streams = (
            Signal.evenly_sampled(Kind.ACCELERATION, counts[:, :3], _RATE_HZ, _MPS2_PER_COUNT),
            Signal.evenly_sampled(
                Kind.ANGULAR_RATE, counts[:, 3:6], _RATE_HZ, _RAD_PER_S_PER_COUNT
            ),
        )
        fall_s = None
        if activity.startswith("F"):
            peak_s = float(np.linalg.norm(counts[:, :3], axis=1).argmax() / _RATE_HZ)
            fall_s = falls_s.get(match.groups(), (max(peak_s - 0.25, 0), peak_s + 0.25))
        trials.append(trial(Recording(f"{activity}_{subject}_{repeat}", streams), subject, fall_s))
    if not falls_s:
        warn("sisfall-labels was not found, so each fall is placed at its trial's hardest impact.")
    return set_of_trials(SOURCE, trials)


def _timed_falls() -> dict[tuple[str, ...], tuple[float, float]]:
    falls_s = {}
    for match, content in LABELS.files(_TRIAL.replace("[DF]", "F")) if LABELS.find() else ():
        falling = np.flatnonzero(numbers(match, content, 1) == _FALLING)
        if len(falling):
            falls_s[match.groups()] = (
                float(falling[0] / _RATE_HZ),
                float((falling[-1] + 1) / _RATE_HZ),
            )
    return falls_s
