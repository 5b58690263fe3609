"""Numbers and times as people read them."""

import math
from collections.abc import Callable, Sequence

from harken.data.clock import Clock


def percent(share: float) -> str:
    return "n/a" if math.isnan(share) else f"{100 * share:.1f} %"


def decimal(value: float) -> str:
    return "n/a" if math.isnan(value) else f"{value:.3f}"


def rate(value: float) -> str:
    return "n/a" if math.isnan(value) else f"{value:.2f}"


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def duration(seconds: float) -> str:
    if math.isnan(seconds):
        return "n/a"
    if abs(seconds) < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours >= 48:
        return f"{hours // 24} d {hours % 24} h"
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min {rest:02} s"


def moment(clock: Clock, time_s: float) -> str:
    return (
        clock.moment(time_s).isoformat(" ", "seconds") if clock.on_calendar else f"{time_s:,.1f} s"
    )


def between(bounds: Sequence[float] | None, style: Callable[[float], str]) -> str:
    return f"{style(bounds[0]).removesuffix(' %')} to {style(bounds[1])}" if bounds else ""
