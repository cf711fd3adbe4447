"""Brings what other nodes wrote into this one's page cache, before tasks have to wait for it."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from typing import TypeVar

from numpy.typing import NDArray

from ccdca_hpc.runtime.world import World

MOST_BYTES = 4 << 30
"""For a node. More might be evicted before its use, and a stage that needs more is too long to gain much."""

T = TypeVar("T")


def fetch(world: World, pieces: Iterable[T], load: Callable[[T], Iterable[NDArray]]) -> threading.Thread:
    """In the background. The ranks of a node take the pieces in turn; `load` maps the arrays of one."""

    def read() -> None:
        left = MOST_BYTES // world.ranks_on_node
        with suppress(OSError):  # the task that needs the piece will report it
            for piece in islice(pieces, world.seats[world.rank], None, world.ranks_on_node):
                for array in load(piece):
                    array.max()
                    if (left := left - array.nbytes) <= 0:
                        return

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    return reader
