"""Scores for falls. One alarm within 3 s of a fall catches it; every other alarm is false."""

from dataclasses import dataclass

import numpy as np

from harken.data.arrays import Seconds

CATCH_WITHIN_S = 3.0


@dataclass(frozen=True)
class FallTally:
    falls: int = 0
    false_alarms: int = 0
    #: The time in which the detector had data.
    watched_s: float = 0.0
    #: For each fall that was caught, the time from its labelled start until the alarm was raised.
    delays_s: tuple[float, ...] = ()

    @staticmethod
    def of(
        falls_s: Seconds, alarms_s: Seconds, *, watched_s: float = 0.0, raised_after_s: float = 0.0
    ) -> "FallTally":
        """Match falls, as starts and ends in time order, with the sorted times of alarms."""
        delays_s = []
        unused = 0
        for start_s, end_s in falls_s:
            alarm = max(unused, int(np.searchsorted(alarms_s, start_s - CATCH_WITHIN_S)))
            if alarm < len(alarms_s) and alarms_s[alarm] <= end_s + CATCH_WITHIN_S:
                delays_s.append(float(alarms_s[alarm] + raised_after_s - start_s))
                unused = alarm + 1
        return FallTally(len(falls_s), len(alarms_s) - len(delays_s), watched_s, tuple(delays_s))

    def __add__(self, other: "FallTally") -> "FallTally":
        return FallTally(
            self.falls + other.falls,
            self.false_alarms + other.false_alarms,
            self.watched_s + other.watched_s,
            self.delays_s + other.delays_s,
        )

    @property
    def missed(self) -> int:
        return self.falls - len(self.delays_s)

    @property
    def hours(self) -> float:
        return self.watched_s / 3600

    @property
    def f1(self) -> float:
        caught, wrong = len(self.delays_s), self.missed + self.false_alarms
        return 2 * caught / (2 * caught + wrong) if self.falls else np.nan

    def rates(self) -> dict[str, float]:
        return {
            "missed_share": self.missed / self.falls if self.falls else np.nan,
            "false_alarms_per_hour": self.false_alarms / self.hours if self.hours else np.nan,
            "median_delay_s": float(np.median(self.delays_s)) if self.delays_s else np.nan,
        }

    def exact_intervals(self) -> dict[str, tuple[float, float]]:
        """95 % intervals for independent events: Clopper and Pearson's, and Poisson's.

        Unlike resampling, they still give an upper bound when there was no error to resample.
        """
        from scipy.special import betaincinv, gammaincinv

        intervals = {}
        if self.falls:
            caught = self.falls - self.missed
            intervals["missed_share"] = (
                float(betaincinv(self.missed, caught + 1, 0.025)) if self.missed else 0.0,
                float(betaincinv(self.missed + 1, caught, 0.975)) if caught else 1.0,
            )
        if self.hours:
            false = self.false_alarms
            intervals["false_alarms_per_hour"] = (
                float(gammaincinv(false, 0.025)) / self.hours if false else 0.0,
                float(gammaincinv(false + 1, 0.975)) / self.hours,
            )
        return intervals
