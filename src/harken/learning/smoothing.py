"""Hidden Markov smoothing with a bounded look-ahead."""

import numpy as np

from harken.data.arrays import Floats, compiled
from harken.signals.context import Context
from harken.signals.resampling import Piece


@compiled
def _step(belief: Floats, matrix: Floats, out: Floats) -> None:
    """`out = belief @ matrix`, for a belief scaled to sum to one."""
    total = 0.0
    for i in range(len(belief)):
        total += belief[i]
        out[i] = 0
    for i in range(len(belief)):
        share = belief[i] / total
        for j in range(len(belief)):
            out[j] += share * matrix[i, j]


@compiled
def _smooth(
    evidence: Floats,
    count: int,
    expected: Floats,
    forwards: Floats,
    backwards: Floats,
    stride: int,
    lag: int,
    last_weight: float,
) -> Floats:
    """Posteriors of the first `count` rows. `expected` carries the forward pass between calls."""
    states = len(expected)
    posteriors = np.empty((count, states))
    for row in range(count):
        for i in range(states):
            posteriors[row, i] = expected[i] * evidence[row, i]
        _step(posteriors[row], forwards, expected)
    later, seen = np.empty(states), np.empty(states)
    for first in range(0, count, stride):
        horizon = min(first + stride + lag, len(evidence)) - 1
        for i in range(states):
            later[i] = evidence[horizon, i] ** (last_weight - 1)
        for row in range(horizon, first - 1, -1):
            for i in range(states):
                seen[i] = later[i] * evidence[row, i]
            if row < min(first + stride, count):
                for i in range(states):
                    posteriors[row, i] *= later[i]
            _step(seen, backwards, later)
    return posteriors


class Smoother:
    """The probability of each state at each row, given the run so far and a little of what follows.

    Rows are decided `stride` at a time, once `lag` more have been seen. The last row seen counts
    `last_weight` times, for evidence that itself looks ahead stands in for the rows to come.
    """

    def __init__(
        self, transitions: Floats, *, lag: int, stride: int = 1, last_weight: float = 1.0
    ) -> None:
        self._forwards = np.ascontiguousarray(transitions, np.float64)
        self._backwards = np.ascontiguousarray(transitions.T, np.float64)
        self._lag, self._stride, self._last_weight = lag, stride, float(last_weight)
        self._context = Context(before=0, after=lag, step=stride)
        self._expected = np.ones(len(transitions))

    def push(self, evidence: Piece) -> Piece:
        """From positive likelihoods to posteriors, both of shape (rows, states)."""
        frame = self._context.push(evidence)
        posteriors = _smooth(
            np.ascontiguousarray(frame.values, np.float64),
            frame.ready.stop,
            self._expected,
            self._forwards,
            self._backwards,
            self._stride,
            self._lag,
            self._last_weight,
        )
        if frame.ends_run:
            self._expected[:] = 1
        return Piece(
            frame.first, posteriors / posteriors.sum(axis=1, keepdims=True), frame.ends_run
        )
