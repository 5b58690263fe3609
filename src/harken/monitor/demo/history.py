"""Made-up days of a resident, so that the pages have something to show. No figure rests on them."""

from collections.abc import Iterator
from datetime import date
from itertools import pairwise

import numpy as np

from harken.ambient.routine import Day, Routine
from harken.ambient.sleep import Sleep
from harken.data.episodes import NOT_WORN, Episode, Episodes
from harken.methods.gait import GaitDay
from harken.monitor.config.schema import HomeConfig
from harken.monitor.store.records import SummedDay
from harken.monitor.summaries import span_of, summed_up

_HOUR_S = 3600


def _waking(
    start_s: float, end_s: float, rng: np.random.Generator, vigour: float
) -> Iterator[Episode]:
    usual_s = {"walking": 150 * vigour, "standing": 330, "sitting": 1100}
    while start_s < end_s:
        for label, mean_s in usual_s.items():
            yield Episode(start_s, start_s := start_s + 20 + rng.exponential(mean_s), label, 0.9)


def made_up_day(
    day: date, config: HomeConfig, rng: np.random.Generator, *, is_poorly: bool = False
) -> tuple[Episodes, SummedDay]:
    """Its episodes and its summary. The belt lies on the bedside table at night."""
    start_s, end_s = span_s = span_of(day, config)
    hours = rng.normal([7.2, 10.7, 11.7, 14.3, 15.0, 22.6], [0.3, 0.15, 0.15, 0.1, 0.1, 0.25])
    up_s, out_s, back_s, nap_s, woken_s, bed_s = (start_s + _HOUR_S * hours).tolist()
    vigour = 0.15 if is_poorly else rng.uniform(0.9, 1.1)
    episodes = Episodes(_waking(up_s, bed_s, rng, vigour))
    covers = [(start_s, up_s, NOT_WORN), (nap_s, woken_s, "lying"), (bed_s, end_s, NOT_WORN)]
    covers += [(out_s, back_s, "walking")] * (not is_poorly)
    for cover in covers:
        episodes = episodes.within(*span_s).under(Episode(*cover, 0.9))
    risings = 5 if is_poorly else int(rng.integers(3))
    edges_s = np.linspace(start_s + _HOUR_S, up_s - _HOUR_S, risings + 1)
    risen_s = np.reshape(
        [rng.uniform(*pair) + np.array([0, 500]) for pair in pairwise(edges_s)], (-1, 2)
    )
    walking_s = episodes.seconds_by_label()["walking"]
    cadence_spm = rng.normal(84 if is_poorly else 98, 1.5)
    bed_h, up_h = float(hours[-1]) - 24, float(hours[0])
    night = bed_h, up_h, up_h - bed_h - 0.14 * risings, risings, 8 * risings
    departures = ("up often at night", "less active") * is_poorly
    facts = Day(day, True, *night, 0.0, round(60 + 150 * vigour), departures)
    none_s = np.empty((0, 2))
    sleeps = [Sleep(start_s, up_s, risen_s), Sleep(bed_s, end_s, none_s)]
    routine = Routine("", config.clock, [facts], [], sleeps, none_s, none_s, none_s)
    steps = round(walking_s * cadence_spm / 90)
    gait = GaitDay(day, end_s - start_s, walking_s, steps, cadence_spm, None)
    return episodes, summed_up(day, span_s, episodes, gait, routine)
