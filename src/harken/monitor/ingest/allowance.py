"""A limit on the rate of messages that lets a backlog through."""

import math


class Allowance:
    """So many messages for each second that they speak of, and a burst on top."""

    def __init__(self, per_second: float, burst: int) -> None:
        self._cost_s, self._burst_s = 1 / per_second, burst / per_second
        self._spent_until_s = -math.inf

    def is_spent(self, now_s: float) -> bool:
        # A clock that was set back must not shut a device out.
        self._spent_until_s = min(self._spent_until_s, now_s + self._cost_s)
        return self._spent_until_s > now_s

    def charge(self, about_s: float) -> None:
        self._spent_until_s = max(self._spent_until_s, about_s - self._burst_s) + self._cost_s
