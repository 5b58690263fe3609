"""The program, and the commands that use a model."""

import atexit
import gc
import signal
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import harken
from harken.cli import learning
from harken.cli import options as shared
from harken.cli.gait import gait
from harken.cli.options import READING, takes
from harken.cli.outputs import check_outputs
from harken.cli.serving import password, replay, serve
from harken.cli.terminal import say, show, show_json, show_tables, working
from harken.data.errors import HarkenError, listed
from harken.data.files import Content, write_atomically

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        show(f"harken {version('harken')}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool, Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Tells what a person is doing, and if they fell, from wearables, home sensors and cameras."""


@app.command()
def demo(
    folder: Annotated[
        Path, Option("-o", "--output", metavar="FOLDER", help="Where to write.")
    ] = Path("harken-demo"),
    live: Annotated[
        bool, Option("--live", help="Play a morning into the service, to see its dashboard.")
    ] = False,
) -> None:
    """Run the bundled waist model on a simulated recording."""
    from harken.cli.demo import run_demo, run_live_demo

    run_live_demo() if live else run_demo(folder)


@app.command()
@takes(READING)
def inspect(
    source: Annotated[
        Path,
        Argument(metavar="INPUT", help="A recording's file or folder, or a labelled data set."),
    ],
    report: shared.Report = None,
    as_json: shared.AsJson = False,
    **reading: Any,
) -> None:
    """Show what was read: streams, units, rate, gaps and doubts; in a report, under the labels."""
    from harken.datasets.inspection import Inspection, doubts_of
    from harken.readers.options import ReadOptions

    check_outputs([report], [source])
    with working():
        inspection = Inspection.of(source, ReadOptions(**reading))
        if report:
            harken.write_report(inspection, report)
    if as_json:
        show_json(inspection.to_dict())
        return
    from harken.report.tables import streams_table

    for item in inspection.items:
        show_tables([streams_table(item.recording)])
        for doubt in doubts_of(item):
            show(f"Doubt: {doubt}")


@app.command()
@takes(READING)
def predict(
    model_name: shared.ModelName,
    sources: Annotated[
        list[Path],
        Argument(metavar="INPUT...", help="Tables, videos, or folders of frames or streams."),
    ],
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="OUT.csv", help="Write here, not to standard output."),
    ] = None,
    report: shared.Report = None,
    live: shared.Live = False,
    fall_threshold: shared.FallThreshold = None,
    zones: Annotated[
        list[str] | None,
        Option(
            "--ignore-zone",
            metavar="L,T,R,B",
            help="No alarm for someone who comes to rest here, as on a bed: left, top, right and "
            "bottom as shares of the picture. Repeatable.",
        ),
    ] = None,
    overlay: Annotated[
        Path | None, Option(metavar="OUT.mp4", help="Also draw the body points and the label.")
    ] = None,
    blank: Annotated[
        bool, Option("--blank", help="Draw the overlay on a blank background, for privacy.")
    ] = False,
    **reading: Any,
) -> None:
    """Say what the person was doing, and whether they fell."""
    from harken.methods.prediction import to_csv
    from harken.readers.names import name_without_ending
    from harken.report.tables import falls_sentence

    check_outputs([output, report, overlay], [model_name, *sources])
    names = Counter(map(name_without_ending, sources))
    if twice := [name for name, count in names.items() if count > 1]:
        raise HarkenError(
            f"Several inputs are called {listed(twice)}, and their rows would mix. Rename them, "
            "or run them apart."
        )
    if blank and not overlay:
        raise HarkenError("--blank goes with --overlay OUT.mp4.")
    if overlay and (len(sources) > 1 or overlay.suffix.lower() != ".mp4"):
        raise HarkenError("--overlay takes one input, and a name that ends in .mp4.")
    files: dict[Path, Content] = {}
    with working():
        model = harken.load_model(model_name).with_fall_threshold(fall_threshold)
        model = model.ignoring_zones(zones)
        if overlay:
            from harken.report.overlay import Overlay

            drawn = Overlay(model, harken.read(sources[0], **reading), live=live, blank=blank)
            predictions, files[overlay] = [drawn.prediction], drawn.write
        else:
            made = (harken.predict(model, each, live=live, **reading) for each in sources)
            # Only a report counts steps, so without one each input's samples can go at once.
            predictions = [each if report else replace(each, worn=None) for each in made]
        table = to_csv(predictions)
        if output:
            files[output] = table.encode()
        if report:
            from harken.report.pages import prediction_page

            files[report] = prediction_page(predictions).encode()
        write_atomically(files)
    if not output:
        sys.stdout.write(table)
    for prediction in predictions:
        say(f"{prediction.recording}: {falls_sentence(prediction)}. {' '.join(prediction.notes)}")


@app.command()
@takes(READING)
def routine(
    source: Annotated[Path, Argument(metavar="INPUT", help="A home's sensor events.")],
    report: shared.Report = None,
    as_json: shared.AsJson = False,
    **reading: Any,
) -> None:
    """Show a resident's days, and what was unusual, without labels or a model."""
    from harken.report.routine_tables import routine_sentence, routine_tables

    check_outputs([report], [source])
    with working():
        result = harken.routine(source, **reading)
        if report:
            harken.write_report(result, report)
    if as_json:
        show_json(result.to_dict())
        return
    show(f"{result.recording}: {routine_sentence(result)}. {' '.join(result.notes)}")
    show_tables(routine_tables(result))


for command in (gait, learning.train, learning.evaluate, learning.tune, learning.reproduce):
    app.command()(command)
for command in (serve, password, replay):
    app.command()(command)


@app.command()
def card(model_name: shared.ModelName) -> None:
    """Show a model's card: needs, training data, terms and scores."""
    from harken.report.tables import card_table

    show_tables([card_table(harken.load_model(model_name))])


def main() -> None:
    # Collections among the libraries' objects would take a quarter of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # As Ctrl-C, so that what is half written is removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        app(prog_name="harken")
    except HarkenError as error:
        say(error)
        sys.exit(2)
    except OSError as error:
        say(f"{error.filename or 'harken'}: {error.strerror or error}.")
        sys.exit(2)
