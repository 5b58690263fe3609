"""A whole recording through a tracker."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from harken.data.clock import Clock
from harken.data.episodes import NO_DATA, Episode, Episodes
from harken.data.footage import Footage
from harken.data.progress import progress
from harken.data.recording import Recording, Signal, interleave
from harken.data.samples import CHUNK_SAMPLES
from harken.methods.camera.lenses import chunks_for
from harken.methods.contract import Impact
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
    #: From a fall's start until a live tracker raises it.
    fall_delay_s: float = 0.0
    #: Whether some of its frames were damaged.
    damaged: bool = False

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
    signals = {name: each for name, each in streams.items() if isinstance(each, Signal)}
    chunks = sum(-(-len(stream) // CHUNK_SAMPLES) for stream in signals.values())
    for name, chunk in progress(interleave(signals), recording.name, chunks):
        yield tracker.advance(chunk.time_s[0])
        yield tracker.push(name, chunk)
    for name, footage in streams.items():
        if model.lens and isinstance(footage, Footage):
            for frames in progress(chunks_for(model.lens, footage), recording.name, len(footage)):
                yield tracker.push(name, frames)
    yield tracker.finish(recording.end_s)


def gather(model: Model, recording: Recording, steps: Iterable[Update]) -> Prediction:
    episodes: list[Episode] = []
    impacts: list[Impact] = []
    anyone = not model.sees_people
    for update in steps:
        anyone = anyone or bool(update.views and any(scene.bodies for scene in update.views.items))
        episodes += update.episodes
        impacts += [each for each in update.impacts if each.probability >= _NOTABLE_PROBABILITY]
    notes = model.assumptions
    has_data = any(episode.label != NO_DATA for episode in episodes)
    if not has_data:
        cause = "the recording is under half a second long, or its accelerometer is frozen"
        cause = "every frame is blank" if model.lens else cause
        notes.append(f"No usable data, so falls not checked: {cause}.")
    elif not anyone:
        notes.append("Nobody was seen. If someone was there, they were too small or too hidden.")
    damage = sorted(d for s in recording.streams if isinstance(s, Footage) for d in s.damage)
    notes += [*recording.doubts, *damage]
    falls_checked = model.fall_detector is not None and has_data
    return Prediction(
        recording.name,
        model.name,
        Episodes(episodes),
        recording.clock,
        tuple(notes),
        falls_checked,
        tuple(impacts),
        model.fall_detector.delay_s if model.fall_detector else 0.0,
        bool(damage),
    )


def predict(model: Model, recording: Recording, *, live: bool = False) -> Prediction:
    return gather(model, recording, updates(model, recording, live=live))
