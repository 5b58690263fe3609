"""Choosing and calibrating how a recognizer decodes, on the people left out of its members."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from sklearn.metrics import f1_score

from harken.data.arrays import Floats, Integers
from harken.data.episodes import UNLABELLED
from harken.learning.calibration import Calibration
from harken.learning.committee import Committee
from harken.methods.inertial import Decoder, Decoding, InertialRecognizer
from harken.methods.labelled_stretches import LabelledStretch, at_blocks
from harken.motion.blocks import BLOCK_CELLS
from harken.motion.devices import BlockFeatures
from harken.signals.resampling import Piece

_MOST_CALIBRATION_BLOCKS = 60_000


def with_best_decoding(
    recognizer: InertialRecognizer,
    labelled: list[LabelledStretch],
    truth_of_state: Integers,
    decodings: Sequence[Decoding],
    seed: int,
) -> tuple[InertialRecognizer, float]:
    """The recognizer with the best of `decodings`, and that one's accuracy plus macro F1."""
    answers = []
    for each in _some(labelled, seed):
        features = recognizer.devices().features(each.stretch.cells)
        probabilities = _left_out(recognizer.committee, features, at_blocks(each.folds))
        answers.append((probabilities, features.moving, truth_of_state[at_blocks(each.states)]))
    truth = np.concatenate([truth for *_, truth in answers])
    scored = truth != UNLABELLED

    def best_decoding(*, live: bool) -> tuple[Decoding, float]:
        tried = {}
        for each in decodings:
            # Live, the last block's own look-ahead counts as one whole observation.
            decoding = replace(each, last_weight=1 / each.weight) if live else each
            decoder = Decoder(recognizer.states, decoding, live=live)
            said = [
                decoder.push(Piece(0, rows, True), moving).values for rows, moving, _ in answers
            ]
            tried[decoding] = np.concatenate(said)[scored]
        merits = {each: _merit(truth[scored], tried[each].argmax(axis=1)) for each in tried}
        best = max(merits, key=merits.__getitem__)
        return replace(best, calibration=Calibration.fit(tried[best], truth[scored])), merits[best]

    (offline, merit), (live, _) = best_decoding(live=False), best_decoding(live=True)
    return replace(recognizer, offline=offline, live=live), merit


def _merit(truth: Integers, said: Integers) -> float:
    return float((truth == said).mean() + f1_score(truth, said, average="macro"))


def _some(labelled: list[LabelledStretch], seed: int) -> Iterator[LabelledStretch]:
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
