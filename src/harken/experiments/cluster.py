"""A Dask cluster as an executor whose workers all hold the shared data."""

from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager, suppress
from typing import Any

from harken.data.errors import HarkenError
from harken.data.extras import require_extra
from harken.experiments.workers import SHARED, share

require_extra("cluster", "distributed")

from distributed import Client, KilledWorker, WorkerPlugin  # noqa: E402

_CONNECT_S, _FIRST_WORKER_S = 10, 60


class _SharedData(WorkerPlugin):
    """Scattered data is lost with its workers, and its copies are trimmed and sent again.

    A plugin goes to each worker exactly once, and also to those that join or restart later.
    """

    def __init__(self, key: str, data: Any) -> None:
        self.name, self._data = key, data

    def setup(self, worker: object) -> None:
        share(self.name, self._data)

    def teardown(self, worker: object) -> None:
        SHARED.pop(self.name, None)


@contextmanager
def on_cluster(address: str, key: str, data: Any) -> Iterator[tuple[Executor, int]]:
    """An executor, and its number of threads. Dask runs a lost worker's tasks again."""
    try:
        client = Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise HarkenError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give "
            "its address as tcp://HOST:PORT."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_FIRST_WORKER_S)
            client.register_plugin(_SharedData(key, data))
            yield client.get_executor(pure=False), sum(client.nthreads().values())
        except TimeoutError as error:
            raise HarkenError(
                f"{address} has no workers. Start `dask worker {address}`."
            ) from error
        except ModuleNotFoundError as error:
            raise HarkenError(f"{address}: install Harken on every worker ({error}).") from error
        except KilledWorker as error:
            raise HarkenError(f"{address}: a task keeps killing workers. Add memory.") from error
        except (CancelledError, OSError) as error:
            raise HarkenError(f"{address}: the scheduler was lost. Run this again.") from error
        finally:
            if client.status == "running":
                with suppress(OSError, ValueError):
                    client.unregister_worker_plugin(key)
