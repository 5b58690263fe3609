"""Going through a long file in batches whose borders leave no trace."""

from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from harken.data.arrays import Integers, Mask
from harken.data.progress import progress

Bytes = NDArray[np.uint8]
Rows = NDArray[Any]

#: Small enough for the arrays made from one batch to stay in the processor's cache.
BATCH_BYTES = 2**19


def batches_of(
    file: IO[bytes], size_bytes: int, place: str, unit_bytes: int = 1
) -> Iterator[bytes]:
    """The rest of a file. Every batch but the last holds whole units."""
    batch_bytes = max(BATCH_BYTES // unit_bytes, 1) * unit_bytes
    batches = iter(lambda: file.read(batch_bytes), b"")
    return progress(batches, f"Reading {place}", -(-size_bytes // batch_bytes))


def with_neighbours(batches: Iterable[Rows], margin: int) -> Iterator[tuple[Rows, slice]]:
    """Each row once, in a slice that has `margin` rows on both sides wherever the file does."""
    held: Rows | None = None
    done = 0
    for batch in filter(len, batches):
        held = batch if held is None else _joined(held, batch)
        if (stop := len(held) - margin) > done:
            yield held, slice(done, stop)
            done = min(stop, margin)
            held = held[stop - done :]
    if held is not None:
        yield held, slice(done, None)


def without(unwanted: Mask, rows: slice) -> slice | Integers:
    """The same slice if nothing in it is unwanted, since a slice copies nothing."""
    return np.arange(len(unwanted))[rows][~unwanted[rows]] if unwanted[rows].any() else rows


def _joined(first: Rows, second: Rows) -> Rows:
    # NumPy would copy field by field, which is slower.
    plain = np.dtype((np.void, first.itemsize))
    return np.concatenate([first.view(plain), second.view(plain)]).view(first.dtype)
