"""A person's walking as tables of text."""

from harken.methods.gait import Gait, GaitDay
from harken.motion.walking_bouts import FEWEST_STEADY_STRIDES
from harken.report.tables import TextTable
from harken.report.wording import counted, duration, moment

MOST_BOUTS_LISTED = 20

#: Each measure's title, format and unit.
_MEASURES = {
    "cadence_spm": ("Cadence", ".0f", "steps/min"),
    "step_time_s": ("Step time", ".2f", "s"),
    "stride_time_s": ("Stride time", ".2f", "s"),
    "step_time_cv_pct": ("Step time variability", ".1f", "%"),
    "stride_time_cv_pct": ("Stride time variability", ".1f", "%"),
    "step_time_asymmetry_pct": ("Step time asymmetry", ".1f", "%"),
    "step_regularity": ("Step regularity", ".2f", ""),
    "stride_regularity": ("Stride regularity", ".2f", ""),
    "stride_length_m": ("Stride length", ".2f", "m"),
    "speed_mps": ("Speed", ".2f", "m/s"),
}
_NEED_HEIGHT = ("stride_length_m", "speed_mps")


def number(measure: str, value: float | None) -> str:
    return "n/a" if value is None else format(value, _MEASURES[measure][1])


def heading(measure: str) -> str:
    title, _, unit = _MEASURES[measure]
    return f"{title}, {unit}" if unit else title


def day_name(day: GaitDay, index: int) -> str:
    return f"{day.date:%a} {day.date}" if day.date else f"Day {index + 1}"


def gait_sentence(gait: Gait) -> str:
    found = "no walking found"
    if gait.bouts:
        steps, bouts = counted(gait.steps, "step"), counted(len(gait.bouts), "bout")
        found = f"{steps} in {bouts}, {duration(gait.walking_s)} of walking"
    missing_s = gait.end_s - gait.start_s - sum(day.recorded_s for day in gait.days)
    return f"{found}; no data for {duration(missing_s)}" if missing_s >= 1 else found


def _shown(gait: Gait, *measures: str) -> list[str]:
    return [name for name in measures if gait.height_m or name not in _NEED_HEIGHT]


def measures_table(gait: Gait) -> TextTable:
    rows = [(heading(name), number(name, gait.overall[name])) for name in _shown(gait, *_MEASURES)]
    caption = (
        "Means over the bouts, weighted by their steps. Variability and asymmetry need a bout of "
        f"{FEWEST_STEADY_STRIDES} steady strides."
    )
    caption += " For stride length and speed, pass --height." * (not gait.height_m)
    return TextTable("Measures", ("Measure", "Value"), rows, caption)


def days_table(gait: Gait) -> TextTable:
    measures = _shown(gait, "cadence_spm", "speed_mps")
    rows = [
        (
            day_name(day, index),
            "no data" if day.steps is None else f"{day.steps:,}",
            duration(day.walking_s) if day.steps else "",
            *(number(name, getattr(day, name)) if day.steps else "" for name in measures),
            duration(day.recorded_s) if day.recorded_s else "",
        )
        for index, day in enumerate(gait.days)
    ]
    columns = ("Day", "Steps", "Walking", *map(heading, measures), "Recorded")
    return TextTable("Steps by day", columns, rows)


def bouts_table(gait: Gait, most: int = MOST_BOUTS_LISTED) -> TextTable:
    measures = _shown(gait, "cadence_spm", "speed_mps", "stride_time_cv_pct")
    longest = sorted(gait.bouts, key=lambda bout: -bout.steps)[:most]
    rows = [
        (
            moment(gait.clock, bout.start_s),
            duration(bout.duration_s),
            f"{bout.steps:,}",
            *(number(name, getattr(bout, name)) for name in measures),
        )
        for bout in sorted(longest, key=lambda bout: bout.start_s)
    ]
    cut = len(gait.bouts) > most
    caption = f"The {most} longest of {len(gait.bouts):,}; --json has them all." * cut
    return TextTable("Bouts", ("Start", "Length", "Steps", *map(heading, measures)), rows, caption)


def gait_tables(gait: Gait) -> list[TextTable]:
    days = [days_table(gait)] * (len(gait.days) > 1)
    return [measures_table(gait), *days, bouts_table(gait)] if gait.bouts else days
