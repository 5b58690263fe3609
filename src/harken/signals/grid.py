"""Several streams on one grid, for as long as all of them have data."""

import math
from collections import deque
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from harken.data.arrays import Integers, Seconds
from harken.data.errors import HarkenError
from harken.data.recording import Signal, interleave
from harken.data.samples import Samples
from harken.data.units import Kind
from harken.signals.dead_sensor import DeadSensorFilter
from harken.signals.resampling import Piece, Resampler


class _Lane:
    """One stream's way from samples to the pieces that wait for the other streams."""

    def __init__(self, kind: Kind, rate_hz: float, *, live: bool) -> None:
        # A gyroscope at rest may rightly read zero for hours.
        self._filter = DeadSensorFilter(live=live) if kind is Kind.ACCELERATION else None
        self._resampler = Resampler(rate_hz)
        self._unseen: list[Samples] = []
        self.now_s = -math.inf
        self.passed_s = -math.inf
        self.waiting: deque[Piece] = deque()

    def push(self, samples: Samples) -> None:
        self._unseen.append(samples)
        self.advance(samples.time_s[-1])

    def advance(self, now_s: float) -> None:
        self.now_s = max(self.now_s, now_s)

    def catch_up(self) -> None:
        """All that has come goes through at once, as a few samples cost as much as thousands."""
        samples, self._unseen, self.passed_s = Samples.join(self._unseen), [], self.now_s
        if self._filter:
            samples = Samples.join([self._filter.push(samples), self._filter.advance(self.now_s)])
            self.passed_s = self._filter.passed_until_s(self.now_s)
        self.waiting += self._resampler.push(samples)
        self.waiting += self._resampler.advance(self.passed_s)

    def discard_before(self, cell: int) -> None:
        while self.waiting and self.waiting[0].stop <= cell:
            self.waiting.popleft()


class Grid:
    """Resamples streams as they arrive and joins them into pieces of shape (cells, streams, 4)."""

    def __init__(
        self, kinds: Mapping[str, Kind], rate_hz: float, origin_s: float, *, live: bool
    ) -> None:
        self.rate_hz, self.origin_s = rate_hz, origin_s
        self._lanes = {name: _Lane(kind, rate_hz, live=live) for name, kind in kinds.items()}
        self._next = 0
        self._in_run = False

    def time_s(self, cells: Integers | int) -> Seconds:
        """The time at which cells begin."""
        return np.asarray(self.origin_s + cells / self.rate_hz, np.float64)

    def push(self, stream: str, samples: Samples) -> None:
        """Add samples in time order. A stream that this grid does not hold is passed over."""
        lane = self._lanes.get(stream)
        if lane is None or not len(samples):
            return
        # Whole microseconds, so that a clock's origin leaves no trace in the rounding.
        time_s = np.round(samples.time_s - self.origin_s, 6)
        if not (time_s[0] >= max(lane.now_s, 0) and (time_s[1:] >= time_s[:-1]).all()):
            raise HarkenError(f"{stream}: samples must come in time order, and not in the past.")
        lane.push(Samples(time_s, np.array(samples.values, np.float32, order="C")))

    def advance(self, now_s: float) -> None:
        """Take note that no stream will bring a sample earlier than `now_s`."""
        after_s = float(np.rint((now_s - self.origin_s) * 1e6)) / 1e6
        for lane in self._lanes.values():
            lane.advance(after_s)

    def pull(self) -> Iterator[Piece]:
        """What has become complete, in one piece for each run, as each piece costs its reader."""
        run: list[Piece] = []
        for piece in self._complete_pieces():
            run.append(piece)
            if piece.ends_run:
                yield _joined(run)
                run = []
        if run:
            yield _joined(run)

    def _complete_pieces(self) -> Iterator[Piece]:
        lanes = list(self._lanes.values())
        for lane in lanes:
            lane.catch_up()
        while True:
            if self._in_run and any(self._run_has_ended(lane) for lane in lanes):
                self._in_run = False
                yield Piece(self._next, np.empty((0, len(lanes), 4), np.float32), True)
            for lane in lanes:
                lane.discard_before(self._next)
            if not all(lane.waiting for lane in lanes):
                self._discard_what_cannot_be_joined()
                return
            heads = [lane.waiting[0] for lane in lanes]
            first = max(self._next, *(head.first for head in heads))
            stop = min(head.stop for head in heads)
            self._next = max(first, stop)
            if stop > first:
                self._in_run = True
                rows = [head.values[first - head.first : stop - head.first] for head in heads]
                yield Piece(first, np.stack(rows, axis=1), False)

    def _run_has_ended(self, lane: _Lane) -> bool:
        for piece in lane.waiting:
            if piece.stop > self._next:
                return False
            if piece.ends_run:
                return True
        return False

    def _discard_what_cannot_be_joined(self) -> None:
        """While one stream is silent, the others must not pile up."""
        if self._in_run:
            return
        # A resampler holds back at most two seconds: its last sample and the gap after it.
        silent_s = max(lane.passed_s for lane in self._lanes.values() if not lane.waiting) - 2
        if math.isfinite(silent_s):
            for lane in self._lanes.values():
                lane.discard_before(math.floor(silent_s * self.rate_hz))


def _joined(run: Sequence[Piece]) -> Piece:
    values = run[0].values if len(run) == 1 else np.concatenate([each.values for each in run])
    return Piece(run[0].first, values, run[-1].ends_run)


def grid_pieces(streams: dict[str, Signal], rate_hz: float, origin_s: float) -> Iterator[Piece]:
    """Whole signals through a grid."""
    kinds = {name: stream.kind for name, stream in streams.items()}
    grid = Grid(kinds, rate_hz, origin_s, live=False)
    for name, chunk in interleave(streams):
        grid.advance(chunk.time_s[0])
        grid.push(name, chunk)
        yield from grid.pull()
    grid.advance(math.inf)
    yield from grid.pull()
