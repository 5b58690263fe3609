"""What sets of scripted trials have in common."""

from collections.abc import Iterable

from harken.data.dataset import Dataset, LabelledRecording, Source
from harken.data.episodes import FALL, OTHER, Episode, Episodes
from harken.data.recording import Recording


def trial(
    recording: Recording, subject: str, fall_s: tuple[float, float] | None
) -> LabelledRecording:
    episodes = [Episode(recording.start_s, recording.end_s, OTHER)]
    if fall_s:
        episodes.append(Episode(*fall_s, FALL))
    return LabelledRecording(recording, subject, Episodes(episodes))


def set_of_trials(source: Source, trials: Iterable[LabelledRecording]) -> Dataset:
    """The publishers name no test people, so those whose number divides by 3 are kept for it."""
    items = tuple(sorted(trials, key=lambda item: (item.subject, item.recording.name)))
    return Dataset(
        source, items, frozenset(i.subject for i in items if int(i.subject[-2:]) % 3 == 0)
    )
