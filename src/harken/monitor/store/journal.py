"""The one writer. What it is given is stored in that order, however long storage is away."""

import logging
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from itertools import islice, takewhile
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, select
from sqlalchemy.exc import DataError, IntegrityError, SQLAlchemyError

from harken.monitor.store.database import Database, TakenError, cause_of

log = logging.getLogger(__name__)

#: Past this many, HTTP readings are not kept for later. Their senders have been told so.
MOST_WAITING = 200_000
_MOST_AT_ONCE = 2000
#: Commits are at least this far apart, so that under load each carries many messages.
_GATHER_S = 0.02
_RETRY_S, _IDLE_S, _STUCK_S = 0.5, 1.0, 3.0


class Write(NamedTuple):
    table: Table
    row: Mapping[str, Any]
    #: Whether it takes the place of a row with the same key, or gives way to it.
    replace: bool = True


class _Entry(NamedTuple):
    writes: Sequence[Write]
    then: Callable[[], object] | None
    #: Runs in a transaction of its own.
    job: Callable[[Connection], object] | None = None


class Journal:
    """Each entry is stored whole or not at all."""

    def __init__(self, database: Database, claims: Collection[str], connection: Connection) -> None:
        self._database, self._claims = database, claims
        self._connection: Connection | None = connection
        self._waiting, self._wake = deque[_Entry](), threading.Event()
        self._worked_s = time.monotonic()
        self._error: str | None = None
        #: Set if another process took the homes while the database was out of reach.
        self.superseded = False

    def __len__(self) -> int:
        return len(self._waiting)

    @property
    def failure(self) -> str | None:
        """Why nothing is being stored, if that is so."""
        return self._error or ("it does not answer" if self.failing_for_s > _STUCK_S else None)

    @property
    def failing_for_s(self) -> float:
        return time.monotonic() - self._worked_s

    def write(self, writes: Sequence[Write], then: Callable[[], object] | None = None) -> None:
        """`then` is called, in the journal's thread, once these and all before them are on disk."""
        self._waiting.append(_Entry(writes, then))
        self._wake.set()

    def run(self, job: Callable[[Connection], Any] | None = None) -> "Future[Any]":
        """What the job gave, once it is on disk. Without one, that all before it is."""
        future, results = Future[Any](), [None]
        entry = _Entry((), lambda: future.set_result(results[-1]))
        self._waiting.append(entry._replace(job=job and (lambda on: results.append(job(on)))))
        self._wake.set()
        return future

    def keep_writing(self, stop: threading.Event) -> None:
        while not stop.is_set() or (self._waiting and not self._error):
            self._wake.wait(0 if self._waiting else _IDLE_S)
            self._wake.clear()
            began_s = time.monotonic()
            try:
                self._store_next()
            except SQLAlchemyError as error:
                self._fail(error)
                stop.wait(_RETRY_S)
            if len(self._waiting) < _MOST_AT_ONCE:
                time.sleep(max(began_s + _GATHER_S - time.monotonic(), 0))
        self._disconnect()

    def wake(self) -> None:
        self._wake.set()

    def _store_next(self) -> None:
        # Copied in one step, as other threads append meanwhile.
        first = list(islice(self._waiting, _MOST_AT_ONCE))
        batch = list(takewhile(lambda entry: not entry.job, first)) or first[:1]
        try:
            self._commit(batch)
        except (DataError, IntegrityError):
            # One row that can never be stored must not hold up all that follows.
            for entry in batch:
                try:
                    self._commit([entry])
                except (DataError, IntegrityError):
                    log.exception("The database refused a row, which is left out")
        if self._error:
            log.warning("Storing works again")
        self._error, self._worked_s = None, time.monotonic()
        for entry in batch:
            self._waiting.popleft()
            if entry.then:
                entry.then()

    def _commit(self, batch: Sequence[_Entry]) -> None:
        rows = defaultdict[tuple[Table, bool], list[Mapping[str, Any]]](list)
        for entry in batch:
            for table, row, replace in entry.writes:
                rows[table, replace].append(row)
        connection = self._connection = self._connection or self._reconnect()
        with connection.begin():
            for way, own in rows.items():
                connection.execute(self._database.upsert(*way), own)
            if batch and batch[0].job:
                batch[0].job(connection)
            elif not batch:
                # So that a lost lock is noticed while all is quiet.
                connection.execute(select(1))

    def _reconnect(self) -> Connection:
        try:
            return self._database.claim(self._claims)
        except TakenError:
            # What is waiting is still stored, as the other process has never seen it.
            self.superseded = True
            return self._database.engine.connect()

    def _fail(self, error: SQLAlchemyError) -> None:
        cause = cause_of(error)
        if not self._error:
            log.error("Nothing can be stored: %s", cause)
        self._error = cause
        # A full disk leaves the connection whole, and with it the locks.
        if self._connection and (self._connection.invalidated or self._connection.closed):
            self._disconnect()

    def _disconnect(self) -> None:
        if self._connection:
            with suppress(SQLAlchemyError):
                self._connection.close()
        self._connection = None
