"""Charts of an evaluation, as SVG pictures that a page can hold."""

import base64
import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from harken.experiments.results import ActivityScores, FallScores
from harken.report.colours import ALARM

_MOST_NAMED_CLASSES = 40


@dataclass(frozen=True)
class Picture:
    title: str
    address: str


def picture(
    title: str, draw: Callable[[Axes], None], size_in: tuple[float, float] = (4.2, 3.7)
) -> Picture:
    style = {
        "svg.fonttype": "none",
        "svg.hashsalt": "harken",
        "text.parse_math": False,
        "font.size": 9.5,
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    svg = io.BytesIO()
    with matplotlib.rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        # The browser sets the text, and has fonts for scripts that Matplotlib's lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(size_in, layout="constrained")
        draw(figure.subplots())
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return Picture(title, "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode())


def confusion(scores: ActivityScores) -> Picture:
    counts = scores.tally.confusion
    rows = np.flatnonzero(counts.sum(axis=1))
    columns = np.union1d(rows, np.flatnonzero(counts.sum(axis=0)))
    shares = 100 * counts[np.ix_(rows, columns)] / counts[rows].sum(axis=1, keepdims=True)
    names = [name if len(name) < 25 else name[:23] + "…" for name in (*scores.labels, "no answer")]

    def draw(axes: Axes) -> None:
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=100, aspect="auto", interpolation="none")
        axes.set(xlabel="Predicted", ylabel="True")
        if len(columns) > _MOST_NAMED_CLASSES:
            return
        axes.set_yticks(range(len(rows)), [names[row] for row in rows])
        axes.set_xticks(range(len(columns)), [names[c] for c in columns], rotation=40, ha="right")
        for row, column in zip(*np.nonzero(shares >= 0.5), strict=True):
            share = shares[row, column]
            colour = "white" if share > 55 else "black"
            axes.text(column, row, f"{share:.0f}", ha="center", va="center", size=8, color=colour)

    side_in = float(np.clip(2.2 + 0.32 * len(columns), 3.8, 11))
    return picture("Confusion matrix: % of each true class", draw, (side_in * 1.12, side_in))


def curves(scores: ActivityScores, colours: dict[str, str]) -> list[Picture]:
    lines = {
        scores.labels[c]: scores.tally.curves(c)
        for c in np.flatnonzero(scores.tally.support).tolist()
    }

    def roc(axes: Axes) -> None:
        for label, (false_rate, recall, _) in lines.items():
            axes.plot(np.r_[0, false_rate], np.r_[0, recall], color=colours[label], linewidth=1.3)
        # Good classifiers differ only close to the axis.
        axes.set_xscale("symlog", linthresh=0.001, linscale=0.4)
        axes.set_xticks([0, 0.001, 0.01, 0.1, 1], ["0", "0.001", "0.01", "0.1", "1"])
        axes.set(xlabel="False positive rate", ylabel="Recall", xlim=(0, 1), ylim=(0, 1.02))

    def precision_recall(axes: Axes) -> None:
        for label, (_, recall, precision) in lines.items():
            axes.plot(
                np.r_[0, recall],
                np.r_[precision[0], precision],
                color=colours[label],
                linewidth=1.3,
            )
        axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), ylim=(0, 1.02))

    def reliability(axes: Axes) -> None:
        ticks, correct, confidence = scores.tally.reliability[:, scores.tally.reliability[0] > 0]
        axes.plot([0, 1], [0, 1], color="#999", linestyle="--", linewidth=1)
        axes.scatter(
            confidence / ticks,
            correct / ticks,
            12 + 250 * np.sqrt(ticks / ticks.sum()),
            "#3566a8",
            clip_on=False,
        )
        axes.set(
            xlabel="Confidence",
            ylabel="Share of the time that was right",
            xlim=(0, 1.02),
            ylim=(0, 1.02),
        )

    return [
        picture("ROC, each class against the rest", roc),
        picture("Precision and recall", precision_recall),
        picture("Confidence against accuracy", reliability),
    ]


def trade_off(scores: FallScores) -> Picture:
    def draw(axes: Axes) -> None:
        thresholds = [row["threshold"] for row in scores.trade_off]
        for name, label, colour in (
            ("missed", "Falls missed", ALARM),
            ("false_alarms", "False alarms", "#3566a8"),
        ):
            axes.plot(
                thresholds,
                [row[name] for row in scores.trade_off],
                "o-",
                color=colour,
                label=label,
                markersize=4,
                clip_on=False,
            )
        axes.axvline(
            scores.threshold, color="#999", linestyle="--", linewidth=1, label="Threshold in use"
        )
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set(
            xlabel="Threshold", ylabel="Count", xlim=(0, 1), ylim=(0, max(axes.get_ylim()[1], 1))
        )
        axes.legend(frameon=False)

    return picture("Falls missed against false alarms", draw, (5, 3.4))
