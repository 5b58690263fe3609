"""Slow work that needs the database, done beside the engine."""

import time
from datetime import date, timedelta
from functools import partial

from harken.monitor import recovery
from harken.monitor.alerts.alert import AlertKind, Status
from harken.monitor.config.schema import Config
from harken.monitor.engine import Engine
from harken.monitor.store import records
from harken.monitor.store.database import Database
from harken.monitor.store.journal import Journal
from harken.monitor.summaries import day_in, learned_limit_s, routine_until, span_of, summary_of

#: A day is summed up this long after its end, when its last readings are in.
_SETTLING_S = 600


class Housekeeping:
    def __init__(
        self, config: Config, database: Database, journal: Journal, engine: Engine
    ) -> None:
        self._config, self._database, self._journal, self._engine = (
            config,
            database,
            journal,
            engine,
        )

    def learn_limits(self) -> None:
        homes, now_s = self._engine.homes, time.time()

        def silent() -> dict[str, float]:
            asking = (name for name, home in homes.items() if home.silence.needs_limit(now_s))
            return {name: homes[name].state.movement.time_s for name in asking}

        for name, since_s in self._engine.call(silent).result().items():
            with self._database.reading() as connection:
                limit_s = learned_limit_s(connection, name, self._config.homes[name], now_s)
            self._engine.call(partial(homes[name].silence.learn, since_s, limit_s))

    def tidy_alerts(self) -> None:
        """A process that a standby has replaced may have stored some since."""
        with self._database.reading() as connection:
            alerts = recovery.open_alerts(connection, self._config)
        self._engine.call(partial(self._engine.book.adopt, alerts))
        self._engine.call(partial(self._engine.book.forget_old, time.time()))

    def sum_up_days(self) -> None:
        """One day for each home that has one due."""
        for name, config in self._config.homes.items():
            state = self._engine.homes[name].state
            day = config.clock.moment(state.summed_until_s).date()
            if span_of(day, config)[1] + _SETTLING_S < time.time() and not self._engine.backlog(
                name
            ):
                self._sum_up(name, day)

    def _sum_up(self, name: str, day: date) -> None:
        config, home, engine = self._config.homes[name], self._engine.homes[name], self._engine
        under_way = engine.call(lambda: home.under_way).result()
        self._journal.run().result()
        start_s, end_s = span_of(day, config)
        with self._database.reading() as connection:
            routine = routine_until(connection, name, config, end_s)
            summaries = {
                p: summary_of(connection, name, config, p, day, under_way.get(p, ()), routine)
                for p in config.people
            }
        self._journal.write([records.day_write(name, *each) for each in summaries.items()])
        own = day_in(routine, day)

        def note() -> None:
            home.state.summed_until_s = end_s
            is_news = day + timedelta(2) > config.clock.moment(time.time()).date()
            if own and own.departures and is_news and home.state.paused_until_s < start_s:
                text = f"{day:%A} {day.day} {day:%b} was unusual: {', '.join(own.departures)}."
                notice = engine.book.add(name, AlertKind.DEPARTURE, "", start_s, text)
                engine.book.mark(notice, Status.NEW, has_ended=True)

        engine.call(note).result()
