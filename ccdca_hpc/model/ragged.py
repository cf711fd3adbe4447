"""Lists of unequal length, held as one flat array and the offsets at which they start."""

import numpy as np
from numpy.typing import NDArray


def offsets_of(lengths: NDArray) -> NDArray[np.int64]:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


def ragged_index(offsets: NDArray[np.int64], lists: NDArray) -> NDArray[np.int64]:
    """The flat index of every entry of the given lists, in order."""
    starts = offsets[lists]
    lengths = offsets[lists + 1] - starts
    return np.repeat(starts - offsets_of(lengths)[:-1], lengths) + np.arange(lengths.sum())


def spans(count: int, size: int) -> list[slice]:
    """Consecutive slices of nearly equal length, at most `size`, that cover range(count)."""
    parts = -(-count // size)
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
