"""Charts of a person's walking."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from harken.data.episodes import NO_DATA, OTHER, Episode, Episodes, difference
from harken.methods.gait import Gait
from harken.motion.walking_bouts import Bout
from harken.report.colours import colours_of
from harken.report.figures import Picture, picture
from harken.report.gait_tables import heading
from harken.report.wording import moment

_WALKING = "walking"
COLOURS = colours_of([_WALKING, OTHER, NO_DATA]) | {OTHER: "#c9d6e4"}
_MAIN, _SECOND = COLOURS[_WALKING], "#e69f00"
_SIZE_IN, _WIDE_IN = (5.2, 2.9), (10.8, 2.6)
_MOST_STEPS_DRAWN, _MOST_DAYS_NAMED = 200, 10
#: With fewer, a histogram says less than the table of bouts.
_FEWEST_BOUTS_BINNED = 5


def episodes_of(gait: Gait) -> Episodes:
    walking_s = np.reshape([(bout.start_s, bout.end_s) for bout in gait.bouts], (-1, 2))
    spans_s = {
        _WALKING: walking_s,
        OTHER: difference(gait.recorded_s, walking_s),
        NO_DATA: difference(np.array([[gait.start_s, gait.end_s]]), gait.recorded_s),
    }
    # The grid's last cell may end a little before the recording does.
    spans_s[NO_DATA] = spans_s[NO_DATA][np.diff(spans_s[NO_DATA])[:, 0] > 0.5]
    return Episodes(
        Episode(start_s, end_s, label)
        for label, each in spans_s.items()
        for start_s, end_s in each.tolist()
    )


def by_day(gait: Gait) -> list[Picture]:
    days = gait.days

    def label(axes: Axes, title: str) -> None:
        named = range(0, len(days), -(-len(days) // _MOST_DAYS_NAMED))
        names = [f"{days[i].date:%d %b}" if days[i].date else f"Day {i + 1}" for i in named]
        axes.set_xticks(named, names, rotation=30, ha="right")
        axes.set(ylabel=title, xlim=(-0.6, len(days) - 0.4))

    def steps(axes: Axes) -> None:
        axes.bar(range(len(days)), [day.steps or 0 for day in days], color=_MAIN)
        for index in (index for index, day in enumerate(days) if day.steps is None):
            axes.text(index, 0, " no data", rotation=90, ha="center", va="bottom", color="#777")
        label(axes, "Steps")

    def cadence(axes: Axes) -> None:
        cadences_spm = np.array([day.cadence_spm for day in days], float)
        axes.plot(cadences_spm, "o-", color=_MAIN)
        axes.set_ylim(np.nanmin(cadences_spm) - 10, np.nanmax(cadences_spm) + 10)
        label(axes, heading("cadence_spm"))

    if len(days) < 2 or not any(day.cadence_spm for day in days):
        return []
    return [picture("Steps a day", steps, _SIZE_IN), picture("Cadence by day", cadence, _SIZE_IN)]


def longest_bout(gait: Gait) -> Picture:
    bout = max(gait.bouts, key=lambda each: each.steps)
    time_s = bout.contacts_s[: _MOST_STEPS_DRAWN + 1] - bout.start_s

    def draw(axes: Axes) -> None:
        step_s = np.diff(time_s)
        axes.plot(time_s[1:], step_s, color="#bbb", linewidth=0.7)
        for first, name, style in ((0, "Odd steps", "o"), (1, "Even steps", "s")):
            colour = _SECOND if first else _MAIN
            axes.plot(time_s[1:][first::2], step_s[first::2], style, c=colour, ms=4, label=name)
        low_s, high_s = axes.get_ylim()
        axes.set(xlabel="Time into the bout, s", ylabel=heading("step_time_s"))
        axes.set_ylim(max(low_s - 0.08, 0), high_s + 0.08)
        axes.legend(frameon=False, ncols=2, loc="lower right", bbox_to_anchor=(1, 0.97))

    which = f"The first {_MOST_STEPS_DRAWN} steps" if len(time_s) < bout.steps else "Each step"
    title = f"{which} of the longest bout, from {moment(gait.clock, bout.start_s)}"
    return picture(title, draw, _WIDE_IN)


def spreads(gait: Gait) -> list[Picture]:
    """How the steps divide among cadences, speeds and lengths of bout."""
    if len(gait.bouts) < _FEWEST_BOUTS_BINNED:
        return []
    binned = (("cadence_spm", "cadence", 5.0), ("speed_mps", "speed", 0.05))
    known = [each for each in binned if gait.overall[each[0]]]
    return [*(_spread(gait.bouts, *each) for each in known), _by_length(gait.bouts)]


def _spread(bouts: tuple[Bout, ...], measure: str, name: str, width: float) -> Picture:
    values, steps = np.array([(getattr(bout, measure), bout.steps) for bout in bouts], float).T
    known = np.isfinite(values)

    def draw(axes: Axes) -> None:
        edges = width * np.arange(np.nanmin(values) // width - 2, np.nanmax(values) // width + 4)
        axes.hist(values[known], edges.tolist(), weights=steps[known], color=_MAIN, rwidth=0.9)
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.set(xlabel=heading(measure), ylabel="Steps")

    return picture(f"Steps by their bout's {name}", draw, _SIZE_IN)


def _by_length(bouts: tuple[Bout, ...]) -> Picture:
    names = ["under 10 s", "10 to 30 s", "30 to 60 s", "1 to 5 min", "longer"]
    kinds = np.digitize([bout.duration_s for bout in bouts], [10, 30, 60, 300])

    def draw(axes: Axes) -> None:
        axes.bar(names, np.bincount(kinds, [b.steps for b in bouts], len(names)), color=_MAIN)
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.set(xlabel="Length of the bout", ylabel="Steps")

    return picture("Steps by their bout's length", draw, _SIZE_IN)
