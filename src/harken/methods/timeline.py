"""From class probabilities to episodes that tile the time."""

from collections.abc import Sequence

import numpy as np

from harken.data.arrays import Floats, Integers, Seconds
from harken.data.episodes import NO_DATA, Episode
from harken.methods.contract import Beliefs

#: Streams seldom start or stop together. Less missing time than this at either end is no gap.
_SLIVER_S = 0.5
#: Confidence is summed in whole millionths, so that the order of adding cannot matter.
_MILLION = 1_000_000


def _crossings(
    last: tuple[float, Floats], middles_s: Seconds, probabilities: Floats, rows: Integers
) -> tuple[Integers, Seconds]:
    """For rows with a new label: the one before, and where the two's probabilities cross."""
    before_s, before, after = middles_s[rows - 1], probabilities[rows - 1], probabilities[rows]
    if not rows[0]:
        before_s[0], before[0] = last
    each, old, new = np.arange(len(rows)), before.argmax(axis=1), after.argmax(axis=1)
    lead, lag = before[each, old] - before[each, new], after[each, new] - after[each, old]
    return old, before_s + (lead / (lead + lag)).clip(0.1, 0.9) * (middles_s[rows] - before_s)


class Timeline:
    """Joins rows with the same most likely label, and fills the time between runs with `no_data`.

    An episode's confidence is the mean probability of its label.
    """

    def __init__(self, labels: Sequence[str], start_s: float) -> None:
        self._labels = labels
        self._start_s = self._open_from_s = self._known_until_s = start_s
        #: The middle and the probabilities of the last row of a run that has not ended.
        self._last: tuple[float, Floats] | None = None
        self._rows = self._millionths = 0

    @property
    def current(self) -> Episode:
        """The episode under way, as far as it is known."""
        if self._last is None:
            return Episode(self._open_from_s, self._known_until_s, NO_DATA)
        return self._episode(int(self._last[1].argmax()), self._known_until_s)

    def push(self, beliefs: Beliefs) -> list[Episode]:
        """The episodes that these rows bring to an end."""
        ended = self._add_rows(beliefs) if len(beliefs.probabilities) else []
        if beliefs.run_end_s is not None and self._last is not None:
            ended.append(self._close(int(self._last[1].argmax()), beliefs.run_end_s))
            self._last, self._known_until_s = None, beliefs.run_end_s
        return ended

    def finish(self, end_s: float) -> list[Episode]:
        """The time without data at the end, if there is any."""
        nothing_yet = self._open_from_s == self._start_s
        if end_s - self._open_from_s > (0 if nothing_yet else _SLIVER_S):
            return [Episode(self._open_from_s, end_s, NO_DATA)]
        return []

    def _add_rows(self, beliefs: Beliefs) -> list[Episode]:
        ended = []
        probabilities, middles_s = beliefs.probabilities, (beliefs.start_s + beliefs.end_s) / 2
        if self._last is None:
            run_start_s = float(beliefs.start_s[0])
            if run_start_s - self._start_s > _SLIVER_S:
                ended.append(Episode(self._open_from_s, run_start_s, NO_DATA))
                self._open_from_s = run_start_s
            self._last = (middles_s[0], probabilities[0])
        best = probabilities.argmax(axis=1)
        # Held rows count by the millisecond, so it makes no difference where one is cut in two.
        if beliefs.held:
            sizes = self._ms(beliefs.end_s) - self._ms(beliefs.start_s)
        else:
            sizes = np.ones_like(best)
        millionths = np.rint(probabilities.max(axis=1) * _MILLION).astype(np.int64)
        rows, totals = (
            np.concatenate([[0], each.cumsum()]) for each in (sizes, sizes * millionths)
        )
        changes = np.flatnonzero(best != np.append(self._last[1].argmax(), best[:-1]))
        counted = 0
        if len(changes):
            olds, crossings_s = _crossings(self._last, middles_s, probabilities, changes)
            ends_s = beliefs.start_s[changes] if beliefs.held else crossings_s
            for row, old, end_s in zip(
                changes.tolist(), olds.tolist(), ends_s.tolist(), strict=True
            ):
                self._count(rows[row] - rows[counted], totals[row] - totals[counted])
                ended.append(self._close(old, end_s))
                counted = row
        self._count(rows[-1] - rows[counted], totals[-1] - totals[counted])
        self._last = middles_s[-1], probabilities[-1]
        self._known_until_s = float(beliefs.end_s[-1] if beliefs.held else middles_s[-1])
        return ended

    def _ms(self, time_s: Seconds) -> Integers:
        return np.ceil(np.round(time_s - self._start_s, 4) * 1000).astype(np.int64)

    def _count(self, rows: int, millionths: int) -> None:
        self._rows += int(rows)
        self._millionths += int(millionths)

    def _episode(self, label: int, end_s: float) -> Episode:
        confidence = self._millionths / max(self._rows, 1) / _MILLION
        return Episode(self._open_from_s, end_s, self._labels[label], confidence)

    def _close(self, label: int, end_s: float) -> Episode:
        episode = self._episode(label, end_s)
        self._open_from_s, self._rows, self._millionths = end_s, 0, 0
        return episode
