"""Fitted parts as plain arrays, which is how model files hold them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class StoredArrays:
    """A dataclass whose fields are all arrays.

    Compiled loops do not check their indices, so each kind checks its shapes when it is made.
    """

    def to_arrays(self, prefix: str) -> dict[str, NDArray[Any]]:
        return {f"{prefix}/{field.name}": getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Arrays, prefix: str) -> Self:
        return cls(**{field.name: arrays[f"{prefix}/{field.name}"] for field in fields(cls)})

    def _require(self, dtype: type[np.generic], **shapes: tuple[int, ...]) -> None:
        for name, shape in shapes.items():
            array = getattr(self, name)
            if array.dtype != dtype or array.shape != shape or not np.isfinite(array).all():
                raise ValueError(f"{name} should be finite {dtype.__name__} of shape {shape}")
