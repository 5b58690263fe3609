"""Charts of training and of a search for settings."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from harken.experiments.searching import SearchResult
from harken.learning.curves import LearningCurve
from harken.report.figures import Picture, picture

_BLUE, _ORANGE, _GREY = "#3566a8", "#d98200", "#8a929b"


def learning_curves(curves: Mapping[str, LearningCurve]) -> list[Picture]:
    def draw(axes: Axes, curve: LearningCurve, measure: str) -> None:
        for part, colour in (("training", _BLUE), ("held_out", _ORANGE)):
            values = getattr(curve, f"{part}_{measure}")
            axes.plot(range(1, len(values) + 1), values, color=colour, label=part.replace("_", " "))
        axes.axvline(curve.best_epoch, color=_GREY, linestyle="--", linewidth=1, label="kept")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        if measure == "accuracy":
            axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.set(xlabel="Epoch")
        axes.legend(frameon=False)

    return [
        picture(f"{name}: {measure}", partial(draw, curve=curve, measure=measure), (4.2, 2.9))
        for name, curve in curves.items()
        for measure in ("accuracy", "loss")
        if getattr(curve, f"training_{measure}")
    ]


def search_progress(search: SearchResult, metric: str) -> Picture:
    numbers = np.arange(1, len(search.attempts) + 1)
    scores = np.array([each.score for each in search.attempts])
    states = np.array([each.state for each in search.attempts])

    def draw(axes: Axes) -> None:
        best = np.fmax.accumulate(np.where(states == "complete", scores, np.nan))
        axes.step(numbers, best, where="post", color=_ORANGE, label="best so far")
        for state, style, colour in (("complete", "o", _BLUE), ("pruned", "x", _GREY)):
            if (rows := states == state).any():
                axes.plot(numbers[rows], scores[rows], style, color=colour, ms=5, label=state)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set(xlabel="Trial", ylabel=f"Validation {metric}")
        axes.figure.legend(frameon=False, ncols=3, loc="outside upper right")

    return picture(f"Progress of the {search.algorithm} search", draw, (5.4, 3.3))
