"""Following one person. Files and live streams both go through here."""

import math
from dataclasses import dataclass, replace

from harken.data.episodes import FALL, OTHER, Episode, Episodes
from harken.data.errors import HarkenError, listed
from harken.data.footage import Frames, Views
from harken.data.samples import Samples
from harken.methods.alarms import Alarms
from harken.methods.camera.lenses import Eye
from harken.methods.camera.listener import ClipListener
from harken.methods.contract import Beliefs, Impact, Listener, Watch
from harken.methods.model import Model
from harken.methods.presence import PresenceListener
from harken.methods.timeline import Timeline

_FALL_EPISODE_S = 1.0


@dataclass(frozen=True)
class Update:
    """What became final with one call to a tracker."""

    #: Activities that have ended, and falls, each of which starts at its impact.
    episodes: list[Episode]
    beliefs: list[Beliefs]
    #: Every impact that was judged, whether it raised an alarm or not.
    impacts: list[Impact]
    #: What was seen in a camera's frames.
    views: Views | None = None


class Tracker:
    """Takes one person's samples as they come and gives episodes as they become final.

    How the samples are cut into chunks never changes the episodes. Live, the activity at a moment
    is final within 5 s; otherwise within 75 s. A fall is final 3.5 s after its impact, or
    from a camera 2.5 s after the fastest part of the descent.

    Streams go by the names of `model.needs`. Samples are in SI units. They and frames come in
    time order, and not earlier than `start_s`.
    """

    def __init__(self, model: Model, start_s: float, *, live: bool = True) -> None:
        self._names = [need.name for need in model.needs]
        self._listener: Listener
        if model.recognizer:
            self._listener = model.recognizer.listen(start_s, live=live)
        elif model.lens:
            self._listener = ClipListener.of_presence(start_s)
        else:
            self._listener = PresenceListener(model.needs[0], start_s, live=live)
        self._timeline = Timeline(model.activities or [OTHER], start_s)
        detector = model.fall_detector
        self._watch = detector.watch(start_s) if detector else None
        self._eye = Eye(model.lens, start_s) if model.lens else None
        self._alarms = Alarms(detector.threshold if detector else 1.0)
        self._stages: list[Listener | Watch] = [self._listener, *filter(None, [self._watch])]

    @property
    def current(self) -> Episode:
        """The activity under way, up to the last moment that is final."""
        return self._timeline.current

    def push(self, stream: str, samples: Samples | Frames | Views) -> Update:
        if stream not in self._names:
            raise HarkenError(
                f"The model has no stream {stream!r}; it takes {listed(self._names)}."
            )
        if isinstance(samples, Samples) == bool(self._eye):
            raise HarkenError(f"{stream} takes harken.{'Frames' if self._eye else 'Samples'}.")
        if self._eye and isinstance(samples, Frames):
            samples = self._eye.views(samples)
        for stage in self._stages:
            stage.push(stream, samples)
        if self._eye and isinstance(samples, Views):
            # Blank frames give no views, and time passes all the same.
            return replace(self.advance(self._eye.now_s), views=samples)
        return self._pull()

    def advance(self, now_s: float) -> Update:
        """Say that no sample earlier than `now_s` will follow. Silence is how a gap is noticed."""
        if self._eye:
            self._eye.advance(now_s)
        for stage in self._stages:
            stage.advance(now_s)
        return self._pull()

    def finish(self, end_s: float) -> Update:
        """End the recording at `end_s`, and decide all that is left."""
        update = self.advance(math.inf)
        rest = self._timeline.finish(end_s)
        if self._eye and not rest and (ended := Episodes(update.episodes).activities):
            # Not every frame is looked at, so the last view only roughly says where they end.
            update.episodes[update.episodes.index(ended[-1])] = ended[-1]._replace(
                end_s=max(end_s, ended[-1].start_s)
            )
        update.episodes.extend(rest)
        return update

    def _pull(self) -> Update:
        beliefs = list(self._listener.pull())
        episodes = [episode for rows in beliefs for episode in self._timeline.push(rows)]
        impacts = list(self._watch.pull()) if self._watch else []
        for time_s, probability in self._alarms.among(impacts):
            episodes.append(Episode(time_s, time_s + _FALL_EPISODE_S, FALL, probability))
        return Update(episodes, beliefs, impacts)
