"""Training the default method for body-worn sensors."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import numpy as np
from sklearn.base import clone

from harken.data.arrays import Floats, Integers
from harken.data.dataset import Dataset
from harken.data.episodes import UNLABELLED
from harken.data.progress import progress
from harken.learning.committee_training import CommitteeClassifier
from harken.learning.states import States, learn_transitions
from harken.methods.decoding_choice import with_best_decoding
from harken.methods.inertial import Decoding, InertialRecognizer, StateModel, device_layouts
from harken.methods.labelled_stretches import (
    LabelledStretch,
    at_blocks,
    label_stretches,
    state_counts,
)
from harken.methods.needs import Need
from harken.motion.augmentation import Variation, VariedCopies
from harken.motion.blocks import BLOCK_CELLS
from harken.motion.devices import WornDevices

#: The mean cosine of directions that are about 30 degrees off their common one.
_SAME_WAY = 0.87
#: Who carries a device changes far less often than what they do, so more smoothing may be right.
_WALKER_WEIGHT = 0.1


@dataclass(frozen=True)
class InertialSettings:
    """The defaults were chosen with benchmarks/settings.py, on training people only."""

    #: None uses the device's axes, unless it was worn in many ways and ignoring them is better.
    any_orientation: bool | None = None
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


def train_inertial(
    dataset: Dataset, needs: Sequence[Need], settings: InertialSettings, seed: int
) -> InertialRecognizer:
    states, labelled = label_stretches(dataset, needs, settings.classifier.members)
    if dataset.target == "subject":
        settings = replace(settings, weights=(_WALKER_WEIGHT, *settings.weights))
    ways = [bool(settings.any_orientation)]
    if settings.any_orientation is None and _worn_in_different_ways(labelled, needs):
        ways.append(True)
    fitted = [
        _fit(states, labelled, needs, replace(settings, any_orientation=way), seed) for way in ways
    ]
    return max(fitted, key=lambda each: each[1])[0]


def _worn_in_different_ways(labelled: list[LabelledStretch], needs: Sequence[Need]) -> bool:
    """Whether gravity points different ways for the same state in different stretches."""
    accelerometers = [layout.acc for layout in device_layouts(needs)]
    states = max(int(each.states.max()) for each in labelled) + 1
    together, apart = np.zeros((states, len(accelerometers), 3)), np.zeros(len(accelerometers))
    for each in labelled:
        rows = np.flatnonzero(each.states != UNLABELLED)[::BLOCK_CELLS]
        sums = np.zeros_like(together)
        np.add.at(sums, each.states[rows], each.stretch.cells[rows][:, accelerometers, :3])
        together += sums
        apart += np.linalg.norm(sums, axis=-1).sum(axis=0)
    return bool((np.linalg.norm(together, axis=-1).sum(axis=0) < _SAME_WAY * apart).any())


def _fit(
    states: States,
    labelled: list[LabelledStretch],
    needs: Sequence[Need],
    settings: InertialSettings,
    seed: int,
) -> tuple[InertialRecognizer, float]:
    """A recognizer, and its merit on the examples left out."""
    sequences = [at_blocks(each.states) for each in labelled]
    counts = state_counts(sequences, len(states.label_of_state))
    features, targets, folds = _examples(labelled, needs, counts, settings, seed)
    classifier = clone(settings.classifier).set_params(random_state=seed)
    committee = classifier.fit(features, targets, folds).committee_

    # A phase of a very rare activity can go without examples.
    known = classifier.classes_
    transitions = learn_transitions(sequences, states.label_of_state)[np.ix_(known, known)]
    kept_labels, label_of_state = np.unique(states.label_of_state[known], return_inverse=True)
    labels = [states.labels[code] for code in kept_labels]
    recognizer = InertialRecognizer(
        labels,
        needs,
        bool(settings.any_orientation),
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
    decodings = [Decoding(weight, settings.still_share) for weight in settings.weights]
    return with_best_decoding(recognizer, labelled, truth_of_state, decodings, seed)


def _examples(
    labelled: list[LabelledStretch],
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
            sources = at_blocks(sources)
            kept = rng.random(len(sources)) < keep_chance[each.states[sources]]
            if kept.any():
                devices = WornDevices(layouts, any_orientation=bool(settings.any_orientation))
                if version % 3:
                    # People have nearly always walked before they sit; scripts seldom let them.
                    devices.assume_upright_known(cells)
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
