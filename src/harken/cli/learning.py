"""The commands that learn from a data set."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import harken
from harken.cli import options as shared
from harken.cli.options import LEARNING, READING, RUNNING, takes
from harken.cli.outputs import check_outputs
from harken.cli.terminal import say, show, show_json, show_tables, working


@takes(LEARNING, READING)
def train(
    data: shared.Data,
    output: shared.ModelOutput,
    placement: shared.Placement = None,
    **options: Any,
) -> None:
    """Train a model on labelled recordings."""
    from harken.report.tables import card_table

    check_outputs([output], [data])
    with working():
        model = harken.train(data, placement=placement, **options)
    harken.save_model(model, output)
    show_tables([card_table(replace(model, name=str(output)))])


@takes(LEARNING, READING)
def evaluate(
    data: shared.Data,
    model: Annotated[
        str | None,
        Option("--model", metavar="MODEL", help="Score this trained model, in place of a method."),
    ] = None,
    split: Annotated[
        shared.Split | None,
        Option(help="What training and test never share. [default: person; time for one person]"),
    ] = None,
    folds: Annotated[int, Option(help="Folds of a split by person or recording.")] = 5,
    live: shared.Live = False,
    report: shared.Report = None,
    as_json: shared.AsJson = False,
    fall_threshold: shared.FallThreshold = None,
    **options: Any,
) -> None:
    """Score a method, or a model, on people that it has not seen."""
    from harken.report.evaluation_tables import evaluation_heading, evaluation_tables

    check_outputs([report], [data, model])
    options |= {"split": split, "folds": folds, "live": live, "fall_threshold": fall_threshold}
    with working():
        evaluation = harken.evaluate(data, model=model, **options)
        if report:
            harken.write_report(evaluation, report)
    if as_json:
        show_json(evaluation.to_dict())
    else:
        show(f"{evaluation.dataset}: {evaluation_heading(evaluation)}")
        show_tables(evaluation_tables(evaluation))


@takes(LEARNING, READING)
def tune(
    data: shared.Data,
    output: shared.ModelOutput,
    search: Annotated[
        shared.Search | None,
        Option(help="How to pick settings. [default: bat; arithmetic for aoa-lstmae]"),
    ] = None,
    trials: Annotated[int, Option(metavar="N", help="Trials in all, earlier runs' too.")] = 30,
    metric: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="accuracy, balanced_accuracy, f1 or precision. [default: f1; for a published "
            "method, accuracy or balanced_accuracy]",
        ),
    ] = None,
    split: Annotated[
        shared.Split | None,
        Option(help="How the test part is set aside. [default: official, or as in evaluate]"),
    ] = None,
    placement: shared.Placement = None,
    report: shared.Report = None,
    as_json: shared.AsJson = False,
    **options: Any,
) -> None:
    """Search a method's settings, without the test people.

    Trials are kept in MODEL.study, so the same command goes on where it stopped.
    """
    from harken.report.evaluation_tables import evaluation_heading, headline_tables
    from harken.report.tuning_tables import settings_table, tuning_heading

    study = Path(f"{output}.study")
    check_outputs([output, study, report], [data])
    options |= {"search": search, "trials": trials, "metric": metric, "split": split}
    with working():
        tuning = harken.tune(data, study=study, placement=placement, **options)
        harken.save_model(tuning.model, output)
        if report:
            harken.write_report(tuning, report)
    if as_json:
        show_json(tuning.to_dict())
        return
    show(f"{tuning_heading(tuning)}.")
    show_tables([settings_table(tuning.search)])
    show("")
    show(f"On the test part: {evaluation_heading(tuning.evaluation)}")
    show_tables(headline_tables(tuning.evaluation))
    flags = " ".join(f"--set {name}={value:.4g}" for name, value in tuning.settings.items())
    say(f"{output} was trained without the test part. To train on everything, give train: {flags}")


@takes(RUNNING, READING)
def reproduce(
    method: Annotated[
        str,
        Argument(metavar="METHOD", help="boa-evchar, gru-ecnn, aoa-lstmae, rgbd-adl or ioht-hld."),
    ],
    data: Annotated[
        str | None,
        Option("--data", metavar="DATA", help="Use this data set, not the usual stand-ins."),
    ] = None,
    quick: Annotated[bool, Option("--quick", help="A small run of about a minute.")] = False,
    report: Annotated[
        Path | None, Option(metavar="OUT.html", help="Where the figures go. [default: METHOD.html]")
    ] = None,
    as_json: shared.AsJson = False,
    **options: Any,
) -> None:
    """A paper's tables and figures, beside honest ones."""
    from harken.report.paper_tables import reproduction_tables

    report = report or Path(f"{method}.html")
    check_outputs([report], [data])
    with working():
        reproduction = harken.reproduce(method, data, quick=quick, **options)
        harken.write_report(reproduction, report)
    if as_json:
        show_json(reproduction.to_dict())
    else:
        show(" ".join(reproduction.notes))
        show_tables(reproduction_tables(reproduction))
    say(f"Figures: {report.resolve()}")
