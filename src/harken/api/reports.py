"""The verbs that write pages."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harken.ambient.routine import Routine
from harken.data.files import PathLike, write_atomically
from harken.datasets.inspection import Inspection
from harken.experiments.results import Evaluation
from harken.methods.gait import Gait
from harken.methods.prediction import Prediction
from harken.readers.options import ReadOptions

if TYPE_CHECKING:
    from harken.experiments.reproduction import Reproduction
    from harken.experiments.tuning import Tuning


def inspect(source: Any, *, report: PathLike | None = None, **options: Any) -> dict[str, Any]:
    """What was read from a recording or a data set: streams, units, rates, gaps and doubts.

    `report` is a page to write, with any labels drawn over the signals.
    """
    inspection = Inspection.of(source, ReadOptions(**options))
    if report is not None:
        write_report(inspection, report)
    return inspection.to_dict()


def write_report(
    result: (
        "Prediction | Sequence[Prediction] | Inspection | Routine | Gait | Evaluation | Tuning"
        " | Reproduction"
    ),
    path: PathLike,
) -> None:
    """Write a result as one self-contained HTML page."""
    from harken.report.inspection_page import inspection_page
    from harken.report.pages import evaluation_page, gait_page, prediction_page, routine_page

    if isinstance(result, Prediction | Sequence):
        page = prediction_page([result] if isinstance(result, Prediction) else result)
    elif isinstance(result, Inspection):
        page = inspection_page(result)
    elif isinstance(result, Routine):
        page = routine_page(result)
    elif isinstance(result, Gait):
        page = gait_page(result)
    elif isinstance(result, Evaluation):
        page = evaluation_page(result)
    else:
        from harken.report.experiment_pages import experiment_page

        page = experiment_page(result)
    write_atomically({Path(path): page.encode()})
