"""Following one person. Files and live streams both go through here."""

import math
from dataclasses import dataclass

from harken.data.episodes import FALL, OTHER, Episode
from harken.data.errors import HarkenError, listed
from harken.data.samples import Samples
from harken.methods.contract import Beliefs, Listener
from harken.methods.falls import Alarms, FallWatch, Impact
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


class Tracker:
    """Takes one person's samples as they come and gives episodes as they become final.

    How the samples are cut into chunks never changes the episodes. Live, the activity at a moment
    is final within 5 s; otherwise within 75 s. A fall is final 3.5 s after its impact.

    Streams go by the names of `model.needs`. Samples are in SI units, in time order, and not
    earlier than `start_s`.
    """

    def __init__(self, model: Model, start_s: float, *, live: bool = True) -> None:
        self._names = [need.name for need in model.needs]
        self._listener: Listener
        if model.recognizer:
            self._listener = model.recognizer.listen(start_s, live=live)
        else:
            self._listener = PresenceListener(model.needs[0], start_s, live=live)
        self._timeline = Timeline(model.activities or [OTHER], start_s)
        detector = model.fall_detector
        self._watch = FallWatch(detector, start_s) if detector else None
        self._alarms = Alarms(detector.threshold if detector else 1.0)
        self._stages: list[Listener | FallWatch] = [self._listener, *filter(None, [self._watch])]

    @property
    def current(self) -> Episode:
        """The activity under way, up to the last moment that is final."""
        return self._timeline.current

    def push(self, stream: str, samples: Samples) -> Update:
        if stream not in self._names:
            raise HarkenError(
                f"The model has no stream {stream!r}; it takes {listed(self._names)}."
            )
        for stage in self._stages:
            stage.push(stream, samples)
        return self._pull()

    def advance(self, now_s: float) -> Update:
        """Say that no sample earlier than `now_s` will follow. Silence is how a gap is noticed."""
        for stage in self._stages:
            stage.advance(now_s)
        return self._pull()

    def finish(self, end_s: float) -> Update:
        """End the recording at `end_s`, and decide all that is left."""
        update = self.advance(math.inf)
        update.episodes.extend(self._timeline.finish(end_s))
        return update

    def _pull(self) -> Update:
        beliefs = list(self._listener.pull())
        episodes = [episode for rows in beliefs for episode in self._timeline.push(rows)]
        impacts = list(self._watch.pull()) if self._watch else []
        for time_s, probability in self._alarms.among(impacts):
            episodes.append(Episode(time_s, time_s + _FALL_EPISODE_S, FALL, probability))
        return Update(episodes, beliefs, impacts)
