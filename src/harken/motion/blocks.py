"""Sums over half-second blocks. Every wider window is a sum of blocks, so no sample is used twice.

Blocks lie along the last axis throughout, where NumPy's loops are fastest.
"""

from collections.abc import Sequence

import numpy as np

from harken.data.arrays import Floats, Integers, compiled

#: Daily movement has little above 10 Hz, and one low rate makes all faster devices alike.
RATE_HZ = 24
BLOCK_CELLS = 12


def to_blocks(cells: Floats) -> Floats:
    """From shape (cells, channels) to (channels, cell in block, blocks). A remainder is dropped."""
    count = len(cells) // BLOCK_CELLS
    return np.ascontiguousarray(cells[: count * BLOCK_CELLS].reshape(count, BLOCK_CELLS, -1).T)


def shifted(values: Floats, blocks: int) -> Floats:
    """The values this many blocks later. The first and last stand in for those beyond."""
    count = values.shape[-1]
    reach = min(abs(blocks), count)
    moved = np.empty_like(values)
    if blocks >= 0:
        moved[..., : count - reach] = values[..., reach:]
        moved[..., count - reach :] = values[..., -1:]
    else:
        moved[..., reach:] = values[..., : count - reach]
        moved[..., :reach] = values[..., :1]
    return moved


def over_window(values: Floats, reach: int, combine: np.ufunc) -> Floats:
    """Each block combined with the `reach` blocks on either side."""
    count = values.shape[-1]
    first, last = values[..., :1], values[..., -1:]
    padded = np.concatenate([*[first] * reach, values, *[last] * reach], axis=-1)
    total: Floats = combine(padded[..., :count], padded[..., 1 : count + 1])
    for offset in range(2, 2 * reach + 1):
        combine(total, padded[..., offset : offset + count], out=total)
    return total


def window_mean(values: Floats, reach: int) -> Floats:
    return over_window(values, reach, np.add) / (2 * reach + 1)


def change_per_cell(values: Floats) -> Floats:
    """Each cell less the one before it, for shape (channels, cell in block, blocks)."""
    before_block = shifted(values[:, -1:], -1)
    before_block[..., 0] = values[:, :1, 0]
    return np.diff(values, axis=1, prepend=before_block)


def lagged_products(channels: Floats, terms: Sequence[tuple[int, int, int]]) -> Floats:
    """For each term (a, b, lag), each block's mean of channel a times channel b `lag` cells ago."""
    return _lagged_products(channels, np.array(terms, np.int64))


@compiled
def _lagged_products(channels: Floats, terms: Integers) -> Floats:
    _, cells, count = channels.shape
    sums = np.zeros((len(terms), count), np.float32)
    for term in range(len(terms)):
        for cell in range(cells):
            back = min(-((cell - terms[term, 2]) // cells), count)
            now = channels[terms[term, 0], cell]
            then = channels[terms[term, 1], (cell - terms[term, 2]) % cells]
            total = sums[term]
            for block in range(back):
                total[block] += now[block] * then[0]
            total, now = total[back:], now[back:]
            for block in range(count - back):
                total[block] += now[block] * then[block]
        for block in range(count):
            sums[term, block] /= cells
    return sums
