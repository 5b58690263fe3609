"""The walking in a whole recording: its bouts, its days and their summary."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from harken.data.arrays import Seconds
from harken.data.clock import DAY_S, Clock
from harken.data.recording import Recording
from harken.data.samples import Samples
from harken.methods.feeding import chunks_in_order
from harken.methods.gait_tracker import NEED, GaitTracker, GaitUpdate
from harken.methods.needs import find_signals
from harken.motion.walking_bouts import Bout

if TYPE_CHECKING:
    import polars as pl

#: What a bout measures, from cadence on.
MEASURES = tuple(each.name for each in fields(Bout)[4:])
#: With sparser samples, heel strikes are too uncertain to show the variability of healthy gait.
_EXACT_RATE_HZ = 24.0


class GaitDay(NamedTuple):
    #: None if the recording has no dates; a day is then 24 hours, counted from its start.
    date: date | None
    recorded_s: float
    walking_s: float
    #: None without any data, which is not the same as no steps.
    steps: int | None
    cadence_spm: float | None
    speed_mps: float | None


@dataclass(frozen=True, eq=False)
class Gait:
    """How a person walked in one recording."""

    recording: str
    clock: Clock
    start_s: float
    end_s: float
    bouts: tuple[Bout, ...]
    #: Starts and ends of the time that has data, shape (n, 2).
    recorded_s: Seconds
    height_m: float | None
    notes: tuple[str, ...]

    @property
    def steps(self) -> int:
        return sum(bout.steps for bout in self.bouts)

    @property
    def walking_s(self) -> float:
        return math.fsum(bout.duration_s for bout in self.bouts)

    @property
    def origin_s(self) -> float:
        """What `contacts_s` counts from: the start if times are timestamps, else their own zero."""
        return self.start_s if self.clock.dated else 0.0

    @property
    def contacts_s(self) -> Seconds:
        """Every heel strike, in seconds from `origin_s`."""
        return np.concatenate([np.empty(0), *(b.contacts_s for b in self.bouts)]) - self.origin_s

    @cached_property
    def overall(self) -> dict[str, float | None]:
        """Each measure's mean over the bouts that have it, weighted by their steps."""
        steps = [bout.steps for bout in self.bouts]
        return {name: _weighted(self.bouts, steps, name) for name in MEASURES}

    @cached_property
    def days(self) -> list[GaitDay]:
        return days_of(self.bouts, self.recorded_s, self.clock, self.start_s, self.end_s)

    def to_frame(self) -> "pl.DataFrame":
        """A row a bout, with start and end in the input's own form."""
        import polars as pl

        time = pl.String if self.clock.dated else pl.Float64
        schema = {"start": time, "end": time, "duration_s": pl.Float64, "steps": pl.Int64}
        rows = [self._row(bout) for bout in self.bouts]
        return pl.DataFrame(rows, {**schema, **dict.fromkeys(MEASURES, pl.Float64)})

    def contacts_frame(self) -> "pl.DataFrame":
        """A row a heel strike: `contact_s`, and `bout`, which is its row in `to_frame`."""
        import polars as pl

        bout = np.repeat(np.arange(len(self.bouts)), [each.steps for each in self.bouts])
        return pl.DataFrame({"contact_s": self.contacts_s, "bout": bout})

    def days_frame(self) -> "pl.DataFrame":
        import polars as pl

        schema = {**dict.fromkeys(GaitDay._fields, pl.Float64), "date": pl.Date, "steps": pl.Int64}
        return pl.DataFrame(self.days, schema, orient="row")

    def to_dict(self) -> dict[str, Any]:
        """As `harken gait --json` prints it."""
        days = (day._asdict() | {"date": day.date and day.date.isoformat()} for day in self.days)
        return {
            "recording": self.recording,
            "steps": self.steps,
            **_rounded({"walking_s": self.walking_s, **self.overall, "height_m": self.height_m}),
            "notes": list(self.notes),
            "days": list(map(_rounded, days)),
            "bouts": [self._row(bout) for bout in self.bouts],
            "origin": self.clock.written(self.origin_s),
            "contacts_s": self.contacts_s.round(3).tolist(),
        }

    def _row(self, bout: Bout) -> dict[str, Any]:
        return {
            "start": self.clock.written(bout.start_s),
            "end": self.clock.written(bout.end_s),
            **_rounded({name: getattr(bout, name) for name in ("duration_s", "steps", *MEASURES)}),
        }


