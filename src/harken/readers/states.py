"""The words in which sensors report, and on and off as events."""

from itertools import compress

import numpy as np
import polars as pl

from harken.data.arrays import Floats, Seconds
from harken.data.episodes import union
from harken.data.events import Events
from harken.readers.cells import as_text, plain_numerals

_ON = "on open opened opening true yes detected motion occupied present active pressed home playing"
_OFF = "off close closed closing false no clear no_motion unoccupied vacant absent inactive idle "
_OFF += "released not_home away paused standby"
_UNREACHABLE = "unavailable unknown offline nan"
_LARGEST = 1e30
_VALUES = {
    word: value
    for words, value in ((_ON, 1.0), (_OFF, 0.0), (_UNREACHABLE, np.nan))
    for word in words.split()
}


def as_states(column: pl.Series) -> pl.Series:
    """1, 0, a number, or NaN for out of reach. Null is a word that is not known."""
    text = as_text(column).fill_null("unknown").str.to_lowercase().str.replace(" ", "_")
    numbers = plain_numerals(text).cast(pl.Float64, strict=False)
    words = text.replace_strict(_VALUES, default=None, return_dtype=pl.Float64)
    return words.fill_null(numbers.set((numbers.abs() > _LARGEST).fill_null(False), None))


def state_of(word: str) -> float | None:
    """The same for one live reading."""
    try:
        number = float(word)
    except ValueError:
        return _VALUES.get(word.strip().lower().replace(" ", "_"))
    return None if abs(number) > _LARGEST else number


def as_events(time_s: Seconds, names: pl.Series, values: Floats) -> Events:
    known = names.unique().sort()
    sensor = names.cast(pl.Enum(known)).to_physical().to_numpy().astype(np.int64)
    return Events.merged([Events(time_s, sensor, np.asarray(values, np.float64), known.to_list())])


def events_of_intervals(spans_s: Seconds, names: pl.Series, values: Floats | None = None) -> Events:
    """On at each start and off at each end. A sensor's intervals that overlap are one."""
    values = np.ones(len(names)) if values is None else values
    rows = pl.DataFrame({"name": names}).with_row_index().group_by("name").agg("index").rows()
    parts = []
    for name, own in rows:
        own_s, own_values = spans_s[own], values[own]
        if np.isin(own_values, (0, 1)).all():
            own_s = np.r_[union(own_s[own_values == 1]), own_s[own_values == 0]]
            own_values = np.arange(len(own_s)) < len(own_s) - (own_values == 0).sum()
        # An interval's end must come before the start of the one that follows it at once.
        order = np.argsort(own_s[:, 0], kind="stable")
        readings = np.column_stack([own_values[order], np.zeros(len(order))]).ravel()
        sensor = np.zeros(len(readings), np.int64)
        parts.append(Events(own_s[order].ravel(), sensor, readings, [name]))
    return Events.merged(parts)


def with_pulses_ended(events: Events) -> tuple[Events, list[str]]:
    """A sensor that only ever says on, again and again, fires for a moment each time.

    Also gives the names of such sensors.
    """
    count = len(events.names)
    on = np.bincount(events.sensor, events.value == 1, count)
    pulsing = (on > 1) & (on == np.bincount(events.sensor, minlength=count))
    pulses = events[pulsing[events.sensor]]
    ends = Events(pulses.time_s, pulses.sensor, np.zeros(len(pulses)), events.names)
    return Events.merged([events, ends]), list(compress(events.names, pulsing))
