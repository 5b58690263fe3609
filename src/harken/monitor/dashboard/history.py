"""One person's past, as recognised and then corrected."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from sqlalchemy import Connection

from harken.ambient.routine import Routine
from harken.ambient.silence_limits import HISTORY_DAYS
from harken.data.episodes import NO_DATA, Episode, Episodes
from harken.monitor.alerts.alert import Alert
from harken.monitor.config.schema import HomeConfig
from harken.monitor.dashboard.trends import Summary
from harken.monitor.service import Service
from harken.monitor.store import records, tables
from harken.monitor.store.labels import Teaching, stored_teaching
from harken.monitor.summaries import chart_of, routine_until, span_of
from harken.monitor.web.access import Key
from harken.monitor.web.homes import config_of, under_way
from harken.report.day_charts import routine_episodes

#: Enough of a home's events to find the night before a day.
_ROUTINE_DAYS = 1.5


@dataclass(frozen=True)
class History:
    connection: Connection
    home: str
    config: HomeConfig
    person: str
    under_way: Sequence[Episode]
    _read: dict[tuple[float, float], Episodes] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.config.name_of(self.person)

    @property
    def address(self) -> str:
        return f"homes/{self.home}/people/{self.person}"

    @property
    def today(self) -> date:
        return self.config.clock.moment(time.time()).date()

    def teaching(self, span_s: tuple[float, float]) -> Teaching:
        return stored_teaching(self.connection, self.home, self.person, *span_s)

    def alerts(self, span_s: tuple[float, float]) -> list[Alert]:
        """About them, or about their home."""
        column = tables.alerts.c
        about_them = column.home == self.home, column.person.in_([self.person, ""])
        return records.stored_alerts(self.connection, *about_them, column.since_s.between(*span_s))

    def _found(self, span_s: tuple[float, float]) -> Episodes:
        if span_s not in self._read:
            who = self.connection, self.home, self.person
            self._read[span_s] = records.episodes_with(*who, span_s, self.under_way)
        return self._read[span_s]

    def episodes(self, span_s: tuple[float, float]) -> Episodes:
        return self.teaching(span_s).over(self._found(span_s)).within(*span_s)

    def _routine_until(self, end_s: float) -> Routine | None:
        return routine_until(self.connection, self.home, self.config, end_s, _ROUTINE_DAYS)

    @cached_property
    def _latest_routine(self) -> Routine | None:
        return self._routine_until(time.time())

    def at_home(self, span_s: tuple[float, float]) -> Episodes:
        """What the home's sensors show: in bed, moving about, or out."""
        end_s = span_of(self.config.clock.moment(span_s[0]).date(), self.config)[1]
        routine = self._latest_routine if end_s > time.time() else self._routine_until(end_s)
        episodes = routine_episodes(routine).within(*span_s) if routine else ()
        return Episodes(each for each in episodes if each.label != NO_DATA)

    def summaries(self, last: date, count: int) -> dict[date, Summary]:
        """With the days before them that they are compared with."""
        first = last - timedelta(count + HISTORY_DAYS)
        return self._days("summary", first, last)

    def _days(self, part: str, first: date, last: date) -> dict[date, Any]:
        return records.days_between(self.connection, self.home, self.person, part, first, last)

    def charts(self, days: Sequence[date]) -> dict[date, Episodes]:
        """Today and yesterday may not be summed up yet."""
        stored = self._days("chart", min(days), max(days))
        whole_s = span_of(min(days), self.config)[0], span_of(max(days), self.config)[1]
        falls = records.stored_falls(self.connection, self.home, self.person, *whole_s)
        teaching, charts = self.teaching(whole_s), {}
        for day in days:
            span_s, chart = span_of(day, self.config), Episodes()
            if day in stored:
                chart = Episodes(Episode(*each) for each in stored[day])
            elif 0 <= (self.today - day).days < 2:
                chart = chart_of(self._found(span_s), self._latest_routine, span_s)
            charts[day] = teaching.over(Episodes([*chart, *falls])).within(*span_s)
        return charts


@contextmanager
def history_of(service: Service, user: Key, home: str, person: str) -> Iterator[History]:
    config = config_of(service, user, home, person)
    latest = under_way(service, home, person)
    with service.database.reading() as connection:
        yield History(connection, home, config, person, latest)
