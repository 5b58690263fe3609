"""The command that measures walking."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import harken
from harken.cli import options as shared
from harken.cli.options import READING, takes
from harken.cli.outputs import check_outputs
from harken.cli.terminal import show, show_json, show_tables, working


@takes(READING)
def gait(
    source: Annotated[
        Path,
        Argument(metavar="INPUT", help="A worn accelerometer's table, or a folder of streams."),
    ],
    height_m: Annotated[
        float | None,
        Option(
            "--height",
            metavar="METRES",
            help="The person's height, such as 1.72. With a device on the lower back, it gives "
            "stride length and speed.",
        ),
    ] = None,
    report: shared.Report = None,
    as_json: shared.AsJson = False,
    **reading: Any,
) -> None:
    """Measure walking: steps, bouts, cadence, variability, symmetry and speed."""
    check_outputs([report], [source])
    with working():
        result = harken.analyze_gait(source, height_m=height_m, **reading)
        if report:
            harken.write_report(result, report)
    if as_json:
        show_json(result.to_dict())
        return
    from harken.report.gait_tables import gait_sentence, gait_tables

    show(" ".join([f"{result.recording}: {gait_sentence(result)}.", *result.notes]))
    show_tables(gait_tables(result))
