"""The extreme learning machine, with input weights that the bat algorithm may pick."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from harken.data.arrays import Floats, Integers, Mask
from harken.learning.classifier import Classifier
from harken.learning.stored import Arrays, StoredArrays
from harken.scoring.inner_folds import held_out_rows
from harken.search.bat import BatOptimizer

#: Outputs lie near 0 and 1. Times this, their softmax is about as sure as it is right.
_SHARPNESS = 8.0
#: The search may halve or double the number of units.
_SIZE_RANGE = 2.0
_MOST_ROWS_IN_SEARCH = 4000


def _hidden(inputs: Floats, weights: Floats, biases: Floats) -> Floats:
    """The sigmoid, by way of NumPy's much faster tanh."""
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * (inputs @ weights + biases)))


@dataclass(frozen=True, eq=False)
class ElmWeights(StoredArrays):
    #: Shape (features, units).
    input_weights: Floats
    biases: Floats
    #: Shape (units, classes).
    output_weights: Floats

    def __post_init__(self) -> None:
        (features, units), classes = self.input_weights.shape, self.output_weights.shape[-1]
        self._require(
            np.float64,
            input_weights=(features, units),
            biases=(units,),
            output_weights=(units, classes),
        )

    def outputs(self, inputs: Floats) -> Floats:
        return _hidden(inputs, self.input_weights, self.biases) @ self.output_weights


class ExtremeLearningMachine(Classifier):
    """A random sigmoid layer, whose output weights come in closed form from ridge regression.

    With `generations` above zero, `bats` pick the layer's weights and its size, from half to
    twice `units`, by the error on held-out rows. Those rows then stay out of the output weights.
    """

    def __init__(
        self,
        *,
        units: int = 150,
        regularisation: float = 0.1,
        generations: int = 0,
        bats: int = 8,
        random_state: int | None = 0,
    ) -> None:
        self.units = units
        self.regularisation = regularisation
        self.generations = generations
        self.bats = bats
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`groups` says who is in each row, so that the search is judged on other people."""
        inputs, codes = self._training_set(X, y, 2)
        features = inputs.astype(np.float64)
        # One spread for all, or a feature that is nearly always zero would be blown up.
        mean, spread = features.mean(axis=0), float(np.sqrt(features.var(axis=0).sum())) or 1.0

        def machine(layer: Floats, rows: Integers) -> ElmWeights:
            """From numbers between -1 and 1, a row a unit, with its bias last."""
            weights = layer[:, :-1].T * (2 / spread)
            return self._solve(weights, layer[:, -1] - mean @ weights, features[rows], codes[rows])

        if not self.generations:
            rng = np.random.default_rng(self.random_state)
            layer = rng.uniform(-1, 1, (self.units, features.shape[1] + 1))
            self.weights_ = machine(layer, np.arange(len(codes)))
            return self

        held_out = held_out_rows(codes, groups)
        train, check = _some(~held_out), _some(held_out)
        targets, shape = self._one_hot(codes[check]), (-1, features.shape[1] + 1)

        def layer_at(position: Floats) -> Floats:
            return position[1:].reshape(shape)[: round(self.units * _SIZE_RANGE ** position[0])]

        def error(position: Floats) -> float:
            outputs = machine(layer_at(position), train).outputs(features[check])
            wrong = (outputs.argmax(axis=1) != codes[check]).mean()
            # Few held-out rows are wrong, so the error rate alone would leave many ties.
            return float(wrong + np.square(outputs - targets).sum(axis=1).mean())

        bounds = np.ones(1 + round(self.units * _SIZE_RANGE) * shape[1])
        search = BatOptimizer(
            -bounds,
            bounds,
            population=self.bats,
            generations=self.generations,
            seed=self.random_state,
        ).minimize(error)
        self.search_history_ = search.history
        self.weights_ = machine(layer_at(search.best_position), np.flatnonzero(~held_out))
        return self

    def _one_hot(self, codes: Integers) -> Floats:
        return np.equal.outer(codes, np.arange(len(self.classes_))).astype(np.float64)

    def _solve(
        self, weights: Floats, biases: Floats, inputs: Floats, codes: Integers
    ) -> ElmWeights:
        hidden = _hidden(inputs, weights, biases)
        gram = hidden.T @ hidden + self.regularisation * np.eye(len(biases))
        return ElmWeights(weights, biases, np.linalg.solve(gram, hidden.T @ self._one_hot(codes)))

    def decision_values(self, X: ArrayLike) -> Floats:
        """The regression's outputs, shape (rows, classes)."""
        inputs = self._inputs(X, 2)
        return self.weights_.outputs(inputs)

    def predict_proba(self, X: ArrayLike) -> Floats:
        return np.asarray(softmax(_SHARPNESS * self.decision_values(X), axis=1))

    def to_arrays(self, prefix: str) -> Arrays:
        return self.weights_.to_arrays(prefix)

    def restore(self, arrays: Arrays, prefix: str) -> Self:
        """Take the place of `fit`, for the classes 0, 1 and so on."""
        self.weights_ = ElmWeights.from_arrays(arrays, prefix)
        self.n_features_in_ = len(self.weights_.input_weights)
        self.classes_ = np.arange(self.weights_.output_weights.shape[1])
        return self


def _some(chosen: Mask) -> Integers:
    rows = np.flatnonzero(chosen)
    return rows[:: len(rows) // _MOST_ROWS_IN_SEARCH + 1]
