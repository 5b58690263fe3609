"""Episodes as lanes and as rows of days. Neither needs its colours to be read."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import permutations

import numpy as np

from harken.data.clock import Clock
from harken.data.episodes import BLANK, FALL, OTHER, Episodes
from harken.monitor.config.schema import HomeConfig
from harken.monitor.dashboard import words
from harken.monitor.summaries import span_of
from harken.report.day_charts import share_of_day
from harken.report.traces import span_trace

#: Each tone is a colour with a pattern, in the style sheet. These keep theirs on every page.
_TONES = ("walking", "standing", "sitting", "lying", "in bed", "active", "away", "up at night")
_MORE_TONES = 2
_CHANGES = {f"{a}_to_{b}" for a, b in permutations(("stand", "sit", "lie"), 2)}


def tones_of(labels: Iterable[str]) -> dict[str, str]:
    """Labels given first get the tones that are left, and the rest share one."""
    labels = list(dict.fromkeys(labels))
    free = [n for n, label in enumerate(_TONES) if label not in labels]
    spare = iter([*range(len(_TONES), len(_TONES) + _MORE_TONES), *free[::-1]])

    def tone(label: str) -> object:
        if label in BLANK or label == OTHER:
            return "blank" if label in BLANK else "rest"
        return _TONES.index(label) if label in _TONES else next(spare, "rest")

    return {label: f"tone-{tone(label)}" for label in labels}


@dataclass(frozen=True)
class Lane:
    label: str
    tone: str
    seconds: float
    path: str


@dataclass(frozen=True)
class Lanes:
    span_s: tuple[float, float]
    lanes: list[Lane]
    #: Places in percent, each with its text.
    falls: list[tuple[float, str]]
    ticks: list[tuple[float, str]]

    def percent(self, time_s: float) -> float:
        start_s, end_s = self.span_s
        return round(100 * min(max((time_s - start_s) / (end_s - start_s), 0), 1), 2)


def lanes_of(episodes: Episodes, span_s: tuple[float, float], clock: Clock) -> Lanes:
    """Changes of posture share a lane, and what is too brief to be seen gets none."""
    shown, spans_s = episodes.within(*span_s), dict[str, list[tuple[float, float]]]()
    for start_s, end_s, label, _ in shown.activities:
        spans_s.setdefault("changing posture" if label in _CHANGES else label, []).append(
            (start_s, end_s)
        )
    totals_s = Counter({label: round(np.diff(own).sum()) for label, own in spans_s.items()})
    length_s = span_s[1] - span_s[0]
    seen = [label for label, seconds in totals_s.most_common() if seconds >= length_s / 1440]
    tones, lanes = tones_of(seen), []
    for label in sorted(seen, key=lambda label: label in BLANK):
        (path,) = span_trace(label, np.array(spans_s[label]), span_s).paths.values()
        lanes.append(Lane(label, tones[label], totals_s[label], path))

    def mark(time_s: float) -> tuple[float, str]:
        return round(100 * (time_s - span_s[0]) / length_s, 2), f"{clock.moment(time_s):%H:%M}"

    ticks = [mark(span_s[0] + quarter * length_s / 4) for quarter in range(5)]
    return Lanes(span_s, lanes, [mark(fall.start_s) for fall in shown.falls], ticks)


@dataclass(frozen=True)
class DayRow:
    date: date
    #: The left and the width of each in percent, and its label.
    bands: list[tuple[float, float, str]]
    falls: list[float]
    #: For those who cannot see it.
    account: str


@dataclass(frozen=True)
class DayRows:
    rows: list[DayRow]
    tones: dict[str, str]

    @property
    def legend(self) -> dict[str, str]:
        names: dict[str, list[str]] = {}
        for label, tone in self.tones.items():
            names.setdefault(tone, []).append(words.label(label))
        return {tone: ", ".join(each) for tone, each in sorted(names.items())}


def day_rows(days: Mapping[date, Episodes], config: HomeConfig) -> DayRows:
    rows, overall_s = [], Counter[str]()
    for day, episodes in days.items():
        totals_s = episodes.activities.seconds_by_label()
        overall_s.update({label: round(seconds) for label, seconds in totals_s.items()})
        parts = [f"{words.label(label)} {words.lasting(s)}" for label, s in totals_s.items()]
        account = ", ".join(["A fall"] * len(episodes.falls) + parts) or "No data"
        start_s = span_of(day, config)[0]
        places = 100 * share_of_day(episodes.spans_s.ravel(), start_s, config.clock)
        bands = [
            (round(left, 2), round(max(right - left, 0), 2), each.label)
            for each, (left, right) in zip(episodes, places.reshape(-1, 2).tolist(), strict=True)
        ]
        falls = [left for left, _, label in bands if label == FALL]
        rows.append(DayRow(day, [each for each in bands if each[2] != FALL], falls, account))
    return DayRows(rows, tones_of(label for label, _ in overall_s.most_common()))
