"""Fitted parts as plain arrays, which is how model files hold them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[Any]]


def with_prefix(arrays: Arrays, prefix: str) -> dict[str, NDArray[Any]]:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def under(arrays: Arrays, prefix: str) -> Arrays:
    """The reverse of `with_prefix`, leaving out all other arrays."""
    start = f"{prefix}/"
    return {name.removeprefix(start): arrays[name] for name in arrays if name.startswith(start)}


@dataclass(frozen=True, eq=False)
class StoredArrays:
    """A dataclass whose fields are all arrays.

    Compiled loops do not check their indices, so each kind checks its shapes when it is made.
    """

    def to_arrays(self, prefix: str) -> dict[str, NDArray[Any]]:
        return with_prefix({each.name: getattr(self, each.name) for each in fields(self)}, prefix)

    @classmethod
    def from_arrays(cls, arrays: Arrays, prefix: str) -> Self:
        return cls(**under(arrays, prefix))

    def _require(self, dtype: type[np.generic], **shapes: tuple[int, ...]) -> None:
        for name, shape in shapes.items():
            array = getattr(self, name)
            if array.dtype != dtype or array.shape != shape or not np.isfinite(array).all():
                raise ValueError(f"{name} should be finite {dtype.__name__} of shape {shape}")
