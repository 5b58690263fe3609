"""From a device's clock to the service's, without taking late readings for a wrong clock."""

import math

from harken.data.clock import DAY_S
from harken.data.timing import MAX_SAMPLE_SPACING_S

#: Anything older has a wrong clock.
LATEST_DELAY_S = DAY_S
_TOLERANCE_S = 2.0
#: An error up to this is taken out bit by bit, so that it leaves no gap.
_DRIFT_S, _SLEW_S = 10.0, 0.002
_JUMP_S, _RESTART_S = 60.0, 120.0
#: A backlog catches up. A delay that is the same in two such windows is the clock's.
_WINDOW_S, _STEADY_S = 15.0, 0.5
#: Below this, times count from when the device started.
_CALENDAR_S = 1e9


class DeviceClock:
    def __init__(self, offset_s: float = 0.0, latest_s: float = -math.inf) -> None:
        #: Added to the device's times.
        self.offset_s = offset_s
        #: The latest reading so far, on the service's clock.
        self._latest_s = latest_s
        self._to_slew_s = 0.0
        self._forget_delays(-math.inf)

    def _forget_delays(self, now_s: float) -> None:
        self._window_end_s = now_s + _WINDOW_S
        self._least_delay_s = self._earlier_delay_s = math.inf

    def offset_for(self, first_s: float, last_s: float, received_s: float) -> float:
        """Readings that follow each other are never moved over each other."""
        delay_s = received_s - (last_s + self.offset_s)
        gap_s = first_s + self.offset_s - self._latest_s
        restarted = first_s < _CALENDAR_S and gap_s < -_RESTART_S
        jumped_ahead = delay_s < -_TOLERANCE_S and gap_s > _JUMP_S
        if restarted or jumped_ahead or delay_s > LATEST_DELAY_S:
            self._step(max(delay_s, 2 * MAX_SAMPLE_SPACING_S - gap_s), received_s)
        elif abs(error_s := self._steady_delay_s(delay_s, received_s)) > _TOLERANCE_S:
            self._to_slew_s = error_s
            if error_s > _DRIFT_S:
                self._step(error_s, received_s)
        slew_s = max(-_SLEW_S, min(self._to_slew_s, _SLEW_S))
        self._to_slew_s -= slew_s
        self.offset_s += slew_s
        self._latest_s = max(self._latest_s, last_s + self.offset_s)
        return self.offset_s

    def _step(self, step_s: float, now_s: float) -> None:
        self.offset_s, self._to_slew_s = self.offset_s + step_s, 0.0
        self._forget_delays(now_s)

    def _steady_delay_s(self, delay_s: float, now_s: float) -> float:
        """Zero, except as a window ends with the same least delay as the one before."""
        least_s = self._least_delay_s = min(self._least_delay_s, delay_s)
        if now_s < self._window_end_s:
            return 0.0
        steady = abs(least_s - self._earlier_delay_s) < _STEADY_S
        self._forget_delays(now_s)
        self._earlier_delay_s = least_s
        return least_s if steady else 0.0
