"""Progress of long work. The library is silent unless its caller asks for a display."""

from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

Item = TypeVar("Item")

display: ContextVar["Progress | None"] = ContextVar("display", default=None)


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    bars = display.get()
    if bars is None:
        yield from items
        return
    task = bars.add_task(description, total=total)
    try:
        for item in items:
            yield item
            bars.advance(task)
    finally:
        bars.remove_task(task)
