"""A search for settings as tables of text."""

from harken.experiments.searching import SearchResult
from harken.experiments.tuning import Tuning
from harken.report.evaluation_tables import METRICS
from harken.report.tables import TextTable
from harken.report.wording import counted, percent


def _number(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.3g}"


def metric_name(tuning: Tuning) -> str:
    return "F1" if tuning.metric == "f1" else METRICS[tuning.metric][0].lower()


def tuning_heading(tuning: Tuning) -> str:
    attempts = tuning.search.attempts
    pruned = sum(each.state == "pruned" for each in attempts)
    return (
        f"{counted(len(attempts), 'trial')} of {tuning.search.algorithm} search, {pruned} pruned. "
        f"Validation {metric_name(tuning)}: {percent(attempts[0].score)} with the stored settings, "
        f"{percent(tuning.search.best.score)} at best"
    )


def settings_table(search: SearchResult) -> TextTable:
    stored, best = search.attempts[0].values, search.best.values
    rows = [(name, _number(stored[name]), _number(best[name])) for name in stored]
    return TextTable("Settings", ("Setting", "Stored", "Best"), rows)


def trials_table(search: SearchResult) -> TextTable:
    names = list(search.attempts[0].values)
    rows = [
        (str(number), each.state, percent(each.score), *(_number(each.values[n]) for n in names))
        for number, each in enumerate(search.attempts, 1)
    ]
    columns = ("Trial", "State", "Score", *(name.replace("_", " ") for name in names))
    caption = "A pruned trial's score is from its first folds only."
    return TextTable("Trials", columns, rows, caption, word_columns=2)
