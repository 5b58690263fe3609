"""Optuna's kinds of setting, each laid out evenly between 0 and 1."""

import math
from typing import Any

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)


def _numeric(distribution: BaseDistribution) -> FloatDistribution | IntDistribution:
    if isinstance(distribution, CategoricalDistribution):
        return IntDistribution(0, len(distribution.choices) - 1)
    assert isinstance(distribution, FloatDistribution | IntDistribution)
    return distribution


def _ends(numbers: FloatDistribution | IntDistribution) -> tuple[float, float]:
    """Half a step wider than the bounds, so that the outermost values get a whole share."""
    margin = (numbers.step or 0) / 2
    low, high = numbers.low - margin, numbers.high + margin
    return (math.log(low), math.log(high)) if numbers.log else (low, high)


def to_unit(value: Any, distribution: BaseDistribution) -> float:
    numbers, number = _numeric(distribution), distribution.to_internal_repr(value)
    low, high = _ends(numbers)
    return ((math.log(number) if numbers.log else number) - low) / (high - low)


def from_unit(share: float, distribution: BaseDistribution, nudge: float = 0.0) -> Any:
    """`nudge` is added, in steps, before a setting with steps is rounded."""
    numbers = _numeric(distribution)
    low, high = _ends(numbers)
    number = low + float(share) * (high - low)
    number = math.exp(number) if numbers.log else number
    if numbers.step:
        number = numbers.low + round((number - numbers.low) / numbers.step + nudge) * numbers.step
    return distribution.to_external_repr(min(max(number, numbers.low), numbers.high))
