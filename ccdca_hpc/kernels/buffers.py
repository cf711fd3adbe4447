"""Working arrays for kernels."""

import math
import weakref
from collections import deque

import numpy as np
from numpy.typing import DTypeLike, NDArray

CACHE_LINE = 64
RECYCLED = range(1 << 18, 1 << 25)
"""Sizes in bytes. A tile fills such an array in less time than the system takes to hand out fresh pages."""

_spare: deque[NDArray[np.uint8]] = deque(maxlen=12)


def aligned(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> NDArray:
    """An uninitialised array that starts on a cache line, so that no vector straddles two."""
    size = int(math.prod(shape)) * np.dtype(dtype).itemsize
    raw = _recycled(size + CACHE_LINE) if size in RECYCLED else np.empty(size + CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % CACHE_LINE
    return raw[start : start + size].view(dtype).reshape(shape)


def _recycled(size: int) -> NDArray[np.uint8]:
    """Memory that returns to the spares when the last view of it is gone."""
    for _ in range(len(_spare)):
        try:
            block = _spare.pop()
        except IndexError:  # another thread took it
            continue
        if size <= len(block) <= 2 * size:
            break
        _spare.appendleft(block)
    else:
        block = np.empty(size + size // 8, np.uint8)
    lent = np.frombuffer(block.data, np.uint8)
    weakref.finalize(lent, _spare.append, block)
    return lent
