"""When a stream has data: its start, end, rate and gaps."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from harken.data.arrays import Seconds

#: Samples further apart than this have a gap between them; closer ones are interpolated.
MAX_SAMPLE_SPACING_S = 1.0


@dataclass(frozen=True)
class Timing:
    start_s: float
    last_s: float
    rate_hz: float
    #: Start and end of each gap, shape (n, 2).
    gaps_s: Seconds

    @staticmethod
    def of(chunks: Iterable[Seconds]) -> "Timing":
        """Measure times that are in order. The rate is the mean outside gaps."""
        ends_s: list[float] = []
        gaps, steps = [], -1
        for chunk in chunks:
            time_s = np.concatenate([ends_s[1:], chunk])
            before = np.flatnonzero(np.diff(time_s) > MAX_SAMPLE_SPACING_S)
            gaps.append(np.column_stack([time_s[before], time_s[before + 1]]))
            ends_s = [ends_s[0] if ends_s else float(chunk[0]), float(chunk[-1])]
            steps += len(chunk)
        (start_s, last_s), gaps_s = ends_s, np.concatenate(gaps)
        span_s = last_s - start_s
        if len(gaps_s) < steps / 2:
            steps, span_s = steps - len(gaps_s), span_s - float(np.diff(gaps_s).sum())
        return Timing(start_s, last_s, steps / span_s if span_s > 0 else 0.0, gaps_s)

    @property
    def end_s(self) -> float:
        """The end of the last sample's period."""
        return self.last_s + 1 / max(self.rate_hz, 1 / MAX_SAMPLE_SPACING_S)
