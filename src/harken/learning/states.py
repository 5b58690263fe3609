"""The hidden states behind activity labels, and how they follow one another.

A brief activity, such as sitting down, has a state for each of its phases. The phases look more
alike among themselves than the whole does, and their order rules out flicker.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from harken.data.arrays import Floats, Integers, Seconds
from harken.data.episodes import UNLABELLED, Episodes

_BRIEF_S = 8.0
_PHASE_S = 0.6
_MOST_PHASES = 4
#: No change of state is ruled out just because the training labels do not hold it.
_LEAST_CHANCE = 1e-6


@dataclass(frozen=True)
class States:
    labels: Sequence[str]
    #: How many states each label has.
    phases: Integers

    @staticmethod
    def of(labels: Sequence[str], episodes: Iterable[Episodes]) -> "States":
        durations_s: dict[str, list[float]] = {label: [] for label in labels}
        for episode in (episode for some in episodes for episode in some):
            durations_s.get(episode.label, []).append(episode.duration_s)
        # Weighted by time, so that many glimpses of sitting do not make sitting brief.
        usual_s = np.array([np.average(each, weights=each) for each in durations_s.values()])
        phases = np.clip(usual_s // _PHASE_S, 1, _MOST_PHASES).astype(np.int64)
        return States(labels, np.where(usual_s < _BRIEF_S, phases, 1))

    @property
    def label_of_state(self) -> Integers:
        return np.repeat(np.arange(len(self.labels)), self.phases)

    def at(self, episodes: Episodes, time_s: Seconds) -> Integers:
        """The state at each of the sorted times, or `UNLABELLED`."""
        label = episodes.label_at(time_s, self.labels)
        known = label != UNLABELLED
        start_s, end_s = episodes.spans_s[episodes.index_at(time_s[known])].T
        share = (time_s[known] - start_s) / (end_s - start_s)
        phases = self.phases[label[known]]
        first_state = (np.cumsum(self.phases) - self.phases)[label[known]]
        states = np.full(len(time_s), UNLABELLED)
        states[known] = first_state + np.minimum(share * phases, phases - 1).astype(np.int64)
        return states


def learn_transitions(sequences: Iterable[Integers], label_of_state: Integers) -> Floats:
    """The chance of each state after each, from sequences of states with unlabelled stretches.

    Unlabelled time may join any state that is seen next to it to any other. Without this, a script
    that never labels the step from standing to walking, or a recording per activity, would teach
    that people never change what they do. A state that is never seen there, such as sitting in
    labels that always show the sitting down, can only be reached in the ways that were seen.
    """
    count = len(label_of_state)
    counts = np.zeros((count + 1, count + 1))
    for states in sequences:
        padded = np.r_[UNLABELLED, states, UNLABELLED]
        np.add.at(counts, (padded[:-1], padded[1:]), 1)
    stops, resumes = counts[:count, UNLABELLED], counts[UNLABELLED, :count]
    # A lasting activity can be left wherever it can be entered; phases only run one way.
    lasting = np.bincount(label_of_state)[label_of_state] == 1
    leaving, entering = stops + resumes * lasting, resumes + stops * lasting
    seen = counts[:count, :count] + np.outer(leaving, entering / entering.sum()) / 2
    chances = seen / np.maximum(seen.sum(axis=1, keepdims=True), 1) + _LEAST_CHANCE
    normalised: Floats = chances / chances.sum(axis=1, keepdims=True)
    return normalised
