"""Self-contained HTML pages: no script, and nothing loaded from anywhere."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import jinja2
import numpy as np

from harken.ambient.routine import Routine
from harken.data.clock import DAY_S, Clock
from harken.data.episodes import Episodes
from harken.experiments.results import Evaluation
from harken.experiments.trials import Trial
from harken.methods.gait import Gait
from harken.methods.prediction import Prediction
from harken.report import (
    day_charts,
    evaluation_tables,
    gait_tables,
    routine_tables,
    tables,
    wording,
)
from harken.report.colours import colours_of
from harken.report.day_charts import DayChart, day_chart, flagged_dates
from harken.report.timelines import Timeline, timeline

if TYPE_CHECKING:
    from harken.report.figures import Picture

_MOST_EPISODES_LISTED = 500
_TIMELINES_OPEN, _MOST_TIMELINES = 6, 60


def render(template: str, **context: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("harken.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    modules = (day_charts, evaluation_tables, gait_tables, routine_tables, tables, wording)
    named = {module.__name__.rpartition(".")[2]: module for module in modules}
    return environment.get_template(template).render(**named, **context)


def prediction_page(predictions: Sequence[Prediction]) -> str:
    everything = Episodes(episode for each in predictions for episode in each.episodes)
    return render(
        "prediction.html",
        sections=[(each, _over_time(each), _steps_by_day(each.gait)) for each in predictions],
        colours=colours_of(everything.seconds_by_label()),
        most_listed=_MOST_EPISODES_LISTED,
    )


def _over_time(prediction: Prediction) -> Timeline | DayChart:
    episodes, routine = prediction.episodes, prediction.routine
    if routine:
        return day_chart(episodes, routine.clock, flagged_dates(routine))
    return _drawn(episodes, episodes[0].start_s, episodes.activities[-1].end_s, prediction.clock)


def _drawn(episodes: Episodes, start_s: float, end_s: float, clock: Clock) -> Timeline | DayChart:
    if clock.on_calendar and end_s - start_s > DAY_S:
        return day_chart(episodes, clock)
    return timeline("", {"": episodes}, start_s, end_s, clock)


def _steps_by_day(gait: Gait | None) -> list["Picture"]:
    # Matplotlib takes a while to load, and one day needs no chart.
    if gait is None or len(gait.days) < 2:
        return []
    from harken.report.gait_figures import by_day

    return by_day(gait)


def gait_page(gait: Gait) -> str:
    from harken.report import gait_figures

    episodes = gait_figures.episodes_of(gait)
    return render(
        "gait.html",
        gait=gait,
        timeline=_drawn(episodes, gait.start_s, gait.end_s, gait.clock),
        colours=gait_figures.COLOURS,
        labels=episodes.seconds_by_label(),
        by_day=_steps_by_day(gait),
        longest_bout=gait_figures.longest_bout(gait) if gait.bouts else None,
        spreads=gait_figures.spreads(gait),
    )


def routine_page(routine: Routine) -> str:
    return render("routine.html", routine=routine)


def evaluation_page(evaluation: Evaluation) -> str:
    return render("evaluation.html", **evaluation_context(evaluation))


def evaluation_context(evaluation: Evaluation) -> dict[str, Any]:
    from harken.report import figures, training_figures

    activities, falls = evaluation.activities, evaluation.falls
    worst_first = sorted(
        evaluation.trials, key=lambda trial: _errors(trial, evaluation), reverse=True
    )
    shown = worst_first[:_MOST_TIMELINES]
    drawn = Episodes(
        e for trial in shown for e in (*trial.item.episodes, *trial.prediction.episodes)
    )
    colours = colours_of([*drawn.seconds_by_label(), *(activities.labels if activities else ())])
    return {
        "evaluation": evaluation,
        "colours": colours,
        "drawn_labels": list(drawn.seconds_by_label()),
        "confusion": figures.confusion(activities) if activities else None,
        "curves": figures.curves(activities, colours) if activities else [],
        "learning_curves": training_figures.learning_curves(evaluation.curves),
        "trade_off": figures.trade_off(falls) if falls else None,
        "timelines": [_against_truth(trial) for trial in shown],
        "timelines_open": _TIMELINES_OPEN,
    }


def _errors(trial: Trial, evaluation: Evaluation) -> tuple[int, float, int]:
    """Falls missed or false, then ticks with the wrong activity; among equals, falls to look at."""
    wrong_falls, wrong_ticks = 0, 0.0
    if evaluation.falls:
        tally = trial.fall_tally()
        wrong_falls = tally.missed + tally.false_alarms
    if evaluation.activities:
        confusion = trial.activity_tally(evaluation.activities.labels).confusion
        wrong_ticks = float(confusion.sum() - np.trace(confusion))
    return wrong_falls, wrong_ticks, len(trial.item.falls)


def _against_truth(trial: Trial) -> Timeline:
    item = trial.item
    recording, (start_s, end_s) = item.recording, (item.used_s.min(), item.used_s.max())
    rows = {"True": item.episodes, "Predicted": trial.prediction.episodes}
    shown = {name: episodes.within(start_s, end_s) for name, episodes in rows.items()}
    return timeline(
        f"{recording.name}, person {item.subject}", shown, start_s, end_s, recording.clock
    )
