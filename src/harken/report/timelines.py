"""Episodes as strips of colour, of a bounded size however long the recording."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from harken.data.arrays import Seconds
from harken.data.clock import DAY_S, Clock
from harken.data.episodes import UNLABELLED, Episode, Episodes
from harken.report.wording import duration, moment

_COLUMNS = 1500
_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200)


@dataclass(frozen=True)
class Band:
    """Positions are percentages of the strip's width."""

    left: float
    width: float
    label: str
    hint: str


@dataclass(frozen=True)
class Strip:
    name: str
    bands: list[Band]
    falls: list[Band]


@dataclass(frozen=True)
class Timeline:
    title: str
    strips: list[Strip]
    ticks: list[tuple[float, str]]


def timeline(
    title: str, rows: dict[str, Episodes], start_s: float, end_s: float, clock: Clock
) -> Timeline:
    def share(time_s: Seconds) -> Seconds:
        return (time_s - start_s) / (end_s - start_s)

    strips = [strip(name, each, (start_s, end_s), clock, share) for name, each in rows.items()]
    ticks = _ticks(start_s, end_s, clock)
    return Timeline(
        title, strips, [(round(100 * float(share(np.array(s))), 3), t) for s, t in ticks]
    )


def strip(
    name: str,
    episodes: Episodes,
    span_s: tuple[float, float],
    clock: Clock,
    share: Callable[[Seconds], Seconds],
    columns: int = _COLUMNS,
) -> Strip:
    """`share` says where times lie, from 0 to 1."""

    def bands(some: Sequence[Episode]) -> list[Band]:
        places = 100 * share(np.array([each[:2] for each in some]).ravel()).reshape(-1, 2)
        return [
            Band(round(left, 3), round(max(right - left, 0), 3), each.label, _hint(each, clock))
            for each, (left, right) in zip(some, places.tolist(), strict=True)
        ]

    return Strip(name, bands(_drawn(episodes.activities, *span_s, columns)), bands(episodes.falls))


def _hint(episode: Episode, clock: Clock) -> str:
    start = moment(clock, episode.start_s)
    return f"{episode.label}, from {start} for {duration(episode.duration_s)}"


def _drawn(activities: Episodes, start_s: float, end_s: float, columns: int) -> list[Episode]:
    """Long episodes first, so that nested ones show. Too many are sampled column by column."""
    if len(activities) <= columns:
        return sorted(activities, key=lambda episode: -episode.duration_s)
    edges_s = np.linspace(start_s, end_s, columns + 1)
    labels = list(activities.seconds_by_label())
    codes = activities.label_at((edges_s[:-1] + edges_s[1:]) / 2, labels)
    cuts = np.r_[0, np.flatnonzero(np.diff(codes)) + 1, columns]
    return [
        Episode(edges_s[first], edges_s[stop], labels[codes[first]])
        for first, stop in pairwise(cuts)
        if codes[first] != UNLABELLED
    ]


def _ticks(start_s: float, end_s: float, clock: Clock) -> list[tuple[float, str]]:
    """At most seven round times: of the day if the clock is dated, or else since the start."""
    length_s = end_s - start_s
    step_s = next((s for s in _STEPS_S if length_s / s < 7), DAY_S * int(length_s / DAY_S / 7 + 1))
    zero_s = 0.0 if start_s < 1e6 else start_s
    if clock.on_calendar:
        first = clock.moment(start_s)
        zero_s = (
            start_s
            - (first - first.replace(hour=0, minute=0, second=0, microsecond=0)).total_seconds()
        )
    offsets_s = np.arange(np.ceil((start_s - zero_s) / step_s) * step_s, end_s - zero_s, step_s)
    if clock.on_calendar:
        style = "%H:%M:%S" if step_s < 60 else "%H:%M" if length_s <= DAY_S else "%d %b %H:%M"
        return [(zero_s + s, clock.moment(zero_s + s).strftime(style)) for s in offsets_s.tolist()]
    size_s, unit = (3600, "h") if step_s >= 3600 else (60, "min") if step_s >= 120 else (1, "s")
    return [(zero_s + s, f"{s / size_s:g} {unit}") for s in offsets_s.tolist()]
