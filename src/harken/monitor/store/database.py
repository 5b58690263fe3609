"""Opening SQLite or PostgreSQL, and being the only one who writes a home."""

import hashlib
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from filelock import FileLock, Timeout
from sqlalchemy import (
    URL,
    Connection,
    Executable,
    Table,
    create_engine,
    event,
    func,
    make_url,
    select,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, OperationalError

from harken.data.errors import HarkenError
from harken.data.extras import require_extra

#: A dead peer is noticed within some seconds at both ends, which frees its locks.
_POSTGRES = {
    "connect_timeout": 5,
    "tcp_user_timeout": 15_000,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "options": "-c tcp_keepalives_idle=5 -c tcp_keepalives_interval=2 -c tcp_keepalives_count=5",
}
_PRAGMAS = (
    "journal_mode=WAL",
    "synchronous=FULL",
    "secure_delete=ON",
    "journal_size_limit=67108864",
)


class TakenError(HarkenError):
    """Another process serves one of the homes."""


class Database:
    def __init__(self, address: str, folder: Path) -> None:
        """`address` is a file's name, from `folder`, or a postgresql:// URL."""
        self.is_shared = "://" in address
        self._file_lock: FileLock | None = None
        if self.is_shared:
            require_extra("postgres", "psycopg")
            options: dict[str, Any] = {"connect_args": _POSTGRES, "pool_pre_ping": True}
            self.engine = create_engine(_postgres_url(address), hide_parameters=True, **options)
        else:
            path = folder / address
            path.touch(0o600)
            self._file_lock = FileLock(f"{path.resolve()}.lock", thread_local=False)
            url = URL.create("sqlite", database=str(path))
            self.engine = create_engine(url, hide_parameters=True)
            event.listen(self.engine, "connect", _prepare_sqlite)
            event.listen(self.engine, "begin", lambda on: on.exec_driver_sql("BEGIN"))
        self.upsert = cache(self._upsert)

    def _upsert(self, table: Table, replace: bool) -> Executable:
        insert = (postgresql if self.is_shared else sqlite).insert(table)
        if not replace:
            return insert.on_conflict_do_nothing()  # type: ignore[no-any-return]
        others = {c.name: insert.excluded[c.name] for c in table.columns if not c.primary_key}
        keys = list(table.primary_key)
        return insert.on_conflict_do_update(index_elements=keys, set_=others)  # type: ignore[no-any-return]

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.engine.connect() as connection:
            yield connection

    def claim(self, names: Collection[str]) -> Connection:
        """The connection to write through. The locks on these names last as long as it does."""
        if self._file_lock and not self._file_lock.is_locked:
            try:
                self._file_lock.acquire(blocking=False)
            except Timeout:
                raise TakenError("Another process is using this database.") from None
        connection = self.engine.connect()
        if self.is_shared:
            connection.detach()
            try:
                # In one order, so that of two who try at once, one gets them all.
                for name in sorted(names):
                    if not connection.scalar(select(func.pg_try_advisory_lock(_lock_id(name)))):
                        raise TakenError(f"Another process serves {name}.")
                connection.commit()
            except BaseException:
                connection.close()
                raise
        return connection

    def migrate(self, connection: Connection) -> None:
        config = Config(attributes={"connection": connection})
        folder = str(Path(__file__).with_name("migrations"))
        config.set_main_option("script_location", folder.replace("%", "%%"))
        with connection.begin():
            if self.is_shared:
                connection.execute(select(func.pg_advisory_xact_lock(_lock_id("migration"))))
            try:
                command.upgrade(config, "head")
            except CommandError:
                raise HarkenError("The database is from a newer Harken. Upgrade.") from None

    def wait_until_reachable(self) -> None:
        while True:
            with suppress(OperationalError), self.reading():
                return
            time.sleep(1)

    def drop_traces(self) -> None:
        """Deleted rows stay in SQLite's log until it is emptied."""
        if not self.is_shared:
            with self.reading() as connection:
                connection.connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.engine.dispose()
        if self._file_lock:
            self._file_lock.release()


def cause_of(error: Exception) -> str:
    """The database's own words, without the statement."""
    return str(getattr(error, "orig", error)).partition("\n")[0]


def _postgres_url(address: str) -> URL:
    try:
        if (url := make_url(address)).get_backend_name() in {"postgres", "postgresql"}:
            return url.set(drivername="postgresql+psycopg")
    except (ArgumentError, ValueError):
        pass
    raise HarkenError("service.database: give a file's name, or postgresql://USER@HOST/NAME.")


def _prepare_sqlite(connection: Any, _: object) -> None:
    # Python's own transactions leave out changes to tables, so a migration could stop halfway.
    connection.isolation_level = None
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _lock_id(name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"harken {name}".encode()).digest()[:8], signed=True)
