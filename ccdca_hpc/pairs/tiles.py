"""Splits the upper triangle of patterns × patterns into tiles, and tiles into tasks."""

import functools
import math
from collections.abc import Iterator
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

    def tiles(self, measure: Measure) -> Iterator[Tile]:
        """Where rows are columns, the tile is whole, and only its upper triangle counts."""
        side = functools.cache(lambda start, stop: measure.side(slice(start, stop)))
        for rows in self.rows:
            for columns in self.columns:
                if rows.start <= columns.start:
                    yield Tile(
                        rows,
                        columns,
                        measure.tile(side(rows.start, rows.stop), side(columns.start, columns.stop)),
                    )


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
