"""Splits the upper triangle of patterns × patterns into tiles, and tiles into tasks."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.kernels.genome import padded
from ccdca_hpc.model.ragged import spans

MOST_GROUPS = 256
"""About 30,000 tasks: short enough that a thousand ranks end together, and few enough to merge quickly."""
TASK_SAMPLE_TILES = 200_000
"""Tiles × samples in a task, which keeps it to a few seconds."""

Blocks = tuple[slice, slice]
"""The rows and columns of a tile."""


class Measure(Protocol):
    """A symmetric function of two patterns, such as their MI or their coupling."""

    def side(self, block: slice) -> Any:
        """Whatever tiles need of a block of patterns, or of its first strips, prepared once for a task."""

    def tile(self, rows: Any, columns: Any) -> NDArray[np.float32]:
        """The values of two sides, as [row, column]. Columns are padded to whole strips; rows may be."""


class Tile(NamedTuple):
    rows: slice
    columns: slice
    values: NDArray[np.float32]


def compute_tiles(measure: Measure, tiles: Sequence[Blocks], *, read_ahead: bool = False) -> Iterator[Tile]:
    """Where rows are columns, the tile is whole, and only its upper triangle counts.

    With `read_ahead`, a second thread fetches the later blocks while the first tiles are computed.
    """
    blocks = {(block.start, block.stop): block for tile in tiles for block in tile}
    with ThreadPoolExecutor(1) as reader:
        sides: dict[tuple[int, int], Callable[[], Any]] = {
            ends: reader.submit(measure.side, block).result
            if read_ahead
            else cache(partial(measure.side, block))
            for ends, block in blocks.items()
        }
        for tile in tiles:
            yield Tile(*tile, measure.tile(*(sides[block.start, block.stop]() for block in tile)))


@dataclass(frozen=True)
class Ceilings:
    by_block: NDArray[np.float64]
    bound: np.ufunc

    def limit(self, row: Any, column: Any) -> Any:
        """No value in the tile of two blocks passes this."""
        return self.bound(self.by_block[row], self.by_block[column])


@dataclass(frozen=True)
class TilePlan:
    """A task is a rectangle of tiles, less those under the diagonal and those whose limit is out of `limits`."""

    blocks: list[slice]
    rectangles: NDArray[np.int32]
    """[task, (rows, columns), (from, up to)], in blocks."""
    ceilings: Ceilings | None = None
    limits: tuple[float, float] = (-np.inf, np.inf)

    def __len__(self) -> int:
        return len(self.rectangles)

    def __getitem__(self, task: int) -> list[Blocks]:
        rows, columns = (range(*ends) for ends in self.rectangles[task].tolist())
        return [
            (self.blocks[row], self.blocks[column])
            for row in rows
            for column in columns
            if row <= column and self._wanted(row, column)
        ]

    def __iter__(self) -> Iterator[list[Blocks]]:
        return (self[task] for task in range(len(self)))

    def blocks_of(self, tasks: Iterable[int]) -> Iterator[slice]:
        """Each once, in the order in which those tasks need them."""
        yield from {block.start: block for task in tasks for tile in self[task] for block in tile}.values()

    @property
    def areas(self) -> NDArray[np.float64]:
        """The pairs in each task's rectangle."""
        edges = np.array([0.0, *(block.stop for block in self.blocks)])
        return np.diff(edges[self.rectangles]).prod((1, 2))

    def within(self, low: float, high: float = np.inf) -> Self:
        """The tiles whose limit passes `low` but not `high`. High limits go first, as common alleles take longest."""
        if self.ceilings is None:
            return self
        rows, columns = (
            np.minimum(starts[:, None] + np.arange((stops - starts).max()), stops[:, None] - 1)
            for starts, stops in self.rectangles.transpose(1, 2, 0)
        )
        narrower, rows, columns = replace(self, limits=(low, high)), rows[:, :, None], columns[:, None]
        wanted = (rows <= columns) & narrower._wanted(rows, columns)
        order = np.argsort(-self.ceilings.limit(rows, columns).max((1, 2)), kind="stable")
        return replace(narrower, rectangles=self.rectangles[order[wanted.any((1, 2))[order]]])

    def sample(self, count: int) -> tuple[list[Blocks], float]:
        """Tiles drawn by their area, and the number of pairs in the whole plan."""
        if not len(self):
            return [], 0.0
        rng, areas = np.random.default_rng(0), self.areas
        tasks = np.searchsorted(
            np.cumsum(areas), (np.arange(count) + rng.random(count)) / count * areas.sum()
        )
        tiles, filled = [], 0.0
        for task in tasks.tolist():
            sizes = np.array([pairs_in(tile) for tile in self[task]])
            tiles.append(self[task][rng.choice(len(sizes), p=sizes / sizes.sum())])
            filled += sizes.sum() / areas[task]
        return tiles, float(areas.sum() * filled / count)

    def _wanted(self, row: Any, column: Any) -> Any:
        if self.ceilings is None:
            return True
        limit = self.ceilings.limit(row, column)
        return (self.limits[0] < limit) & (limit <= self.limits[1])


def pairs_in(tile: Blocks) -> int:
    rows, columns = tile
    width = columns.stop - columns.start
    return (rows.stop - rows.start) * width - (rows.start == columns.start) * width * (width - 1) // 2


def narrowed(tile: Blocks, width: int) -> Blocks:
    """With only its first columns, in whole strips."""
    rows, columns = tile
    return rows, slice(columns.start, min(columns.stop, columns.start + padded(width)))


def plan_tiles(blocks: list[slice], samples: int) -> TilePlan:
    """Squares of tiles along a Z curve, so that any stretch of tasks needs few blocks."""
    width = max(1 + (len(blocks) > 16), -(-len(blocks) // MOST_GROUPS))
    groups = _groups(len(blocks), min(width, max(1, math.isqrt(TASK_SAMPLE_TILES // samples))))
    number = np.arange(len(groups))
    spread = np.sum([(number >> bit & 1) << 2 * bit for bit in range(len(groups).bit_length())], 0)
    rows, columns = np.triu_indices(len(groups))
    order = np.argsort(spread[rows] | spread[columns] << 1)
    return TilePlan(blocks, np.stack([groups[rows[order]], groups[columns[order]]], 1))


def plan_rows(blocks: list[slice], rows: int, samples: int) -> TilePlan:
    """The tiles of the first `rows` patterns, which end a block, with all patterns."""
    first = _groups(sum(block.start < rows for block in blocks), max(1, TASK_SAMPLE_TILES // samples // 2))
    every = _groups(len(blocks), 1)
    row, column = np.nonzero(first[:, :1] <= every[:, 0])
    return TilePlan(blocks, np.stack([first[row], every[column]], 1))


def _groups(blocks: int, size: int) -> NDArray[np.int32]:
    return np.array([(span.start, span.stop) for span in spans(blocks, size)], np.int32)
