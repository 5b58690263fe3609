"""Labels' times on their recording's clock. Where they can be read in several ways, it decides."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from harken.data.arrays import Mask, Seconds
from harken.data.clock import DAY_S
from harken.data.errors import HarkenError
from harken.data.recording import Recording
from harken.data.units import TICKS_PER_SECOND
from harken.readers.cells import EITHER_WAY, as_numbers, as_text
from harken.readers.columns import time_unit_of
from harken.readers.options import ReadOptions
from harken.readers.tables import LINE, Table
from harken.readers.times import (
    DAY_OF_1970,
    TimeReader,
    Times,
    could_be_days,
    epoch_unit,
    possible_orders,
)
from harken.readers.timestamps import DateOrder
from harken.readers.zones import Rows

#: Labels are set by hand, and may overshoot their recording by this much.
OVERSHOOT_S = 1.0


def room_s(recording: Recording) -> tuple[float, float]:
    """A night's sleep goes on after the last event, which is all that the file knows of."""
    slack_s = DAY_S * recording.only_events
    return recording.start_s - slack_s, recording.end_s + slack_s


def lies_outside(spans_s: Seconds, recording: Recording) -> Mask:
    (first_s, last_s), (starts_s, ends_s) = room_s(recording), spans_s.T
    overshoots = (starts_s < first_s - OVERSHOOT_S) | (ends_s > last_s + OVERSHOOT_S)
    return np.asarray(overshoots | (starts_s >= last_s) | (ends_s <= first_s))


