"""Streaming for any computation that looks a bounded way back and ahead."""

from dataclasses import dataclass

import numpy as np

from harken.data.arrays import Floats
from harken.signals.resampling import Piece


@dataclass(frozen=True)
class Frame:
    """Rows of a run, of which those in `ready` have all the context that they will ever get."""

    first: int
    values: Floats
    ready: slice
    ends_run: bool

    @property
    def has_ready_rows(self) -> bool:
        return bool(self.ready.stop > self.ready.start)


class Context:
    """Holds back and repeats rows so that each is ready once, with its neighbours around it.

    A function of a frame that reaches at most `before` rows back and `after` rows ahead then gives
    the same answer however the run was cut into pieces. All three sizes count rows, and frames
    start at multiples of `step` from the start of their run.
    """

    def __init__(self, *, before: int, after: int, step: int = 1) -> None:
        self._before, self._after, self._step = before, after, step
        self._held: Floats | None = None
        self._done = 0

    def push(self, piece: Piece) -> Frame:
        values = piece.values if self._held is None else np.concatenate([self._held, piece.values])
        if piece.ends_run:
            ready = slice(self._done, len(values))
            self._held, self._done = None, 0
        else:
            stop = len(values) - self._after
            ready = slice(self._done, max(stop - stop % self._step, self._done))
            kept_from = max(ready.stop - self._before, 0)
            self._held, self._done = values[kept_from:].copy(), ready.stop - kept_from
        return Frame(piece.stop - len(values), values, ready, piece.ends_run)
