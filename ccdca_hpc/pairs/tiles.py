"""Splits the upper triangle of patterns × patterns into tiles, and tiles into tasks."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.ragged import spans

MOST_GROUPS = 128
"""About 8,000 tasks: enough for a thousand ranks, and few enough to merge quickly."""
TASK_SAMPLE_TILES = 200_000
"""Tiles × samples in a task, which keeps it to a few seconds."""


class Measure(Protocol):
    """A symmetric function of two patterns, such as their MI or their coupling."""

    def side(self, block: slice) -> Any:
        """Whatever tiles need of a block of patterns, prepared once for a task."""

    def tile(self, rows: Any, columns: Any) -> NDArray[np.float32]:
        """The values of two sides, as [row, column]. Columns are padded to whole strips; rows may be."""


class Tile(NamedTuple):
    rows: slice
    columns: slice
    values: NDArray[np.float32]


class TileTask(NamedTuple):
    rows: list[slice]
    columns: list[slice]

    def tiles(self, measure: Measure, *, read_ahead: bool = False) -> Iterator[Tile]:
        """Where rows are columns, the tile is whole, and only its upper triangle counts.

        With `read_ahead`, a second thread fetches the later blocks while the first tiles are computed.
        """
        tiles = [
            (rows, columns) for rows in self.rows for columns in self.columns if rows.start <= columns.start
        ]
        blocks = {block.start: block for tile in tiles for block in tile}
        with ThreadPoolExecutor(1) as reader:
            sides: dict[int, Callable[[], Any]] = {
                start: reader.submit(measure.side, block).result
                if read_ahead
                else cache(partial(measure.side, block))
                for start, block in blocks.items()
            }
            for rows, columns in tiles:
                yield Tile(rows, columns, measure.tile(sides[rows.start](), sides[columns.start]()))


def plan_tiles(blocks: list[slice], samples: int) -> list[TileTask]:
    """Squares of tiles in a fixed shuffled order, so that any first few are a fair sample of all."""
    width = max(1 + (len(blocks) > 16), -(-len(blocks) // MOST_GROUPS))
    width = min(width, max(1, math.isqrt(TASK_SAMPLE_TILES // samples)))
    groups = [blocks[span] for span in spans(len(blocks), width)]
    tasks = [TileTask(rows, columns) for n, rows in enumerate(groups) for columns in groups[n:]]
    return [tasks[n] for n in np.random.default_rng(0).permutation(len(tasks))]


def plan_rows(blocks: list[slice], rows: int, samples: int) -> list[TileTask]:
    """The tiles of the first `rows` patterns, which end a block, with all patterns."""
    first = [block for block in blocks if block.start < rows]
    height = max(1, TASK_SAMPLE_TILES // samples // 2)
    return [TileTask(first[span], [block]) for span in spans(len(first), height) for block in blocks]
