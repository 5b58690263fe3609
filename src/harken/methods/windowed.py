"""A classifier of windows as a recognizer: each 0.64 s gets the answer for the window around it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from harken.data.samples import Samples
from harken.learning.curves import LearningCurve
from harken.learning.stored import Arrays
from harken.methods.calibrated import Calibrated
from harken.methods.contract import Beliefs
from harken.methods.needs import Need, kinds_by_name
from harken.methods.published import published_classifier
from harken.methods.windows import WINDOW_CELLS, WINDOW_RATE_HZ, windows_at
from harken.signals.context import Context
from harken.signals.grid import Grid

_HOP_CELLS = WINDOW_CELLS // 4


@dataclass(frozen=True, eq=False)
class WindowRecognizer:
    method: str
    labels: Sequence[str]
    needs: Sequence[Need]
    trained: Calibrated
    any_orientation = False

    @property
    def curves(self) -> Mapping[str, LearningCurve]:
        return self.trained.curves

    def listen(self, start_s: float, *, live: bool) -> "WindowListener":
        return WindowListener(self, start_s, live=live)

    def to_stored(self) -> tuple[dict[str, Any], Arrays]:
        return self.trained.to_stored()

    @staticmethod
    def from_stored(
        method: str,
        labels: Sequence[str],
        needs: Sequence[Need],
        settings: dict[str, Any],
        arrays: Arrays,
    ) -> "WindowRecognizer":
        stored = settings, arrays, (WINDOW_CELLS, 3 * len(needs)), len(labels)
        trained = Calibrated.from_stored(published_classifier(method), *stored)
        return WindowRecognizer(method, labels, needs, trained)


class WindowListener:
    def __init__(self, recognizer: WindowRecognizer, start_s: float, *, live: bool) -> None:
        self._recognizer = recognizer
        self._grid = Grid(kinds_by_name(recognizer.needs), WINDOW_RATE_HZ, start_s, live=live)
        # At either end of a run, a window reaches its whole length to one side.
        self._context = Context(
            before=WINDOW_CELLS, after=WINDOW_CELLS - _HOP_CELLS, step=_HOP_CELLS
        )

    def push(self, stream: str, samples: Samples) -> None:
        self._grid.push(stream, samples)

    def advance(self, now_s: float) -> None:
        self._grid.advance(now_s)

    def pull(self) -> Iterator[Beliefs]:
        for piece in self._grid.pull():
            frame = self._context.push(piece)
            if not frame.has_ready_rows:
                continue
            firsts = np.arange(frame.ready.start, frame.ready.stop, _HOP_CELLS)
            windows = windows_at(frame.values, firsts + _HOP_CELLS // 2)
            said = self._recognizer.trained(windows)
            edges_s = self._grid.time_s(frame.first + np.r_[firsts, frame.ready.stop])
            run_end_s = float(edges_s[-1]) if frame.ends_run else None
            yield Beliefs(edges_s[:-1], edges_s[1:], said, run_end_s)
