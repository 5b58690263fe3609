"""The demo: a simulated file through the same steps as a real one."""

import sys
from dataclasses import replace
from pathlib import Path

import harken
from harken.cli.terminal import show, show_tables
from harken.data.extras import require_extra
from harken.data.files import write_atomically
from harken.datasets.simulation import MORNING, simulate, to_table
from harken.report.tables import episodes_table, falls_sentence

_SIMULATED = "This recording is simulated: it shows the output, and says nothing about accuracy."


def run_demo(folder: Path) -> None:
    show(_SIMULATED)
    show(f"The script: {', '.join(label for label, _ in MORNING)}.")
    folder.mkdir(parents=True, exist_ok=True)
    recording, report = folder / "simulated.csv", folder / "simulated.html"
    write_atomically(
        {recording: to_table(simulate().recording).write_csv(float_precision=3).encode()}
    )
    prediction = harken.predict("waist", recording)
    harken.write_report(replace(prediction, notes=(_SIMULATED, *prediction.notes)), report)

    show_tables([episodes_table(prediction)])
    show("")
    show(f"{falls_sentence(prediction)}. {' '.join(prediction.notes)}")
    show(f"Recording: {recording}")
    show(f"Report: {report.resolve()}")
    show("Next, on real data: harken evaluate uci-hapt")


def run_live_demo() -> None:
    require_extra("serve", "fastapi")
    from harken.monitor.demo.morning import serve_demo

    def tell(text: str) -> None:
        show(text)
        sys.stdout.flush()

    tell("This home and its history are simulated, and say nothing about accuracy.")
    serve_demo(tell)
