"""A paper's experiment as tables of text. Percentages have two decimals, as in the papers."""

import numpy as np

from harken.experiments.reproduction import Outcome, Reproduction, per_class, summary
from harken.experiments.results import ActivityScores
from harken.report.evaluation_tables import METRICS
from harken.report.tables import TextTable

_ONE_AGAINST_REST = "One against rest"
_MOST_COLUMNS = 7
_SHARED = ("precision", "recall", "specificity", "f1")


def _percent(share: float) -> str:
    return f"{100 * share:.2f}"


def overview_table(reproduction: Reproduction) -> TextTable:
    outcomes = reproduction.outcomes
    rows = [
        (entries[0].name, *(_percent(each.test.overall[reproduction.metric]) for each in entries))
        for entries in zip(*(outcome.entries for outcome in outcomes), strict=True)
    ]
    columns = ("Method", *(outcome.title for outcome in outcomes))
    title = f"{METRICS[reproduction.metric][0]} on the test {reproduction.unit}, %"
    if len(columns) > _MOST_COLUMNS:
        columns, *rows = zip(("Protocol", *columns[1:]), *rows, strict=True)
    return TextTable(title, columns, rows)


def comparison_table(outcome: Outcome) -> TextTable:
    names = ("accuracy", "one_against_rest_accuracy", *_SHARED)
    rows = [
        (
            row["method"],
            *(_percent(row[name]) for name in names),
            *(f"{row[name]:.2f}" for name in ("train_s", "test_s")),
        )
        for row in map(summary, outcome.entries)
    ]
    titles = (METRICS[name][0] for name in _SHARED)
    columns = ("Method", "Accuracy", _ONE_AGAINST_REST, *titles, "Train, s", "Test, s")
    return TextTable(f"{outcome.title}: comparison, %", columns, rows)


def class_table(title: str, scores: ActivityScores) -> TextTable:
    names, classes = ("accuracy", *_SHARED, "mcc", "auc"), per_class(scores)
    mean = {name: np.nanmean([row[name] for row in classes]) for name in names}
    everything = {"label": "Mean", "examples": sum(row["examples"] for row in classes), **mean}
    rows = [
        (row["label"], str(row["examples"]), *(_percent(row[name]) for name in names))
        for row in (*classes, everything)
    ]
    columns = ("Class", "Count", _ONE_AGAINST_REST, *(METRICS[name][0] for name in names[1:]))
    return TextTable(title, columns, rows)


def reproduction_tables(reproduction: Reproduction) -> list[TextTable]:
    tables = []
    for outcome in reproduction.outcomes:
        title = f"{outcome.title}: {reproduction.method} on the test part, %"
        tables += [class_table(title, outcome.entries[0].test), comparison_table(outcome)]
    return [*tables, overview_table(reproduction)]
