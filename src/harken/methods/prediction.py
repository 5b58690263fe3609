"""A whole recording through a tracker."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from harken.data.clock import Clock
from harken.data.episodes import NO_DATA, Episode, Episodes
from harken.data.progress import progress
from harken.data.recording import Recording, interleave
from harken.data.samples import CHUNK_SAMPLES
from harken.methods.falls import Impact
from harken.methods.model import Model
from harken.methods.needs import find_streams
from harken.methods.tracker import Tracker, Update

if TYPE_CHECKING:
    import polars as pl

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
    return table.with_columns(
        pl.col("recording", "label").str.replace(_FORMULA_START, "'$1")
    ).write_csv()


def updates(model: Model, recording: Recording, *, live: bool = False) -> Iterator[Update]:
    streams = find_streams(recording, model.needs, model.card.placement)
    tracker = Tracker(model, recording.start_s, live=live)
    chunks = sum(-(-len(stream) // CHUNK_SAMPLES) for stream in streams.values())
    for name, chunk in progress(interleave(streams), recording.name, chunks):
        yield tracker.advance(chunk.time_s[0])
        yield tracker.push(name, chunk)
    yield tracker.finish(recording.end_s)


def gather(model: Model, recording: Recording, steps: Iterable[Update]) -> Prediction:
    episodes: list[Episode] = []
    impacts: list[Impact] = []
    for update in steps:
        episodes += update.episodes
        impacts += [each for each in update.impacts if each.probability >= _NOTABLE_PROBABILITY]
    notes = model.assumptions
    has_data = any(episode.label != NO_DATA for episode in episodes)
    if not has_data:
        notes.append(
            "No usable data, so falls not checked: the recording is under half a second long, or "
            "its accelerometer is frozen."
        )
    notes += recording.doubts
    falls_checked = model.fall_detector is not None and has_data
    return Prediction(
        recording.name,
        model.name,
        Episodes(episodes),
        recording.clock,
        tuple(notes),
        falls_checked,
        tuple(impacts),
    )


def predict(model: Model, recording: Recording, *, live: bool = False) -> Prediction:
    return gather(model, recording, updates(model, recording, live=live))
