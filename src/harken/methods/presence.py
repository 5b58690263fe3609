"""The activities of a model that only detects falls: `other` wherever there is data."""

from collections.abc import Iterator, Sequence

import numpy as np

from harken.data.arrays import Floats
from harken.data.samples import Samples
from harken.methods.alignment import AlignedListener, Source
from harken.methods.camera.listener import ClipListener
from harken.methods.contract import Beliefs, Listener
from harken.methods.needs import Need, kinds_by_name
from harken.motion.blocks import RATE_HZ
from harken.signals.grid import Grid


def presence_listener(needs: Sequence[Need], start_s: float, *, live: bool) -> Listener:
    def of(need: Need) -> Listener:
        if need.kind.from_camera:
            return ClipListener.of_presence(start_s)
        return _SignalPresence(need, start_s, live=live)

    def any_of(rows: Sequence[Floats | None]) -> Floats:
        return next(each for each in rows if each is not None)

    if len(needs) == 1:
        return of(needs[0])
    return AlignedListener([Source([need], of(need)) for need in needs], any_of, start_s, live=live)


class _SignalPresence:
    def __init__(self, need: Need, start_s: float, *, live: bool) -> None:
        self._grid = Grid(kinds_by_name([need]), RATE_HZ, start_s, live=live)

    def push(self, stream: str, samples: Samples) -> None:
        self._grid.push(stream, samples)

    def advance(self, now_s: float) -> None:
        self._grid.advance(now_s)

    def pull(self) -> Iterator[Beliefs]:
        for piece in self._grid.pull():
            edges_s = self._grid.time_s(np.array(sorted({piece.first, piece.stop})))
            run_end_s = float(edges_s[-1]) if piece.ends_run else None
            yield Beliefs(edges_s[:-1], edges_s[1:], np.ones((len(edges_s) - 1, 1)), run_end_s)
