"""The result of a paper's experiment."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from harken.experiments.contest import Entry
from harken.experiments.results import ActivityScores, without_nan
from harken.experiments.searching import SearchResult

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, eq=False)
class Outcome:
    title: str
    #: The first fold's, if the paper searches its settings.
    search: SearchResult | None
    #: The paper's method first.
    entries: list[Entry]


@dataclass(frozen=True, eq=False)
class Reproduction:
    method: str
    notes: tuple[str, ...]
    outcomes: list[Outcome] = field(repr=False)
    #: What is classified, and the score that the paper leads with.
    unit: str = "windows"
    metric: str = "accuracy"

    def to_dict(self) -> dict[str, Any]:
        protocols = [
            {
                "protocol": outcome.title,
                "settings": dict(outcome.search.best.values) if outcome.search else {},
                "methods": list(map(summary, outcome.entries)),
                "per_class": per_class(outcome.entries[0].test),
            }
            for outcome in self.outcomes
        ]
        result: dict[str, Any] = without_nan(
            {
                "method": self.method,
                "unit": self.unit,
                "notes": list(self.notes),
                "protocols": protocols,
            }
        )
        return result

    def to_frame(self) -> "pl.DataFrame":
        """A row for each protocol and method."""
        import polars as pl

        return pl.DataFrame(
            [{"protocol": o.title, **summary(entry)} for o in self.outcomes for entry in o.entries]
        )


def summary(entry: Entry) -> dict[str, Any]:
    overall = entry.test.overall
    return {
        "method": entry.name,
        "accuracy": overall["accuracy"],
        "balanced_accuracy": overall["balanced_accuracy"],
        "one_against_rest_accuracy": float(np.nanmean(entry.test.tally.per_class()["accuracy"])),
        **{name: overall[name] for name in ("precision", "recall", "specificity", "f1", "mcc")},
        "train_s": entry.train_s,
        "test_s": entry.test_s,
    }


def per_class(scores: ActivityScores) -> list[dict[str, Any]]:
    values = scores.tally.per_class()
    return [
        {"label": label, "examples": int(count), **{k: float(v[code]) for k, v in values.items()}}
        for code, (label, count) in enumerate(zip(scores.labels, scores.tally.support, strict=True))
        if count
    ]
