"""Following one person. Files and live streams both go through here."""

import math
from dataclasses import dataclass, replace

import numpy as np

from harken.data.clock import Clock
from harken.data.episodes import NO_DATA, NOT_WORN, OTHER, Episode, Episodes
from harken.data.errors import HarkenError, listed
from harken.data.events import Events
from harken.data.footage import Frames, Views
from harken.data.samples import Samples
from harken.data.units import Kind
from harken.methods.alarms import Alarms, fall_episode
from harken.methods.alignment import AlignedListener
from harken.methods.camera.lenses import Eye
from harken.methods.contract import Beliefs, Impact, Watch
from harken.methods.feeding import Chunk
from harken.methods.model import Model
from harken.methods.needs import kinds_by_name
from harken.methods.presence import presence_listener
from harken.methods.timeline import Timeline
from harken.methods.wear import WearGate, with_not_worn


@dataclass(frozen=True)
class Update:
    """What became final with one call to a tracker."""

    #: Activities that have ended, and falls, each of which starts at its impact.
    episodes: list[Episode]
    beliefs: list[Beliefs]
    #: Every impact that was judged, whether it raised an alarm or not.
    impacts: list[Impact]
    #: The stream whose frames these are, and what was seen in them.
    camera: str = ""
    views: Views | None = None
    #: Home sensors that the model ignores, the first time that each reports.
    unknown_sensors: tuple[str, ...] = ()


