"""Results as the Markdown tables that the docs hold."""

from collections.abc import Sequence

from harken.experiments.results import ActivityScores
from harken.scoring.falls import FallTally


def header(title: str, columns: Sequence[str]) -> None:
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def accuracy_and_f1(scores: ActivityScores) -> str:
    return f"{100 * scores.overall['accuracy']:.1f} / {100 * scores.overall['f1']:.1f}"


def missed_and_false(tally: FallTally) -> str:
    return f"{tally.missed}, {tally.false_alarms}"
