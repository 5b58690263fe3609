"""Training the default method for body-worn sensors."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import numpy as np
from sklearn.base import clone
from sklearn.metrics import f1_score

from harken.data.arrays import Floats, Integers
from harken.data.dataset import Dataset
from harken.data.episodes import UNLABELLED
from harken.data.errors import HarkenError, listed, warn
from harken.data.progress import progress
from harken.learning.calibration import Calibration
from harken.learning.committee import Committee
from harken.learning.committee_training import CommitteeClassifier
from harken.learning.states import States, learn_transitions
from harken.methods.folds import inner_folds
from harken.methods.inertial import (
    Decoder,
    Decoding,
    InertialRecognizer,
    StateModel,
    device_layouts,
)
from harken.methods.needs import Need
from harken.methods.stretches import Stretch, stretches
from harken.motion.augmentation import Variation, VariedCopies
from harken.motion.blocks import BLOCK_CELLS
from harken.motion.devices import BlockFeatures, WornDevices
from harken.signals.resampling import Piece

_MOST_LABELS = 1000
_MOST_CALIBRATION_BLOCKS = 60_000


@dataclass(frozen=True)
class InertialSettings:
    """The defaults were chosen with benchmarks/settings.py, on training people only."""

    any_orientation: bool = False
    #: Varied copies are added, and common activities thinned, to get about this many examples.
    examples: int = 120_000
    most_copies: int = 12
    variation: Variation = field(default_factory=Variation)
    classifier: CommitteeClassifier = field(default_factory=CommitteeClassifier)
    #: How far each state's share of the training time is divided out of its probability.
    prior_correction: float = 0.2
    #: Of these, each model keeps the one that does best on the people left out of its members.
    weights: tuple[float, ...] = (0.25, 0.4, 0.6)
    still_share: float = 0.4


@dataclass(frozen=True, eq=False)
class _Labelled:
    """A stretch with the state and the inner fold of each of its cells."""

    stretch: Stretch
    states: Integers
    folds: Integers


def train_inertial(
    dataset: Dataset, needs: Sequence[Need], settings: InertialSettings, seed: int
) -> InertialRecognizer:
    states, labelled = _label(dataset, needs, settings.classifier.members)
    sequences = [_at_blocks(each.states) for each in labelled]
    counts = _state_counts(sequences, len(states.label_of_state))
    features, targets, folds = _examples(labelled, needs, counts, settings, seed)
    classifier = clone(settings.classifier).set_params(random_state=seed)
    committee = classifier.fit(features, targets, folds).committee_

    # A phase of a very rare activity can go without examples.
    known = classifier.classes_
    transitions = learn_transitions(sequences, states.label_of_state)[np.ix_(known, known)]
    kept_labels, label_of_state = np.unique(states.label_of_state[known], return_inverse=True)
    labels = [states.labels[code] for code in kept_labels]
    if missing := sorted(set(dataset.activities) - set(labels)):
        warn(f"Too little data to learn {listed(missing)}.")
    recognizer = InertialRecognizer(
        labels,
        needs,
        settings.any_orientation,
        committee,
        StateModel(
            label_of_state.astype(np.int64),
            transitions / transitions.sum(axis=1, keepdims=True),
            -settings.prior_correction * np.log((counts[known] + 1) / counts.sum()),
        ),
        offline=Decoding(),
        live=Decoding(),
    )
    truth_of_state = np.full(len(counts) + 1, UNLABELLED)
    truth_of_state[known] = label_of_state
    return _with_decoding(recognizer, labelled, truth_of_state, settings, seed)


def _at_blocks(per_cell: Integers) -> Integers:
    """The value at the middle of each whole block."""
    return per_cell[BLOCK_CELLS // 2 :: BLOCK_CELLS][: len(per_cell) // BLOCK_CELLS]


def _state_counts(sequences: list[Integers], count: int) -> Integers:
    states = np.concatenate([np.empty(0, np.int64), *sequences])
    return np.bincount(states[states != UNLABELLED], minlength=count)


def _label(dataset: Dataset, needs: Sequence[Need], members: int) -> tuple[States, list[_Labelled]]:
    if len(dataset.activities) > _MOST_LABELS:
        raise HarkenError(f"{dataset.source.name}: more than {_MOST_LABELS} different labels.")
    states = States.of(dataset.activities, (item.episodes for item in dataset))
    found, per_cell = [], []
    for item in progress(dataset, "Resampling", len(dataset)):
        activities = item.episodes.activities
        for stretch in stretches(item, needs, activities.spans_s):
            time_s = stretch.time_s[stretch.own]
            codes = np.full(len(stretch.cells), UNLABELLED, np.int16)
            codes[stretch.own] = np.where(
                item.in_use(time_s), states.at(activities, time_s), UNLABELLED
            )
            if (_at_blocks(codes) != UNLABELLED).any():
                found.append(stretch)
                per_cell.append(codes)
    counts = _state_counts([_at_blocks(codes) for codes in per_cell], len(states.label_of_state))
    if (np.bincount(states.label_of_state, counts) >= members).sum() < 2:
        raise HarkenError(
            f"{dataset.source.name}: fewer than two activities have 2 s of data under their "
            "labels. "
            "Check that the labels' times fit the recordings, and that the sensor was working."
        )
    subjects, sizes = dataset.subjects, [len(codes) for codes in per_cell]
    person = np.repeat([subjects.index(stretch.item.subject) for stretch in found], sizes)
    label = np.r_[states.label_of_state, UNLABELLED][np.concatenate(per_cell)]
    folds = np.split(
        inner_folds(subjects, person, label, members).astype(np.int8), np.cumsum(sizes)[:-1]
    )
    return states, [_Labelled(*each) for each in zip(found, per_cell, folds, strict=True)]


def _examples(
    labelled: list[_Labelled],
    needs: Sequence[Need],
    counts: Integers,
    settings: InertialSettings,
    seed: int,
) -> tuple[Floats, Integers, Integers]:
    """Features, states and folds of the blocks of each stretch and of its varied copies."""
    versions = int(np.clip(round(settings.examples / counts.sum()), 3, settings.most_copies + 1))
    keep_chance = np.r_[_thinning(counts * versions, settings.examples), 0]
    layouts = device_layouts(needs)

    def of_stretch(number: int) -> list[tuple[Floats, Integers, Integers]]:
        each, rng = labelled[number], np.random.default_rng([seed, number])
        copies = VariedCopies(each.stretch.cells, layouts, settings.variation)
        examples = []
        for version in range(versions):
            as_recorded = each.stretch.cells, np.arange(len(each.states))
            cells, sources = copies.draw(rng) if version else as_recorded
            sources = _at_blocks(sources)
            kept = rng.random(len(sources)) < keep_chance[each.states[sources]]
            if kept.any():
                devices = WornDevices(layouts, any_orientation=settings.any_orientation)
                if settings.any_orientation and version % 2:
                    # As if the person had walked earlier, which scripts seldom let them.
                    devices.features(cells)
                features = devices.features(cells).values[kept]
                examples.append((features, each.states[sources[kept]], each.folds[sources[kept]]))
        return examples

    with ThreadPoolExecutor(2) as pool:
        done = progress(pool.map(of_stretch, range(len(labelled))), "Features", len(labelled))
        features, states, folds = zip(*(part for parts in done for part in parts), strict=True)
    return np.concatenate(features), np.concatenate(states), np.concatenate(folds)


def _thinning(counts: Integers, budget: int) -> Floats:
    """The share of each class to keep, cutting the largest first, to stay near the budget."""
    cap = float(counts.max())
    while np.minimum(counts, cap).sum() > 1.25 * budget:
        cap *= 0.9
    return np.minimum(cap / np.maximum(counts, 1), 1)


def _with_decoding(
    recognizer: InertialRecognizer,
    labelled: list[_Labelled],
    truth_of_state: Integers,
    settings: InertialSettings,
    seed: int,
) -> InertialRecognizer:
    """Choose and calibrate the decoding on answers from the members that left each block out."""
    answers = []
    for each in _some(labelled, seed):
        features = recognizer.devices().features(each.stretch.cells)
        probabilities = _left_out(recognizer.committee, features, _at_blocks(each.folds))
        answers.append((probabilities, features.moving, truth_of_state[_at_blocks(each.states)]))
    truth = np.concatenate([truth for *_, truth in answers])
    scored = truth != UNLABELLED

    def best_decoding(*, live: bool) -> Decoding:
        tried = {}
        for weight in settings.weights:
            # Live, the last block's own look-ahead counts as one whole observation.
            decoding = Decoding(weight, settings.still_share, 1 / weight if live else 1.0)
            decoder = Decoder(recognizer.states, decoding, live=live)
            said = [
                decoder.push(Piece(0, rows, True), moving).values for rows, moving, _ in answers
            ]
            tried[decoding] = np.concatenate(said)[scored]
        best = max(
            tried, key=lambda decoding: _merit(truth[scored], tried[decoding].argmax(axis=1))
        )
        return replace(best, calibration=Calibration.fit(tried[best], truth[scored]))

    return replace(recognizer, offline=best_decoding(live=False), live=best_decoding(live=True))


def _merit(truth: Integers, said: Integers) -> float:
    return float((truth == said).mean() + f1_score(truth, said, average="macro"))


def _some(labelled: list[_Labelled], seed: int) -> Iterator[_Labelled]:
    blocks = 0
    for index in np.random.default_rng(seed).permutation(len(labelled)):
        if blocks < _MOST_CALIBRATION_BLOCKS:
            blocks += len(labelled[index].states) // BLOCK_CELLS
            yield labelled[index]


def _left_out(committee: Committee, features: BlockFeatures, folds: Integers) -> Floats:
    probabilities = np.empty((len(folds), committee.output_biases.shape[-1]), np.float32)
    for member in np.unique(folds):
        rows = folds == member
        probabilities[rows] = committee.probabilities(features.values[rows], int(member))
    return probabilities
