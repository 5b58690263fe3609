"""A model's answers on a labelled recording, and their counts against the truth."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harken.data.arrays import Seconds
from harken.data.dataset import LabelledRecording
from harken.data.episodes import NO_DATA, Episodes, difference, inside
from harken.methods.falls import FALL_DELAY_S, Alarms
from harken.methods.model import Model
from harken.methods.prediction import Prediction, gather, updates
from harken.scoring.activities import Probabilities, Tally
from harken.scoring.falls import CATCH_WITHIN_S, FallTally


@dataclass(frozen=True, eq=False)
class Trial:
    item: LabelledRecording
    prediction: Prediction
    probabilities: Probabilities

    @staticmethod
    def run(model: Model, item: LabelledRecording, *, live: bool = False) -> "Trial":
        steps = list(updates(model, item.recording, live=live))
        rows = [beliefs for step in steps for beliefs in step.beliefs] if model.recognizer else []
        no_rows = np.empty((0, len(model.activities)))
        probabilities = Probabilities(
            model.activities,
            np.concatenate([np.empty(0), *(each.start_s for each in rows)]),
            np.concatenate([np.empty(0), *(each.end_s for each in rows)]),
            np.concatenate([no_rows, *(each.probabilities for each in rows)], dtype=np.float32),
        )
        return Trial(item, gather(model, item.recording, steps), probabilities)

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
        return FallTally.of(falls_s, alarms_s, watched_s=watched_s, raised_after_s=FALL_DELAY_S)

    def _watched_s(self) -> float:
        gaps = Episodes(each for each in self.prediction.episodes if each.label == NO_DATA)
        return float(np.diff(difference(self.item.used_s, gaps.spans_s)).sum())
