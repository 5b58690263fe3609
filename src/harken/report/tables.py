"""Results as tables of text, which the terminal and the HTML pages both show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from harken.data.arrays import Seconds
from harken.data.episodes import FALL, NO_DATA, NOT_WORN, UNLABELLED
from harken.data.events import EventLog
from harken.data.footage import Footage
from harken.data.recording import Recording, Stream
from harken.data.units import Kind
from harken.experiments.results import ActivityScores, Evaluation, FallScores
from harken.methods.model import Model
from harken.methods.prediction import Prediction
from harken.report.wording import between, counted, decimal, duration, moment, percent, rate

_Style = Callable[[float], str]
METRICS: dict[str, tuple[str, _Style]] = {
    "accuracy": ("Accuracy", percent),
    "balanced_accuracy": ("Balanced accuracy", percent),
    "precision": ("Precision", percent),
    "recall": ("Recall", percent),
    "specificity": ("Specificity", percent),
    "f1": ("F1", percent),
    "mcc": ("MCC", decimal),
    "auc": ("AUC", decimal),
    "calibration_error": ("Calibration error", percent),
}
_AFTERWARDS_S = 10
_UNITS = {Kind.VIDEO: "RGB", Kind.EVENTS: ""}
_COLUMNS = ("precision", "recall", "specificity", "f1", "mcc", "auc")


@dataclass(frozen=True)
class TextTable:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    #: How many leading columns hold words. The rest hold numbers, and are set to the right.
    word_columns: int = 1


def evaluation_heading(evaluation: Evaluation) -> str:
    people = counted(len({trial.item.subject for trial in evaluation.trials}), "person", "people")
    split = "all the data" if evaluation.split == "none" else f"{evaluation.split} split"
    mode = "live" if evaluation.live else "offline"
    return f"{evaluation.evaluated}, {split}, {mode}; tested on {people}"


def task_title(evaluation: Evaluation) -> str:
    return "Activities" if evaluation.target == "activity" else "Who is walking"


def overall_table(scores: ActivityScores, title: str) -> TextTable:
    intervals = scores.intervals
    rows = [
        (heading, style(scores.overall[name]), between(intervals.get(name), style))
        for name, (heading, style) in METRICS.items()
    ]
    caption = "Precision, recall, specificity, F1 and AUC are means over classes."
    return TextTable(title, ("Score", "Value", "95 % interval over people"), rows, caption)


def class_table(scores: ActivityScores) -> TextTable:
    rows = [
        (
            row["label"],
            duration(row["seconds"]),
            *(METRICS[name][1](row[name]) for name in _COLUMNS),
            *([between(row["intervals"]["f1"], percent)] if row["intervals"] else []),
        )
        for row in scores.per_class
    ]
    titles = (METRICS[name][0] for name in _COLUMNS)
    interval = ["F1, 95 % interval"] if len(scores.people) > 1 else []
    return TextTable("By class", ("Class", "Time", *titles, *interval), rows)


def person_table(scores: ActivityScores) -> TextTable:
    names = ("accuracy", "balanced_accuracy", "precision", "specificity", "f1", "mcc", "auc")
    rows = [
        (row["subject"], duration(row["seconds"]), *(METRICS[n][1](row[n]) for n in names))
        for row in scores.per_person
    ]
    return TextTable("By person", ("Person", "Time", *(METRICS[n][0] for n in names)), rows)


def falls_table(scores: FallScores) -> TextTable:
    tally, rates, intervals = scores.tally, scores.tally.rates(), scores.intervals

    def row(title: str, name: str, style: _Style) -> tuple[str, str, str]:
        return title, style(rates[name]), between(intervals.get(name), style)

    rows = [
        ("Falls missed", f"{tally.missed} of {tally.falls}", ""),
        row("Share missed", "missed_share", percent),
        ("False alarms", f"{tally.false_alarms} in {duration(tally.watched_s)}", ""),
        row("False alarms an hour", "false_alarms_per_hour", rate),
        row("Median delay", "median_delay_s", duration),
    ]
    caption = f"At threshold {scores.threshold:g}. Delay is from a fall's labelled start to alarm."
    return TextTable("Falls", ("Score", "Value", "95 % interval"), rows, caption)


def trade_off_table(scores: FallScores) -> TextTable:
    rows = [
        (f"{row['threshold']:g}", str(row["missed"]), str(row["false_alarms"]))
        for row in scores.trade_off
    ]
    caption = "Set it with --fall-threshold. One picked from here will do worse on new people."
    return TextTable(
        "What the threshold trades", ("Threshold", "Missed", "False alarms"), rows, caption
    )


def falls_by_person_table(scores: FallScores) -> TextTable:
    rows = [
        (
            row["subject"],
            duration(row["hours"] * 3600),
            *(str(row[name]) for name in ("falls", "missed", "false_alarms")),
            duration(row["median_delay_s"]),
        )
        for row in scores.per_person
    ]
    columns = ("Person", "Time", "Falls", "Missed", "False alarms", "Median delay")
    return TextTable("Falls by person", columns, rows)


def contributions_table(evaluation: Evaluation) -> TextTable:
    columns: dict[str, tuple[str, _Style]] = {
        "accuracy": METRICS["accuracy"],
        "f1": METRICS["f1"],
        "missed": ("Falls missed", str),
        "false_alarms": ("False alarms", str),
    }
    shown = {name: column for name, column in columns.items() if name in evaluation.streams[0]}
    rows = [
        (row["streams"], *(style(row[name]) for name, (_, style) in shown.items()))
        for row in evaluation.streams
    ]
    caption = "The same models, given only some streams. Time without any data counts as wrong."
    titles = ("Streams", *(title for title, _ in shown.values()))
    return TextTable("What each stream adds", titles, rows, caption)


def headline_tables(evaluation: Evaluation) -> list[TextTable]:
    activities, falls = evaluation.activities, evaluation.falls
    tables = [overall_table(activities, task_title(evaluation))] if activities else []
    return [*tables, falls_table(falls)] if falls else tables


def evaluation_tables(evaluation: Evaluation) -> list[TextTable]:
    tables = []
    if activities := evaluation.activities:
        tables += [overall_table(activities, task_title(evaluation)), class_table(activities)]
        tables += [person_table(activities)] if activities.people else []
    if falls := evaluation.falls:
        tables += [falls_table(falls), trade_off_table(falls), falls_by_person_table(falls)]
    return [*tables, contributions_table(evaluation)] if evaluation.streams else tables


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
