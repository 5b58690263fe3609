"""The HTML pages of `tune` and `reproduce`."""

from typing import TYPE_CHECKING

from harken.experiments.tuning import Tuning
from harken.report import figures, training_figures, tuning_tables
from harken.report.colours import colours_of
from harken.report.pages import evaluation_context, render

if TYPE_CHECKING:
    from harken.experiments.reproduction import Reproduction


def experiment_page(result: "Tuning | Reproduction") -> str:
    return _tuning_page(result) if isinstance(result, Tuning) else _reproduction_page(result)


def _tuning_page(tuning: Tuning) -> str:
    return render(
        "tuning.html",
        tuning=tuning,
        tuning_tables=tuning_tables,
        progress=training_figures.search_progress(tuning.search, tuning_tables.metric_name(tuning)),
        **evaluation_context(tuning.evaluation),
    )


def _reproduction_page(reproduction: "Reproduction") -> str:
    from harken.report import paper_tables

    return render(
        "reproduction.html",
        reproduction=reproduction,
        paper_tables=paper_tables,
        tuning_tables=tuning_tables,
        figures=figures,
        training_figures=training_figures,
        colours_of=colours_of,
    )
