"""The parts of a data set that training looks at, as cells on the grid."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from harken.data.arrays import Floats, Seconds
from harken.data.dataset import LabelledRecording
from harken.data.episodes import inside
from harken.methods.needs import Need, find_streams
from harken.motion.blocks import RATE_HZ
from harken.signals.context import Context
from harken.signals.grid import grid_pieces

_LONGEST_CELLS = 15 * 60 * RATE_HZ
_MARGIN_CELLS = 12 * RATE_HZ


@dataclass(frozen=True, eq=False)
class Stretch:
    """Cells without a gap. Those outside `own` are there as context, and belong to a neighbour."""

    item: LabelledRecording
    start_s: float
    cells: Floats
    own: slice

    @property
    def time_s(self) -> Seconds:
        """The middle of each cell."""
        return self.start_s + (np.arange(len(self.cells), dtype=np.float64) + 0.5) / RATE_HZ


def stretches(
    item: LabelledRecording, needs: Sequence[Need], wanted_s: Seconds
) -> Iterator[Stretch]:
    """Stretches of at most 15 minutes that cover the wanted spans. The rest is not kept."""
    origin_s = item.recording.start_s
    context = Context(before=_MARGIN_CELLS, after=_MARGIN_CELLS, step=_LONGEST_CELLS)
    for piece in grid_pieces(find_streams(item.recording, needs), RATE_HZ, origin_s):
        frame = context.push(piece)
        for first in range(frame.ready.start, frame.ready.stop, _LONGEST_CELLS):
            own = np.arange(first, min(first + _LONGEST_CELLS, frame.ready.stop))
            own = own[inside(origin_s + (frame.first + own + 0.5) / RATE_HZ, wanted_s)]
            if len(own) < RATE_HZ // 2:
                continue
            start = max(own[0] - _MARGIN_CELLS, 0)
            cells = frame.values[start : own[-1] + 1 + _MARGIN_CELLS].copy()
            start_s = origin_s + (frame.first + start) / RATE_HZ
            yield Stretch(item, start_s, cells, slice(own[0] - start, own[-1] + 1 - start))
