"""Joining a new tracker's episodes to those from before a restart."""

import math
from collections.abc import Iterable, Sequence

from harken.data.episodes import NO_DATA, Episode, Episodes


class Tiling:
    """What it gives goes on from `stored_until_s` with no gap and no overlap."""

    def __init__(
        self, stored_until_s: float | None = None, carried: Iterable[Episode] = ()
    ) -> None:
        self._until_s = -math.inf if stored_until_s is None else stored_until_s
        #: What was under way, and has not been stored.
        self._carried: Sequence[Episode] = Episodes(carried).within(self._until_s, math.inf)

    def ended(self, episode: Episode) -> list[Episode]:
        """Those to store."""
        if episode.end_s <= self._known_until_s:
            return []
        joined = self.under_way(episode)
        self._until_s, self._carried = episode.end_s, ()
        return joined

    def under_way(self, current: Episode | None) -> list[Episode]:
        """All that has not been stored, up to the end of `current`."""
        joined, known_s = list(self._carried), self._known_until_s
        if current is None or current.end_s <= max(known_s, current.start_s):
            return joined
        has_gap = -math.inf < known_s < current.start_s
        gap = [Episode(known_s, current.start_s, NO_DATA)] if has_gap else []
        for part in [*gap, current._replace(start_s=max(current.start_s, known_s))]:
            if joined and joined[-1].label == part.label:
                part = part._replace(start_s=joined.pop().start_s)
            joined.append(part)
        return joined

    def carry(self, current: Episode | None) -> None:
        """For when the tracker that gave it is replaced."""
        self._carried = self.under_way(current)

    @property
    def _known_until_s(self) -> float:
        return self._carried[-1].end_s if self._carried else self._until_s
