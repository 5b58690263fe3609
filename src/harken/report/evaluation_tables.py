"""An evaluation's scores as tables of text."""

from collections.abc import Callable

from harken.experiments.results import ActivityScores, Evaluation, FallScores
from harken.report.tables import TextTable
from harken.report.wording import between, counted, decimal, duration, percent, rate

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
_COLUMNS = ("precision", "recall", "specificity", "f1", "mcc", "auc")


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
