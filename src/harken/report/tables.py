"""Recordings, predictions and models as tables of text, which the terminal and pages show."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harken.data.arrays import Seconds
from harken.data.episodes import FALL, NO_DATA, NOT_WORN, UNLABELLED
from harken.data.events import EventLog
from harken.data.footage import Footage
from harken.data.recording import Recording, Stream
from harken.data.units import Kind
from harken.methods.model import Model
from harken.methods.prediction import Prediction
from harken.report.wording import counted, duration, moment

_AFTERWARDS_S = 10
_UNITS = {Kind.VIDEO: "RGB", Kind.EVENTS: ""}


@dataclass(frozen=True)
class TextTable:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    #: How many leading columns hold words. The rest hold numbers, and are set to the right.
    word_columns: int = 1


def episodes_table(prediction: Prediction, most: int | None = None) -> TextTable:
    rows = [
        (
            episode.label,
            moment(prediction.clock, episode.start_s),
            "" if episode.label == FALL else duration(episode.duration_s),
            f"{100 * episode.confidence:.0f} %",
        )
        for episode in prediction.episodes[:most]
    ]
    return TextTable("Timeline", ("What", "Start", "Length", "Confidence"), rows)


def falls_found_table(prediction: Prediction) -> TextTable:
    falls, activities = prediction.episodes.falls, prediction.episodes.activities
    afterwards = activities.index_at(falls.spans_s[:, 0] + _AFTERWARDS_S)
    rows = [
        (
            moment(prediction.clock, fall.start_s),
            NO_DATA if index == UNLABELLED else activities[index].label,
            f"{100 * fall.confidence:.0f} %",
        )
        for fall, index in zip(falls, afterwards, strict=True)
    ]
    return TextTable(
        "Falls", ("Impact", f"{_AFTERWARDS_S} s later", "Confidence"), rows, word_columns=2
    )


def falls_sentence(prediction: Prediction) -> str:
    if not prediction.falls_checked:
        return "falls not checked"
    falls = prediction.episodes.falls
    found = f"{counted(len(falls), 'fall')} detected" if falls else "no fall detected"
    found += " in what is readable" * prediction.damaged
    missing_s = prediction.episodes.seconds_by_label().get(NO_DATA)
    found += f"; no data for {duration(missing_s)}" if missing_s else ""
    unworn_s = prediction.episodes.seconds_by_label().get(NOT_WORN)
    found += f"; not worn for {duration(unworn_s)}" if unworn_s else ""
    unwatched_s = float(np.diff(prediction.unwatched_s).sum())
    return f"{found}; falls not checked for {duration(unwatched_s)}" if unwatched_s else found


def streams_table(recording: Recording) -> TextTable:
    rows = [
        (
            stream.name,
            stream.kind.value,
            stream.kind.unit or _UNITS.get(stream.kind, "unknown"),
            f"{len(stream):,}",
            "" if isinstance(stream, EventLog) else f"{stream.timing.rate_hz:.4g} Hz",
            moment(recording.clock, stream.timing.start_s),
            duration(stream.end_s - stream.timing.start_s),
            _gaps(stream.timing.gaps_s[:, 1] - stream.timing.gaps_s[:, 0]),
            _first(stream),
        )
        for stream in recording.streams
    ]
    columns = ("Stream", "Kind", "Unit", "Samples", "Rate", "Start", "Length", "Gaps", "First")
    return TextTable(recording.name, columns, rows, word_columns=3)


def _first(stream: Stream) -> str:
    if isinstance(stream, Footage):
        return "{} x {}".format(*stream.size)
    if isinstance(stream, EventLog):
        return counted(len(stream.events.names), "sensor")
    return ", ".join(f"{value:.3g}" for value in stream[:1].values[0])


def _gaps(lengths_s: Seconds) -> str:
    return f"{len(lengths_s):,}, {duration(lengths_s.sum())}" if len(lengths_s) else "none"


def card_table(model: Model) -> TextTable:
    threshold = model.fall_threshold
    named = "Activities" if model.card.target == "activity" else "Who is walking"
    rows = [
        ("Method", model.method),
        ("Placement", model.placement),
        ("Needs", "; ".join(map(str, model.needs))),
        (named, ", ".join(model.activities) or "none"),
        ("Falls", f"threshold {threshold:g}" if threshold else "falls not checked"),
    ]
    if home := model.home:
        rows.insert(3, ("Sensors", ", ".join(home.sensors.names)))
        if home.local_time:
            rows.insert(4, ("Time of day", home.local_time.zone or "as the recording writes it"))
    for data in model.card.trained_on:
        source, people = data.source, counted(len(data.subjects), "person", "people")
        about = [f"{people}, {counted(data.recordings, 'recording')}", source.credit, source.terms]
        rows.append((f"Trained on {source.name}", ". ".join(filter(None, about)) + "."))
    return TextTable(
        f"Model {model.name}", ("", ""), [*rows, *model.card.scores.items()], word_columns=2
    )