class LabelTimes:
    """`positions` are those of the start and the end, and `offsets_s` is added to both."""

    def __init__(
        self,
        table: Table,
        rows: pl.DataFrame,
        positions: Sequence[int],
        offsets_s: Seconds,
        recording: Recording,
        options: ReadOptions,
    ) -> None:
        self._table, self._rows, self._positions = table, rows, positions
        self._offsets_s, self._recording, self._options = offsets_s[:, None], recording, options
        clock = recording.clock
        # Seconds since 1970 are in UTC, which says nothing of where the labels were written.
        self._zone = clock.zone if clock.dated or str(clock.zone) != "UTC" else options.zone

    def spans_s(self) -> Seconds:
        """Shape (rows, 2); NaN for an empty cell."""
        readings = {name: each + self._offsets_s for name, each in self._readings().items()}
        fitting = {name: each for name, each in readings.items() if self._fits(each)}
        first = next(iter((fitting or readings).values()))
        if any(not np.allclose(each, first, 0, 1e-3, equal_nan=True) for each in fitting.values()):
            by_order = set(fitting) <= {"dmy", "mdy", "ymd"}
            way_out = (
                "Pass --date-order" if by_order else "Write them as plain seconds or timestamps"
            )
            example = self._rows[str(self._positions[1])].drop_nulls().first()
            raise self._error(
                f"times such as {example!r} are ambiguous: they fit {self._recording.name} as "
                f"{' or as '.join(fitting)}. {way_out}."
            )
        return first

    def _fits(self, spans_s: Seconds) -> bool:
        return not (lies_outside(spans_s, self._recording) | (spans_s[:, 1] < spans_s[:, 0])).any()

    def _error(self, cause: str) -> HarkenError:
        return self._table.error(self._rows[LINE][0], cause)

    def _reader(self, position: int, order: DateOrder | None = None) -> TimeReader:
        rows: Rows = "events" if self._recording.only_events else "labels"
        return TimeReader(self._table, position, self._zone, order, rows)

    def _readings(self) -> dict[str, Seconds]:
        stated = self._options.date_order
        orders = [stated] if stated else possible_orders(self._rows, self._positions) or ["dmy"]
        read = {
            order: [self._reader(at, order).read(self._rows) for at in self._positions]
            for order in orders
        }
        columns = [each for each in read[orders[0]] if not np.isnan(each.values).all()]
        values = np.column_stack([each.values for each in read[orders[0]]])
        if len({(each.clock.dated, each.period_s is None) for each in columns}) > 1:
            raise self._error("start and end differ in form. Write them alike.")
        if columns and columns[0].clock.dated:
            return {order: self._of_dates(each) for order, each in read.items()}
        if columns and columns[0].period_s:
            return self._of_clock_readings(values, all(each.period_s != DAY_S for each in columns))
        return self._of_numbers(values)

    def _of_dates(self, columns: Sequence[Times]) -> Seconds:
        name, clock = self._recording.name, self._recording.clock
        if not clock.on_calendar:
            raise self._error(f"the times are dates, but those of {name} are plain numbers.")
        if any(
            each.clock.dated and (each.clock.zone is None) != (clock.zone is None)
            for each in columns
        ):
            raise self._error(
                f"of these times and those of {name}, only one names a zone. Pass --timezone."
            )
        return np.column_stack([each.values for each in columns])

    def _of_days(self, days: Seconds) -> Seconds:
        pairs = zip(self._positions, days.T, strict=True)
        return self._of_dates([self._reader(at).as_dates(self._rows, each) for at, each in pairs])

    def _of_clock_readings(self, values_s: Seconds, two_fields: bool) -> dict[str, Seconds]:
        """01:30 may be minutes or hours, and count from the start or from midnight."""
        recording = self._recording
        scaled = (
            {"h:mm:ss": values_s} if not two_fields else {"mm:ss": values_s, "h:mm": 60 * values_s}
        )
        readings = {f"{form} from its start": recording.start_s + s for form, s in scaled.items()}
        of_day_s = [*scaled.values()][-1]
        if not recording.clock.on_calendar:
            return {**scaled, **readings} if recording.start_s > OVERSHOOT_S else {**scaled}
        if recording.end_s - recording.start_s > DAY_S or (recording.clock.zone and not self._zone):
            raise self._error(
                f"times without a date leave the day or the zone open in {recording.name}. Write "
                "them as timestamps, or as seconds from its start."
            )
        first_s = (
            recording.clock.wall_s(np.array([recording.start_s]))[0] - self._offsets_s - OVERSHOOT_S
        )
        days = (first_s + (of_day_s - first_s) % DAY_S) / DAY_S + DAY_OF_1970
        return {"times of day": self._of_days(days), **readings}

    def _of_numbers(self, values: Seconds) -> dict[str, Seconds]:
        """On a dated recording they count from its start, unless they count from 1970."""
        recording, clock = self._recording, self._recording.clock
        stated = time_unit_of(self._table.headers[self._positions[0]])
        dated = clock.on_calendar and (self._zone is None) == (clock.zone is None)
        if (
            dated
            and not stated
            and could_be_days(values)
            and self._fits(as_dates := self._of_days(values))
        ):
            return {"dates": as_dates}

        def seconds(numbers: Seconds) -> Seconds:
            latest = float(np.nanmax(numbers, initial=-np.inf))
            if clock.on_calendar and (since_1970 := epoch_unit(latest)):
                return numbers / TICKS_PER_SECOND[since_1970]
            # In a finer unit, numbers that fit as seconds would label a thousandth of it.
            fit_as_seconds = clock.on_calendar or latest <= recording.end_s + OVERSHOOT_S
            unit = stated or ("s" if fit_as_seconds else clock.unit)
            return recording.start_s * clock.on_calendar + numbers / TICKS_PER_SECOND[unit]

        # Start and end are one column here, as either may show what a comma means.
        cells = pl.concat([as_text(self._rows[str(at)]) for at in self._positions])
        commas = cells.filter(cells.str.contains(",", literal=True))
        if (
            self._table.has_semicolons
            or not len(commas)
            or not commas.str.contains(EITHER_WAY).all()
        ):
            both = pl.DataFrame(
                {LINE: pl.concat([self._rows[LINE]] * 2), str(self._positions[0]): cells}
            )
            numbers = as_numbers(self._table, both, self._positions[0]).to_numpy()
            return {"numbers": seconds(numbers.reshape(2, -1).T)}
        return {
            name: seconds(
                cells.str.replace(",", mark)
                .cast(pl.Float64, strict=False)
                .to_numpy()
                .reshape(2, -1)
                .T
            )
            for name, mark in (("thousands", ""), ("decimals", "."))
        }
