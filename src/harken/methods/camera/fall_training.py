"""Training the fall detector for cameras, on trajectories as they were and might have been."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from harken.data.dataset import Dataset, LabelledRecording
from harken.data.episodes import inside
from harken.data.errors import HarkenError
from harken.data.progress import progress
from harken.learning.linear import rising_logistic
from harken.methods.camera.examples import views_of
from harken.methods.camera.falls import DescentDetector
from harken.methods.needs import Need
from harken.vision.descents import Descents
from harken.vision.trajectories import Trajectory

_FEWEST_FALLS = 2
_FALL_MARGIN_S, _DOUBT_MARGIN_S = 0.5, 2.0
#: How much slower, and with every how many views, each recording is also learned.
_PACES = ((0.85, 1), (1.2, 1), (1.0, 2))
#: A fall this much slower is lying down on purpose.
_ON_PURPOSE = 3.0
#: A missed fall counts as this many false alarms. Poorer footage makes falls look less like falls.
_MISS_COST = 2.0


def train_descents(dataset: Dataset, need: Need, regularisation: float) -> DescentDetector:
    real: list[tuple[Trajectory, bool]] = []
    varied: list[tuple[Trajectory, bool]] = []
    for item in progress(dataset, "Descents", len(dataset)):
        real += _labelled(item, need)
        varied += [each for pace in _PACES for each in _labelled(item, need, *pace)]
        slowed = _labelled(item, need, _ON_PURPOSE) if item.falls else ()
        varied += [(path, False) for path, is_fall in slowed if is_fall]
    if not _FEWEST_FALLS <= sum(is_fall for _, is_fall in real) < len(real):
        raise HarkenError(
            f"{dataset.source.name}: a fall detector needs a body seen going down in at least "
            f"{_FEWEST_FALLS} labelled falls, and some sitting or bending down outside them. Add "
            "recordings, check the falls' times, or take the fall labels out to train activities "
            "alone."
        )
    # Being lost from view makes no fall safe, and staying down makes no bend a fall.
    varied += [(p.lost_half_way() if fell else p.staying_down(), fell) for p, fell in real + varied]
    features = np.array([path.features() for path, _ in real + varied])
    is_fall = np.array([fell for _, fell in real + varied])
    # Copies are no new evidence.
    weights = np.full(len(features), len(real) / len(features))
    even = rising_logistic(features, is_fall, weights, regularisation)
    return DescentDetector(need, replace(even, biases=even.biases + math.log(_MISS_COST)))


def _labelled(
    item: LabelledRecording, need: Need, slower: float = 1.0, every: int = 1
) -> Iterator[tuple[Trajectory, bool]]:
    """The deepest descent of each fall, and those that are clear of all falls."""
    views, finder, start_s = views_of(item, need), Descents(), item.recording.start_s
    paced = zip((views.time_s[::every] - start_s) * slower, views.items[::every], strict=True)
    descents = [each for time_s, scene in paced for each in finder.push(time_s, scene)]
    descents += finder.advance(math.inf)
    at_s = start_s + np.array([descent.time_s for descent in descents]) / slower
    for fall in item.falls:
        during = (at_s > fall.start_s - _FALL_MARGIN_S) & (at_s < fall.end_s + _FALL_MARGIN_S)
        if among := [descents[row].trajectory for row in np.flatnonzero(during)]:
            yield max(among, key=lambda path: path.depth), True
    doubtful_s = item.episodes.falls.spans_s + np.array([-_DOUBT_MARGIN_S, _DOUBT_MARGIN_S])
    for row in np.flatnonzero(item.in_use(at_s) & ~inside(at_s, doubtful_s)):
        yield descents[row].trajectory, False
