"""A whole recording through a tracker."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from harken.data.arrays import Seconds
from harken.data.clock import DAY_S, Clock
from harken.data.episodes import NO_DATA, Episode, Episodes
from harken.data.errors import HarkenError, listed
from harken.data.footage import Frames
from harken.data.recording import Recording, Stream
from harken.data.samples import Samples
from harken.data.units import Kind
from harken.methods.contract import Beliefs, Impact
from harken.methods.feeding import chunks_in_order
from harken.methods.model import Model
from harken.methods.needs import check_rate, find_streams, refusal, streams_at_hand
from harken.methods.notes import Notes
from harken.methods.tracker import Tracker, Update
from harken.scoring.activities import Probabilities

if TYPE_CHECKING:
    import polars as pl

    from harken.ambient.routine import Routine
    from harken.methods.gait import Gait

#: Weaker impacts say nothing about any threshold in use, and a long recording has very many.
_NOTABLE_PROBABILITY = 0.01
#: A spreadsheet takes a cell that starts with one of these for a formula.
_FORMULA_START = r"^([=+\-@\t\r])"


@dataclass(frozen=True)
class Prediction:
    """What a model says about one recording."""

    recording: str
    model: str
    episodes: Episodes
    clock: Clock
    #: The placement that the model assumes, and what it does not check.
    notes: tuple[str, ...]
    falls_checked: bool
    #: The impacts that had at least a 1 % chance of being a fall.
    impacts: tuple[Impact, ...] = ()
    #: From a fall's start until a live tracker raises it.
    fall_delay_s: float = 0.0
    #: Whether some of its frames were damaged.
    damaged: bool = False
    #: When it went on without a source, as starts and ends, by the source's first stream.
    dropouts_s: Mapping[str, Seconds] = field(default_factory=dict, compare=False)
    #: When that left nothing to watch for falls.
    unwatched_s: Seconds = field(default_factory=lambda: np.empty((0, 2)), compare=False)
    #: The recording's events, on the home's clock.
    home: Recording | None = field(default=None, compare=False, repr=False)
    #: The acceleration that the model read, from its first worn device.
    worn: Recording | None = field(default=None, compare=False, repr=False)

    @cached_property
    def gait(self) -> "Gait | None":
        """Steps and cadence, counted on first use. None without a worn accelerometer."""
        from harken.methods.gait import gait_of

        return gait_of(self.worn) if self.worn else None

    @cached_property
    def routine(self) -> "Routine | None":
        """None without at least half a day of dated events from sensors that go on and off."""
        from harken.ambient.routine import routine_of
        from harken.ambient.silences import signs_of_life

        home = self.home
        if not (home and home.log and home.clock.on_calendar):
            return None
        shows_days = home.end_s - home.start_s >= DAY_S / 2 and len(signs_of_life(home.log))
        return routine_of(home) if shows_days else None

    def to_frame(self) -> "pl.DataFrame":
        """Columns recording, start, end, label and confidence, with times in the input's form."""
        import polars as pl

        written = self.clock.written
        rows = [
            (self.recording, written(start_s), written(end_s), label, round(confidence, 3))
            for start_s, end_s, label, confidence in self.episodes
        ]
        return pl.DataFrame(
            rows, ["recording", "start", "end", "label", "confidence"], orient="row"
        )


def to_csv(predictions: Sequence[Prediction]) -> str:
    import polars as pl

    table = pl.concat([prediction.to_frame() for prediction in predictions], how="vertical_relaxed")
    return as_plain_text(table, "recording", "label").write_csv()


def as_plain_text(table: "pl.DataFrame", *columns: str) -> "pl.DataFrame":
    """So that no spreadsheet runs what these columns hold."""
    import polars as pl

    return table.with_columns(pl.col(*columns).cast(pl.String).str.replace(_FORMULA_START, "'$1"))


def _at_hand(model: Model, recording: Recording) -> tuple[Model, dict[str, Stream]]:
    """The part of a model that can run on a recording, and the streams for it."""
    placement, sensors, log = (
        model.card.placement,
        model.home.sensors if model.home else None,
        recording.log,
    )
    other_home = bool(sensors and log and (sensors.positions(log.events.names) < 0).all())
    if not model.is_fused:
        streams = find_streams(recording, model.needs, placement)
        if sensors and log and other_home:
            raise HarkenError(
                f"{recording.name}: the model knows none of its sensors "
                f"({listed(log.events.names)}). Its own home has {listed(sensors.names)}."
            )
        return model, streams
    streams = streams_at_hand(recording, model.needs, placement)
    streams = {name: s for name, s in streams.items() if not (s is log and other_home)}
    if not streams:
        raise refusal(recording, model.needs[0])
    running = model.reading(streams)
    for need in running.needs:
        check_rate(recording, streams[need.name])
    return running, {need.name: streams[need.name] for need in running.needs}


def updates(model: Model, recording: Recording, *, live: bool = False) -> Iterator[Update]:
    model, streams = _at_hand(model, recording)
    tracker = Tracker(model, recording.start_s, live=live, clock=recording.clock)
    now_s = recording.start_s
    for name, chunk in chunks_in_order(recording.name, streams, model.lenses):
        if chunk.time_s[0] > now_s and (len(streams) > 1 or not isinstance(chunk, Frames)):
            yield tracker.advance(now_s := chunk.time_s[0])
        if isinstance(chunk, Samples):
            tracker.hold(name, chunk)
        else:
            yield tracker.push(name, chunk)
    yield tracker.finish(recording.end_s)


def probabilities_of(model: Model, rows: Sequence[Beliefs]) -> Probabilities:
    """Rows that only say that there is data are left out."""
    rows = [each for each in rows if each.probabilities.shape[1] == len(model.activities)]
    no_rows = np.empty((0, len(model.activities)))
    return Probabilities(
        model.activities,
        np.concatenate([np.empty(0), *(each.start_s for each in rows)]),
        np.concatenate([np.empty(0), *(each.end_s for each in rows)]),
        np.concatenate([no_rows, *(each.probabilities for each in rows)], dtype=np.float32),
    )


def gather(model: Model, recording: Recording, steps: Iterable[Update]) -> Prediction:
    episodes: list[Episode] = []
    impacts: list[Impact] = []
    running, streams = _at_hand(model, recording)
    worn = [each for each in streams.values() if each.kind is Kind.ACCELERATION]
    notes = Notes(model, running, recording)
    for update in steps:
        notes.add(update)
        episodes += update.episodes
        impacts += [each for each in update.impacts if each.probability >= _NOTABLE_PROBABILITY]
    has_data = any(episode.label != NO_DATA for episode in episodes)
    return Prediction(
        recording.name,
        model.name,
        Episodes(episodes),
        recording.clock,
        tuple(notes.sentences(has_data=has_data)),
        bool(running.fall_detectors) and has_data,
        tuple(sorted(impacts)),
        max((each.delay_s for each in running.fall_detectors), default=0.0),
        bool(notes.damage),
        notes.dropouts_s,
        notes.unwatched_s,
        _home(running, recording),
        replace(recording, streams=(worn[0],)) if worn else None,
    )


def _home(model: Model, recording: Recording) -> Recording | None:
    if recording.log is None:
        return None
    local_time, clock = model.home.local_time if model.home else None, recording.clock
    if local_time and clock.zone is UTC and local_time.zone not in {None, "UTC"}:
        clock = replace(clock, zone=local_time.clock(clock).zone)
    return Recording(recording.name, (recording.log,), clock)


def predict(model: Model, recording: Recording, *, live: bool = False) -> Prediction:
    return gather(model, recording, updates(model, recording, live=live))
