"""One person's walking from chunks of acceleration, live or from a file."""

import math
from typing import NamedTuple

from harken.data.errors import HarkenError
from harken.data.samples import Samples
from harken.data.units import Kind
from harken.methods.needs import Need
from harken.motion.footfalls import RATE_HZ
from harken.motion.steps import StepFinder
from harken.motion.walking_bouts import Bout, BoutFinder
from harken.signals.grid import Grid

NEED = Need(Kind.ACCELERATION)
HEIGHT_RANGE_M = (0.9, 2.5)


class GaitUpdate(NamedTuple):
    #: Those that have ended since the last update.
    bouts: list[Bout]
    #: Starts and ends of the data that has come through since then.
    recorded_s: list[tuple[float, float]]


class GaitTracker:
    """Push chunks, advance the clock and pull. How the chunks are cut changes nothing."""

    def __init__(self, origin_s: float, height_m: float | None = None) -> None:
        check_height(height_m)
        self._grid = Grid({NEED.name: NEED.kind}, RATE_HZ, origin_s, live=False)
        self._steps, self._bouts = StepFinder(), BoutFinder(origin_s, height_m)

    def push(self, samples: Samples) -> None:
        """Add acceleration with gravity, in m/s² and in time order."""
        if not samples.are_whole:
            raise HarkenError(f"{NEED.name}: every sample needs three finite values.")
        self._grid.push(NEED.name, samples)

    def advance(self, now_s: float) -> None:
        """Take note that no earlier sample will follow. Infinity ends the recording."""
        self._grid.advance(now_s)

    def pull(self) -> GaitUpdate:
        update = GaitUpdate([], [])
        for piece in self._grid.pull():
            steps = self._steps.push(piece)
            told_until_s = math.inf if piece.ends_run else self._steps.told_until_s
            update.bouts.extend(self._bouts.push(steps, told_until_s))
            if len(piece.values):
                start_s, end_s = map(self._grid.time_s, (piece.first, piece.stop))
                update.recorded_s.append((float(start_s), float(end_s)))
        return update


def check_height(height_m: float | None) -> None:
    least_m, most_m = HEIGHT_RANGE_M
    if height_m is None or least_m <= height_m <= most_m:
        return
    in_cm = least_m <= height_m / 100 <= most_m
    raise HarkenError(
        f"The height must be in metres, from {least_m:g} to {most_m:g}, not {height_m:g}."
        + f" For {height_m:g} cm, pass {height_m / 100:g}." * in_cm
    )
