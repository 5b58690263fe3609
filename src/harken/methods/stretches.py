"""The parts of a data set that training looks at, as cells on the grid."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from harken.data.arrays import Floats, Seconds
from harken.data.dataset import LabelledRecording
from harken.data.episodes import inside
from harken.methods.needs import Need, find_signals
from harken.motion.blocks import RATE_HZ
from harken.signals.context import Context
from harken.signals.grid import grid_pieces

_LONGEST_S, _MARGIN_S = 15 * 60, 12


@dataclass(frozen=True, eq=False)
class Stretch:
    """Cells without a gap. Those outside `own` are there as context, and belong to a neighbour."""

    item: LabelledRecording
    start_s: float
    cells: Floats
    own: slice
    rate_hz: int

    @property
    def time_s(self) -> Seconds:
        """The middle of each cell."""
        return self.start_s + (np.arange(len(self.cells), dtype=np.float64) + 0.5) / self.rate_hz


def stretches(
    item: LabelledRecording, needs: Sequence[Need], wanted_s: Seconds, rate_hz: int = RATE_HZ
) -> Iterator[Stretch]:
    """Stretches of at most 15 minutes that cover the wanted spans. The rest is not kept."""
    origin_s, longest, margin = item.recording.start_s, _LONGEST_S * rate_hz, _MARGIN_S * rate_hz
    context = Context(before=margin, after=margin, step=longest)
    for piece in grid_pieces(find_signals(item.recording, needs), rate_hz, origin_s):
        frame = context.push(piece)
        for first in range(frame.ready.start, frame.ready.stop, longest):
            own = np.arange(first, min(first + longest, frame.ready.stop))
            own = own[inside(origin_s + (frame.first + own + 0.5) / rate_hz, wanted_s)]
            if len(own) < rate_hz // 2:
                continue
            start = max(own[0] - margin, 0)
            cells = frame.values[start : own[-1] + 1 + margin].copy()
            start_s = origin_s + (frame.first + start) / rate_hz
            yield Stretch(item, start_s, cells, slice(own[0] - start, own[-1] + 1 - start), rate_hz)
