"""Running tasks on shared data: in this process, in several, or on a Dask cluster."""

import secrets
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from harken.data.errors import HarkenError, HarkenWarning, warn
from harken.data.progress import progress

Result = TypeVar("Result")

#: What the tasks in this process work on. It is sent once, and tasks only carry its key.
SHARED: dict[str, Any] = {}
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_IDLE_S = 120


def share(key: str, data: Any) -> None:
    SHARED[key] = data


def _run_elsewhere(key: str, task: Callable[..., Any], *arguments: Any) -> tuple[Any, list[str]]:
    """The result, and the warnings that the user would not see from there."""
    with warnings.catch_warnings(record=True, action="always", category=HarkenWarning) as caught:
        result = task(SHARED[key], *arguments)
    return result, [str(each.message) for each in caught or () if each.category is HarkenWarning]


@dataclass(frozen=True)
class Workers:
    """A task is a module's function that takes the shared data first."""

    _key: str
    _executor: Executor | None
    #: How many tasks run at once.
    capacity: int

    def submit(self, task: Callable[..., Any], *arguments: Any) -> Future[Any]:
        if self._executor:
            return self._executor.submit(_run_elsewhere, self._key, task, *arguments)
        done = Future[Any]()
        done.set_result((task(SHARED[self._key], *arguments), []))
        return done

    @staticmethod
    def result(future: Future[Any]) -> Any:
        result, messages = future.result()
        for message in messages:
            warn(message)
        return result

    def map(self, task: Callable[..., Result], items: Iterable[Any], title: str) -> list[Result]:
        """The task's result for each item, in their order."""
        listed = list(items)
        futures: Iterable[Future[Any]] = (self.submit(task, item) for item in listed)
        if self._executor:
            futures = list(futures)
        return [self.result(future) for future in progress(futures, title, len(listed))]


@dataclass(frozen=True)
class Machines:
    """Where work runs: in `jobs` processes here, or on the Dask scheduler at `cluster`."""

    jobs: int = 1
    cluster: str | None = None

    def __post_init__(self) -> None:
        if self.jobs < 1:
            raise HarkenError(f"--jobs must be at least 1, not {self.jobs}.")
        if self.jobs > 1 and self.cluster:
            raise HarkenError("Give --jobs or --cluster, not both.")

    @contextmanager
    def sharing(self, data: Any) -> Iterator[Workers]:
        key = f"harken-{secrets.token_hex(8)}"
        if self.cluster:
            from harken.experiments.cluster import on_cluster

            with on_cluster(self.cluster, key, data) as (executor, capacity):
                yield Workers(key, executor, capacity)
        elif self.jobs > 1:
            with _processes(self.jobs, key, data) as executor:
                yield Workers(key, executor, self.jobs)
        else:
            share(key, data)
            try:
                yield Workers(key, None, 1)
            finally:
                del SHARED[key]


@contextmanager
def _processes(jobs: int, key: str, data: Any) -> Iterator[Executor]:
    # Unlike the standard library's pool, loky needs no main guard in the user's script.
    import loky

    cores = loky.cpu_count()
    executor = loky.ProcessPoolExecutor(
        min(jobs, 2 * cores),
        initializer=share,
        initargs=(key, data),
        env=dict.fromkeys(_THREAD_VARIABLES, str(max(cores // jobs, 1))),
        timeout=_IDLE_S,
    )
    try:
        yield executor
    except BrokenExecutor as error:
        raise HarkenError("A job was killed, perhaps for lack of memory. Lower --jobs.") from error
    finally:
        executor.shutdown(kill_workers=True)