def gait_of(recording: Recording, height_m: float | None = None) -> Gait:
    signal = find_signals(recording, [NEED])[NEED.name]
    tracker, updates = GaitTracker(recording.start_s, height_m), list[GaitUpdate]()
    for _, chunk in chunks_in_order(recording.name, {NEED.name: signal}, {}):
        assert isinstance(chunk, Samples)
        tracker.push(chunk)
        updates.append(tracker.pull())
    tracker.advance(math.inf)
    updates.append(tracker.pull())
    notes = list(signal.doubts)
    if height_m:
        notes.append("Stride length and speed hold only for a device on the lower back.")
    if (rate_hz := signal.timing.rate_hz) < _EXACT_RATE_HZ:
        notes.append(f"At {rate_hz:.3g} Hz heel strikes are rough, and variability reads high.")
    return Gait(
        recording.name,
        recording.clock,
        recording.start_s,
        recording.end_s,
        tuple(bout for update in updates for bout in update.bouts),
        _joined(np.reshape([span for update in updates for span in update.recorded_s], (-1, 2))),
        height_m,
        tuple(notes),
    )


def days_of(
    bouts: Sequence[Bout], recorded_s: Seconds, clock: Clock, start_s: float, end_s: float
) -> list[GaitDay]:
    """Each day from `start_s` to `end_s`. A bout over midnight gives each day its own steps."""
    if clock.on_calendar:
        numbers = clock.days_of(np.array([[start_s, end_s]]))
        edges_s = clock.midnights(np.r_[numbers, numbers[-1:] + 1])
    else:
        count = max(math.ceil((end_s - start_s - 1) / DAY_S), 1)
        edges_s = np.r_[start_s + DAY_S * np.arange(count), math.inf]
    spans_s = np.reshape([(bout.start_s, bout.end_s) for bout in bouts], (-1, 2))
    days = []
    for day_s in np.column_stack([edges_s[:-1], edges_s[1:]]):
        own = bouts[spans_s[:, 1].searchsorted(day_s[0]) : spans_s[:, 0].searchsorted(day_s[1])]
        steps = [int(np.diff(bout.contacts_s.searchsorted(day_s))[0]) for bout in own]
        data_s, walk_s = (float(np.diff(each.clip(*day_s)).sum()) for each in (recorded_s, spans_s))
        days.append(
            GaitDay(
                clock.moment(day_s[0]).date() if clock.on_calendar else None,
                data_s,
                walk_s,
                sum(steps) if data_s else None,
                *(_weighted(own, steps, name) for name in ("cadence_spm", "speed_mps")),
            )
        )
    return days


def _weighted(bouts: Sequence[Bout], steps: Sequence[int], measure: str) -> float | None:
    values = (getattr(bout, measure) for bout in bouts)
    known = [pair for pair in zip(values, steps, strict=True) if pair[0] is not None and pair[1]]
    return sum(v * count for v, count in known) / sum(c for _, c in known) if known else None


def _joined(spans_s: Seconds) -> Seconds:
    """Without the seams between pieces."""
    edges_s, counts = np.unique(spans_s, return_counts=True)
    return np.asarray(edges_s[counts == 1].reshape(-1, 2))


def _rounded(row: dict[str, Any]) -> dict[str, Any]:
    return {k: round(value, 3) if isinstance(value, float) else value for k, value in row.items()}
