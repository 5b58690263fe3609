"""Results go to standard output; progress, warnings and errors to standard error."""

import json
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from harken.data.errors import HarkenWarning
from harken.data.progress import display

if TYPE_CHECKING:
    from harken.report.tables import TextTable


def _plain(text: str) -> str:
    """Names come from files, and must not be able to steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def say(message: object) -> None:
    sys.stderr.write(_plain(str(message)) + "\n")


def show(text: str) -> None:
    sys.stdout.write(_plain(text) + "\n")


def show_json(result: object) -> None:
    sys.stdout.write(json.dumps(result, indent=2, allow_nan=False) + "\n")


def show_tables(tables: Iterable["TextTable"]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(markup=False, highlight=False, emoji=False)
    for content in tables:
        columns = (
            Column(
                title, justify="left" if number < content.word_columns else "right", overflow="fold"
            )
            for number, title in enumerate(content.columns)
        )
        table = Table(
            *columns,
            box=box.SIMPLE_HEAD,
            show_edge=False,
            pad_edge=False,
            padding=(0, 1, 0, 0),
            show_header=any(content.columns),
        )
        for row in content.rows:
            table.add_row(*map(_plain, row))
        console.print(f"\n{_plain(content.title)}", style="bold")
        # Prose may wrap, but a number that is folded in two can be misread.
        has_numbers = content.word_columns < len(content.columns)
        Console(
            markup=False, highlight=False, emoji=False, width=400 if has_numbers else None
        ).print(table)
        if content.caption:
            console.print(content.caption, style="dim")


@contextmanager
def working() -> Iterator[None]:
    """Show each warning once, and progress bars if someone is watching."""
    seen: set[str] = set()

    def show_warning(message: Warning | str, *_: object, **__: object) -> None:
        if str(message) not in seen:
            seen.add(str(message))
            say(f"Warning: {message}")

    with warnings.catch_warnings(action="always", category=HarkenWarning), ExitStack() as stack:
        warnings.showwarning = show_warning
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

            columns = (
                TextColumn("{task.description}", markup=False),
                BarColumn(),
                TimeElapsedColumn(),
            )
            bars = Progress(
                *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            stack.callback(display.reset, display.set(stack.enter_context(bars)))
        yield
