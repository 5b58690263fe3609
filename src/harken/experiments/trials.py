"""A model's answers on a labelled recording, and their counts against the truth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from harken.data.arrays import Seconds
from harken.data.dataset import LabelledRecording
from harken.data.episodes import NO_DATA, NOT_WORN, Episodes, difference, inside
from harken.methods.alarms import Alarms
from harken.methods.contract import Beliefs
from harken.methods.model import Model
from harken.methods.prediction import Prediction, gather, probabilities_of, updates
from harken.methods.tracker import Update
from harken.scoring.activities import Probabilities, Tally
from harken.scoring.falls import CATCH_WITHIN_S, FallTally


@dataclass(frozen=True, eq=False)
class Trial:
    item: LabelledRecording
    prediction: Prediction
    probabilities: Probabilities

    @staticmethod
    def run(model: Model, item: LabelledRecording, *, live: bool = False) -> "Trial":
        rows: list[Beliefs] = []

        def noting(update: Update) -> Update:
            rows.extend(update.beliefs if model.recognizer else ())
            return update

        steps = map(noting, updates(model, item.recording, live=live))
        # A worker need not send the samples back.
        prediction = replace(gather(model, item.recording, steps), worn=None)
        return Trial(item, prediction, probabilities_of(model, rows))

    def activity_tally(self, labels: Sequence[str]) -> Tally:
        return Tally.of(self.item, self.prediction.episodes, self.probabilities, labels)

    def fall_tally(self) -> FallTally:
        alarms_s = self.prediction.episodes.falls.spans_s[:, 0]
        return self._fall_tally(alarms_s, self._watched_s())

    def fall_tally_at(self, threshold: float) -> FallTally:
        """The counts that another threshold would have given."""
        alarms = Alarms(threshold).among(self.prediction.impacts)
        return self._fall_tally(np.array([alarm.time_s for alarm in alarms]), 0.0)

    def _fall_tally(self, alarms_s: Seconds, watched_s: float) -> FallTally:
        falls_s = self.item.falls.spans_s
        if self.item.spans_s is not None:
            margin_s = np.array([-CATCH_WITHIN_S, CATCH_WITHIN_S])
            # An alarm for a fall on the other side of the split is neither a catch nor false.
            near_any = inside(alarms_s, self.item.episodes.falls.spans_s + margin_s)
            scored = inside(alarms_s, falls_s + margin_s) | (self.item.in_use(alarms_s) & ~near_any)
            alarms_s = alarms_s[scored]
        return FallTally.of(
            falls_s, alarms_s, watched_s=watched_s, raised_after_s=self.prediction.fall_delay_s
        )

    def _watched_s(self) -> float:
        gaps = Episodes(
            each for each in self.prediction.episodes if each.label in {NO_DATA, NOT_WORN}
        )
        blind_s = np.r_[gaps.spans_s, self.prediction.unwatched_s]
        return float(np.diff(difference(self.item.used_s, blind_s)).sum())