class Tracker:
    """Takes one person's samples as they come and gives episodes as they become final.

    How the samples are cut into chunks never changes the episodes, except that a fall which two
    streams see has the time of the one that is judged first. Live, the activity at a moment is
    final within 5 s, or 7 s from several sources. A fall is final 3.5 s after its impact, or from
    a camera 2.5 s after the fastest part of the descent.

    Streams go by the names of `model.needs`. Samples are in SI units. They, events and frames come
    in time order, and not earlier than `start_s`. Activities wait for every source, so with events
    or several streams, call `advance` as time passes. A model of a home takes times as seconds
    since 1970, in the zone that it was trained in or else that of `clock`.
    """

    def __init__(
        self, model: Model, start_s: float, *, live: bool = True, clock: Clock | None = None
    ) -> None:
        self._kinds = kinds_by_name(model.needs)
        if model.recognizer:
            self._listener = model.recognizer.listen(start_s, live=live, clock=clock)
        else:
            self._listener = presence_listener(model.needs, start_s, live=live)
        self._timeline = Timeline(model.activities or [OTHER], start_s)
        self._watches = {each.need.name: each.watch(start_s) for each in model.fall_detectors}
        self._eyes = {name: Eye(lens, start_s) for name, lens in model.lenses.items()}
        worn = (name for name, kind in self._kinds.items() if kind is Kind.ACCELERATION)
        self._gates = {name: WearGate(live=live) for name in worn}
        self._alarms = Alarms(model.fall_threshold or 1.0)
        #: Judged, and not yet given out.
        self._impacts: list[Impact] = []
        self._falls: list[Episode] = []
        self._sensors, self._reported = model.home.sensors if model.home else None, set[str]()
        #: Not every frame is looked at, and several sources meet on a coarser grid.
        self._ends_roughly = bool(self._eyes) or isinstance(self._listener, AlignedListener)
        self._missing: tuple[str, ...] = ()

    @property
    def current(self) -> Episode:
        """The activity under way, up to the last moment that is final."""
        current = self._timeline.current
        since_s = [s for gate in self._gates.values() if (s := gate.unworn_since_s) is not None]
        if current.label == NO_DATA and since_s:
            return Episode(min(since_s), max(current.end_s, *since_s), NOT_WORN)
        return current

    @property
    def missing(self) -> tuple[str, ...]:
        """The sources that it went on without at that moment, each by its first stream."""
        return self._missing

    def hold(self, stream: str, samples: Samples) -> None:
        """As `push`, but the work waits for the next call, and is done together with its own."""
        self._check(stream, samples)
        if watch := self._watches.get(stream):
            watch.push(stream, samples)
        gate = self._gates.get(stream)
        self._listener.push(stream, gate.push(samples, self._judge_impacts) if gate else samples)
        if gate and len(samples) and len(self._kinds) == 1:
            self._listener.advance(gate.passed_until_s(samples.time_s[-1]))

    def push(self, stream: str, chunk: Chunk) -> Update:
        if isinstance(chunk, Samples):
            self.hold(stream, chunk)
            return self._pull()
        self._check(stream, chunk)
        if isinstance(chunk, Frames):
            chunk = self._eyes[stream].views(chunk)
        if watch := self._watches.get(stream):
            watch.push(stream, chunk)
        self._listener.push(stream, chunk)
        if isinstance(chunk, Events):
            return replace(self._pull(), unknown_sensors=self._newly_unknown(chunk))
        # Blank frames give no views, and time passes all the same.
        now_s = self._eyes[stream].now_s
        if watch:
            watch.advance(now_s)
        update = self.advance(now_s) if len(self._kinds) == 1 else self._pull()
        return replace(update, camera=stream, views=chunk)

    def _check(self, stream: str, chunk: Chunk) -> None:
        if (kind := self._kinds.get(stream)) is None:
            raise HarkenError(
                f"The model has no stream {stream!r}; it takes {listed(self._kinds)}."
            )
        wanted = Frames if kind.from_camera else Events if kind is Kind.EVENTS else Samples
        if not isinstance(chunk, (Frames, Views) if kind.from_camera else wanted):
            raise HarkenError(f"{stream} takes harken.{wanted.__name__}.")
        if isinstance(chunk, Samples) and not chunk.are_whole:
            raise HarkenError(f"{stream}: every sample needs three finite values.")

    def _newly_unknown(self, events: Events) -> tuple[str, ...]:
        assert self._sensors is not None
        names = [events.names[number] for number in np.unique(events.sensor)]
        unknown = {names[row] for row in np.flatnonzero(self._sensors.positions(names) < 0)}
        unknown -= self._reported
        self._reported |= unknown
        return tuple(sorted(unknown))

    def fell(self, time_s: float) -> None:
        """Tell of a fall that was found elsewhere, so that lying still is not `not_worn`."""
        for gate in self._gates.values():
            gate.fell(time_s)

    def advance(self, now_s: float) -> Update:
        """Say that no sample earlier than `now_s` will follow. Silence is how a gap is noticed."""
        self._advance(now_s)
        return self._pull()

    def _advance(self, now_s: float) -> None:
        stages: list[Eye | Watch] = [*self._eyes.values(), *self._watches.values()]
        for stage in stages:
            stage.advance(now_s)
        for stream, gate in self._gates.items():
            self._listener.push(stream, gate.advance(now_s))
        self._listener.advance(
            min((gate.passed_until_s(now_s) for gate in self._gates.values()), default=now_s)
        )

    def finish(self, end_s: float) -> Update:
        """End the recording at `end_s`, and decide all that is left."""
        # What the gates still hold would keep the listener from being told where the end is.
        for stream, gate in self._gates.items():
            self._listener.push(stream, gate.advance(math.inf))
        self._advance(end_s)
        update = self.advance(math.inf)
        rest = self._timeline.finish(end_s)
        if self._ends_roughly and not rest and (ended := Episodes(update.episodes).activities):
            update.episodes[update.episodes.index(ended[-1])] = ended[-1]._replace(
                end_s=max(end_s, ended[-1].start_s)
            )
        update.episodes.extend(with_not_worn(rest, self._gates.values()))
        return update

    def _pull(self) -> Update:
        beliefs = list(self._listener.pull())
        episodes = [episode for rows in beliefs for episode in self._timeline.push(rows)]
        self._missing = beliefs[-1].without if beliefs else self._missing
        self._judge_impacts()
        update = Update(
            with_not_worn(episodes, self._gates.values()) + self._falls, beliefs, self._impacts
        )
        self._falls, self._impacts = [], []
        return update

    def _judge_impacts(self) -> None:
        impacts = sorted(impact for watch in self._watches.values() for impact in watch.pull())
        self._impacts += impacts
        for alarm in self._alarms.among(impacts):
            self._falls.append(fall_episode(alarm))
            self.fell(alarm.time_s)
