"""One person's activities, by the same tracker as `predict --live`."""

import math
from collections import defaultdict

import numpy as np

from harken.data.clock import Clock
from harken.data.episodes import FALL, NOT_WORN, Episode
from harken.data.events import Events
from harken.data.footage import Views
from harken.data.samples import Samples
from harken.data.units import Kind
from harken.methods.tracker import Tracker
from harken.monitor.arrivals import REORDER_S, Arrival, Event
from harken.monitor.watching.plan import ActivityPlan
from harken.monitor.watching.tiling import Tiling

#: A source that has been quiet for longer is no longer waited for.
_PATIENCE_S = 15.0
#: Nor is a stream that lags this far behind the others of its device.
_LAG_S = 30.0
#: Past this many waiting messages, the work cannot be put off.
_MOST_WAITING = 1000


class Activities:
    """Readings are gathered and worked through every few seconds, which changes no episode."""

    def __init__(self, plan: ActivityPlan, clock: Clock, tiling: Tiling) -> None:
        self._plan, self._clock, self._tiling = plan, clock, tiling
        self._events_name = plan.streams.get(("", Kind.EVENTS))
        self._is_one_device = len({device for device, _ in plan.streams}) == 1
        self._tracker: Tracker | None = None
        self._current: Episode | None = None
        self._passed_s = -math.inf
        self._chunks = defaultdict[str, list[Samples | Views]](list)
        self._events: list[Event] = []
        #: For each stream of each source: how far it has got, and when it said so.
        self._progress = defaultdict[str, dict[str, tuple[float, float]]](dict)
        self._first_heard_s: dict[str, float] = {}
        self._waiting = 0

    @property
    def is_overdue(self) -> bool:
        return self._waiting > _MOST_WAITING

    def is_fresh(self, since_s: float) -> bool:
        """Whether anything has come since. A home's sensors say something by their silence."""
        heard_s = (heard_s for own in self._progress.values() for _, heard_s in own.values())
        return bool(self._events_name) or max(heard_s, default=-math.inf) > since_s

    def lags_s(self, now_s: float) -> dict[tuple[str, Kind], float]:
        """For each stream that the model needs, how long its device has sent without it."""
        lags_s = {}
        for (device, kind), name in self._plan.streams.items():
            heard_s = {own: s for own, (_, s) in self._progress.get(device, {}).items()}
            if kind.is_worn and now_s - max(heard_s.values(), default=-math.inf) < _PATIENCE_S:
                since_s = heard_s.get(name, self._first_heard_s[device])
                lags_s[device, kind] = max(heard_s.values()) - since_s
        return lags_s

    @property
    def under_way(self) -> list[Episode]:
        return self._tiling.under_way(self._current)

    def add(self, device: str, kind: Kind, chunk: Samples | Views, now_s: float) -> None:
        name = self._plan.streams.get((device, kind))
        if name is None or not len(chunk.time_s):
            return
        if isinstance(chunk, Samples) or chunk.lens == self._plan.model.lenses[name]:
            self._chunks[name].append(chunk)
            self._progress[device][name] = chunk.time_s.item(-1), now_s
            self._first_heard_s.setdefault(device, now_s)
            self._waiting += 1

    def add_events(self, arrival: Arrival) -> None:
        """A hub's message without events still tells how far its time has got."""
        name, own = self._events_name, self._progress.get(arrival.source, {})
        if name and (arrival.events or name in own) and not arrival.retained:
            self._events += arrival.events
            until_s = max(own.get(name, (-math.inf,))[0], arrival.until_s - REORDER_S)
            self._progress[arrival.source][name] = until_s, arrival.received_s

    def fell(self, time_s: float) -> None:
        if self._tracker:
            self._tracker.fell(time_s)

    def start_anew(self) -> None:
        self._tiling.carry(self._current)
        self._tracker, self._current, self._events = None, None, []
        self._chunks.clear()

    def work(self, now_s: float) -> list[Episode]:
        """Gives the episodes that have ended."""
        self._waiting, horizon_s = 0, self._horizon_s(now_s)
        if not self._chunks and horizon_s <= self._passed_s:
            return []
        tracker = self._tracker = self._tracker or self._started()
        if tracker is None:
            return []
        updates = [tracker.push(name, self._joined(own)) for name, own in self._chunks.items()]
        self._chunks.clear()
        if due := sorted((e for e in self._events if e.time_s < horizon_s), key=lambda e: e[:2]):
            assert self._events_name
            self._events = [event for event in self._events if event.time_s >= horizon_s]
            # A late event still changes its sensor's state, from now on.
            timed = (event._replace(time_s=max(event.time_s, self._passed_s)) for event in due)
            updates.append(tracker.push(self._events_name, Events.of(timed)))
        self._passed_s = max(self._passed_s, horizon_s)
        updates.append(tracker.advance(self._passed_s))
        self._current = current = tracker.current
        if current.label == NOT_WORN:
            self._current = current._replace(end_s=max(current.end_s, self._passed_s))
        ended = (each for update in updates for each in update.episodes if each.label != FALL)
        return [part for episode in ended for part in self._tiling.ended(episode)]

    def _started(self) -> Tracker | None:
        firsts_s = [own[0].time_s.item(0) for own in self._chunks.values()]
        if not (firsts_s := firsts_s + [event.time_s for event in self._events]):
            return None
        self._passed_s = min(firsts_s)
        return Tracker(self._plan.model, self._passed_s, clock=self._clock)

    def _joined(self, chunks: list[Samples | Views]) -> Samples | Views:
        if views := [each for each in chunks if isinstance(each, Views)]:
            time_s = np.concatenate([each.time_s for each in views])
            first = int(time_s.searchsorted(self._passed_s))
            items = [item for each in views for item in each.items]
            return Views(views[0].lens, time_s[first:], items[first:])
        samples = Samples.join([each for each in chunks if isinstance(each, Samples)])
        return samples[int(samples.time_s.searchsorted(self._passed_s)) :]

    def _horizon_s(self, now_s: float) -> float:
        """The time before which nothing more is expected."""
        horizons_s = []
        for streams in self._progress.values():
            untils_s, heard_s = zip(*streams.values(), strict=True)
            if now_s - max(heard_s) < _PATIENCE_S:
                horizons_s.append(max(min(untils_s), max(untils_s) - _LAG_S))
            elif self._is_one_device and not self._events_name:
                # Just far enough to end its episode, so that a backlog can still be recognised.
                horizons_s.append(max(untils_s) + REORDER_S)
        return min(horizons_s, default=now_s - REORDER_S)
