"""What a user should know about one prediction, gathered as its updates come."""

from collections import defaultdict
from datetime import UTC
from functools import cached_property, reduce

import numpy as np

from harken.data.arrays import Seconds
from harken.data.clock import UTC_AS_LOCAL
from harken.data.episodes import difference, intersection, union
from harken.data.errors import listed
from harken.data.footage import Footage
from harken.data.recording import Recording
from harken.methods.model import Model
from harken.methods.needs import streams_at_hand
from harken.methods.tracker import Update

#: Streams seldom start or stop together.
_LEAST_DROPOUT_S = 1.0


class Notes:
    """`model` is the whole model, and `running` the part of it whose streams are there."""

    def __init__(self, model: Model, running: Model, recording: Recording) -> None:
        self._model, self._running, self._recording = model, running, recording
        self._anyone_seen = not running.sees_people
        self._unknown_sensors: list[str] = []
        self._without_s: dict[str, list[list[float]]] = defaultdict(list)

    def add(self, update: Update) -> None:
        if update.views and not self._anyone_seen:
            self._anyone_seen = any(scene.has_anyone for scene in update.views.items)
        self._unknown_sensors += update.unknown_sensors
        for rows in update.beliefs:
            for spans_s in (self._without_s[name] for name in rows.without):
                if not spans_s or spans_s[-1][1] < rows.start_s[0]:
                    spans_s.append([float(rows.start_s[0]), 0.0])
                spans_s[-1][1] = float(rows.end_s[-1])

    @cached_property
    def dropouts_s(self) -> dict[str, Seconds]:
        """When each source had no data while another had. Ask after the last update."""
        spans = {name: union(np.array(spans_s)) for name, spans_s in self._without_s.items()}
        running, recording = self._running, self._recording
        streams = streams_at_hand(recording, running.needs, running.card.placement)
        # A stream that is only watched for falls has no say in the activities' rows.
        for need in (each.need for each in running.fall_detectors):
            if running.recognizer and need not in running.recognizer.needs:
                timing = streams[need.name].timing
                heard_s = difference(np.array([[timing.start_s, timing.end_s]]), timing.gaps_s)
                spans[need.name] = difference(recording.span_s, heard_s)
        lasting = {name: s[s[:, 1] - s[:, 0] > _LEAST_DROPOUT_S] for name, s in spans.items()}
        return {name: spans_s for name, spans_s in lasting.items() if len(spans_s)}

    @property
    def unwatched_s(self) -> Seconds:
        """When there was data, but none for any fall detector."""
        never, dropouts_s = np.empty((0, 2)), self.dropouts_s
        spans = [dropouts_s.get(each.need.name, never) for each in self._running.fall_detectors]
        return reduce(intersection, spans) if spans else never

    @property
    def damage(self) -> list[str]:
        streams = self._recording.streams
        return sorted(each for s in streams if isinstance(s, Footage) for each in s.damage)

    def sentences(self, *, has_data: bool) -> list[str]:
        model, running = self._model, self._running
        notes = model.assumptions
        if missing := [need.name for need in model.needs if need not in running.needs]:
            notes.append(f"Went on without {listed(missing)}: missing from the recording.")
            if model.fall_detectors and not running.fall_detectors:
                notes.append("Nothing else can see a fall: falls not checked.")
        for name, spans_s in self.dropouts_s.items():
            first, length_s = self._recording.clock.written(spans_s[0, 0]), np.diff(spans_s).sum()
            notes.append(f"Went on without {name} for {length_s:,.0f} s in all, first at {first}.")
        if self._unknown_sensors:
            notes.append(f"Unknown to the model, and ignored: {listed(self._unknown_sensors, 30)}.")
        if not has_data:
            cause = "the recording is under half a second long, or its accelerometer is frozen"
            cause = "every frame is blank" if running.lenses else cause
            cause = "no sensor could be reached" if running.home else cause
            notes.append(f"No usable data, so falls not checked: {cause}.")
        elif not self._anyone_seen:
            notes.append(
                "Nobody was seen. If someone was there, they were too small or too hidden."
            )
        local = running.home and running.home.local_time
        if local and not local.zone and self._recording.clock.zone is UTC:
            notes.append(UTC_AS_LOCAL)
        return [*notes, *self._recording.doubts, *self.damage]
