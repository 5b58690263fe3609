"""Episodes: the one shape of labels going in and predictions coming out."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from harken.data.arrays import Integers, Mask, Seconds

FALL = "fall"
OTHER = "other"
NO_DATA = "no_data"
#: A camera works, and finds nobody.
NOT_SEEN = "not_seen"
#: A worn device lies somewhere.
NOT_WORN = "not_worn"
#: These say nothing of what the person did.
BLANK = frozenset({NO_DATA, NOT_SEEN, NOT_WORN})

#: What `label_at` gives for a time that no episode covers.
UNLABELLED = -1


class Episode(NamedTuple):
    start_s: float
    end_s: float
    label: str
    confidence: float = 1.0

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s


class Episodes(tuple[Episode, ...]):
    """Episodes in the order of their starts. Falls lie over the activities."""

    def __new__(cls, episodes: Iterable[Episode] = ()) -> "Episodes":
        return super().__new__(cls, sorted(episodes))

    @property
    def activities(self) -> "Episodes":
        return Episodes(episode for episode in self if episode.label != FALL)

    @property
    def falls(self) -> "Episodes":
        return Episodes(episode for episode in self if episode.label == FALL)

    @property
    def spans_s(self) -> Seconds:
        """Starts and ends, shape (n, 2)."""
        return np.array([episode[:2] for episode in self], np.float64).reshape(-1, 2)

    def within(self, start_s: float, end_s: float) -> "Episodes":
        """Cut to this time."""
        return Episodes(
            e._replace(start_s=max(e.start_s, start_s), end_s=min(e.end_s, end_s))
            for e in self
            if e.end_s > start_s and e.start_s < end_s
        )

    def under(self, cover: Episode) -> "Episodes":
        """With this one in place of whatever was there."""
        before, after = self.within(-np.inf, cover.start_s), self.within(cover.end_s, np.inf)
        return Episodes([*before, cover, *after])

    def index_at(self, time_s: Seconds) -> Integers:
        """Which episode covers each of the sorted times. Where episodes nest, the shorter wins."""
        found = np.full(len(time_s), UNLABELLED)
        spans_s = self.spans_s
        rows = np.searchsorted(time_s, spans_s)
        covering = np.flatnonzero(rows[:, 1] > rows[:, 0])
        for index in covering[np.argsort(-np.diff(spans_s[covering])[:, 0], kind="stable")]:
            found[rows[index, 0] : rows[index, 1]] = index
        return found

    def label_at(self, time_s: Seconds, labels: Sequence[str]) -> Integers:
        """The position in `labels` of the label at each of the sorted times."""
        position = {label: number for number, label in enumerate(labels)}
        codes = [position.get(episode.label, UNLABELLED) for episode in self]
        return np.array([*codes, UNLABELLED])[self.index_at(time_s)]

    def seconds_by_label(self) -> dict[str, float]:
        totals: dict[str, float] = {}
        for episode in self:
            totals[episode.label] = totals.get(episode.label, 0.0) + episode.duration_s
        return dict(sorted(totals.items(), key=lambda item: -item[1]))


def inside(time_s: Seconds, spans_s: Seconds) -> Mask:
    """Whether each time lies in any of the spans, which may overlap."""
    started = np.searchsorted(np.sort(spans_s[:, 0]), time_s, side="right")
    return started > np.searchsorted(np.sort(spans_s[:, 1]), time_s, side="right")


def union(spans_s: Seconds) -> Seconds:
    """The time that spans cover, as sorted spans that do not touch."""
    starts, ends = np.sort(spans_s[:, 0]), np.sort(spans_s[:, 1])
    apart = np.flatnonzero(starts[1:] > ends[:-1])
    return np.column_stack([np.r_[starts[:1], starts[apart + 1]], np.r_[ends[apart], ends[-1:]]])


def intersection(spans_s: Seconds, others_s: Seconds) -> Seconds:
    return difference(spans_s, difference(spans_s, others_s))


def difference(spans_s: Seconds, without_s: Seconds) -> Seconds:
    """The time that lies in some of the first spans and in none of the second."""
    edges_s = np.unique(np.concatenate([spans_s, without_s]))
    parts_s = np.column_stack([edges_s[:-1], edges_s[1:]])
    return union(parts_s[inside(edges_s[:-1], spans_s) & ~inside(edges_s[:-1], without_s)])
