"""Lays out blocks of loci for the kernels that count their joint states."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.kernels.genome import STRIP, aligned, kernels, padded, prefix_table, to_strips
from ccdca_hpc.model.planes import Planes, move_bits
from ccdca_hpc.model.ragged import offsets_of
from ccdca_hpc.pairs.runs import Runs, count_runs

RUN_COST = 5
SEGMENT_COST = 6
SINGLE_COST = 3
TABLE_COST = 5
SHARED_COST = 2
VISIT_COST = 25
CLASS_COST = 20
SORTING_COST = 10
BY_SINGLES, BY_RUNS, BY_POPCOUNT = range(3)
SINGLE = np.dtype([("word", np.int32), ("bit", np.uint32), ("weight", np.float32)])
FEWEST_SPARSE_SAMPLES = 4096


class WeightClasses:
    """Samples sorted by weight, each class starting a 32-bit word, so that popcount can weigh them."""

    def __init__(self, weights: NDArray[np.float64]) -> None:
        self.sample_weights = weights
        self.weights, member, sizes = np.unique(weights, return_inverse=True, return_counts=True)
        self.ends = offsets_of(-(-sizes // 32))
        by_class = np.argsort(member, kind="stable")
        self._slots = np.empty(len(weights), np.int32)
        self._slots[by_class] = (
            np.arange(len(weights)) + (32 * self.ends - offsets_of(sizes))[member[by_class]]
        )
        self.popcount_cost = kernels.word_cost * self.ends[-1] + CLASS_COST * len(sizes)

    def words(self, bits: NDArray[np.uint64]) -> NDArray[np.uint32]:
        moved = bits if len(self.weights) == 1 else move_bits(bits, self._slots, 32 * int(self.ends[-1]))
        return moved.view(np.uint32)


@dataclass
class Side:
    """Loci of one shape, as the rows or the columns of a tile."""

    planes: Planes
    classes: WeightClasses

    @cached_property
    def depth(self) -> int:
        """Planes to a locus."""
        return len(self.planes.bits) // len(self.planes)

    @cached_property
    def shares(self) -> NDArray[np.float64]:
        """The weight in each state, as [state, locus]."""
        minor = self.planes.weigh(self.classes.sample_weights).reshape(-1, self.depth).T
        return np.vstack([self.classes.sample_weights.sum() - minor.sum(0), minor])

    @cached_property
    def carriers(self) -> NDArray[np.int64]:
        """By plane."""
        return np.bitwise_count(self.planes.bits).sum(1, dtype=np.int64)

    @cached_property
    def by_plane(self) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """A ragged list of each plane's carriers."""
        samples = np.empty(self.carriers.sum(), np.int32)
        kernels.list_carriers(self.planes.bits, samples)
        return offsets_of(self.carriers), samples

    @cached_property
    def by_sample(self) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """A ragged list of the rows of counts in which each sample is a carrier."""
        from scipy.sparse import csr_array  # SciPy is slow to load

        offsets, samples = self.by_plane
        shape = len(self.carriers), self.planes.samples
        turned = csr_array((np.ones(len(samples), np.int8), samples, offsets.astype(np.int32)), shape).tocsc()
        locus, plane = np.divmod(np.arange(shape[0], dtype=np.int32), self.depth)
        return turned.indptr.astype(np.int64), (plane * len(self.planes) + locus)[turned.indices]

    @cached_property
    def paths(self) -> NDArray[np.int64]:
        """The quickest way to count each plane."""
        classes, runs, samples = self.classes, count_runs(self.planes.bits), self.planes.samples
        costs = np.empty((3, len(runs)))
        costs[BY_SINGLES] = SINGLE_COST * self.carriers
        costs[BY_RUNS] = RUN_COST * runs.sum(1) + SEGMENT_COST * np.count_nonzero(runs, axis=1)
        costs[BY_POPCOUNT] = classes.popcount_cost
        # Runs first need the columns' prefix sums, and popcount with several classes needs them sorted by weight.
        for path, cost in ((BY_POPCOUNT, SORTING_COST * (len(classes.weights) > 1)), (BY_RUNS, TABLE_COST)):
            if (np.delete(costs, path, 0).min(0) - costs[path]).clip(0).sum() <= cost * samples:
                costs[path] = np.inf
        return costs.argmin(0)

    @cached_property
    def counter(self) -> Any:
        classes, bits = self.classes, self.planes.bits
        locus, plane = np.divmod(np.arange(len(bits)), self.depth)
        row, weights = plane * len(self.planes) + locus, classes.sample_weights.astype(np.float32)
        sparse, summed, counted = (
            np.flatnonzero(self.paths == path) for path in (BY_SINGLES, BY_RUNS, BY_POPCOUNT)
        )
        lists = Runs.of_planes(bits[summed], len(weights), row[summed]).lists if len(summed) else None
        # Short lists come first, so that the processor can predict their ends.
        sparse = sparse[np.argsort(self.carriers[sparse])]
        offsets = offsets_of(self.carriers[sparse] + self.carriers[sparse] % 2)
        singles = np.zeros(offsets[-1], SINGLE)
        kernels.write_singles(bits[sparse], weights, offsets, singles)
        return kernels.PlaneCounter(
            lists, weights, row[sparse], singles, offsets,
            row[counted], classes.words(bits[counted]), classes.ends, classes.weights.astype(np.float32),
        )  # fmt: skip

    @cached_property
    def strips(self) -> NDArray[np.uint32]:
        return self._strips(self.planes.bits.view(np.uint32))

    @cached_property
    def class_strips(self) -> NDArray[np.uint32]:
        return self._strips(self.classes.words(self.planes.bits))

    def _strips(self, words: NDArray[np.uint32]) -> NDArray[np.uint32]:
        return to_strips(words.reshape(len(self.planes), self.depth, -1).swapaxes(0, 1))


def operands(rows: Side, columns: Side) -> tuple[Any, NDArray, NDArray]:
    if _both_sparse(rows, columns):
        weights = rows.classes.sample_weights.astype(np.float32)
        by_lane = aligned((STRIP, padded(len(rows.carriers)) + STRIP // 2))  # lanes on different cache sets
        no_words = np.empty((columns.depth, padded(len(columns.planes)) // STRIP, 0, STRIP), np.uint32)
        return (
            kernels.CarrierCounter(*rows.by_sample, *columns.by_plane, weights, by_lane),
            no_words,
            no_words,
        )
    return rows.counter, columns.strips, columns.class_strips if BY_POPCOUNT in rows.paths else columns.strips


def _both_sparse(rows: Side, columns: Side) -> bool:
    """Whether shared carriers are quicker to walk than strips are to count."""
    samples, planes = rows.planes.samples, len(rows.carriers)
    if samples < FEWEST_SPARSE_SAMPLES:
        return False
    shared = rows.carriers.sum() / samples * SHARED_COST + VISIT_COST
    walking = STRIP * (columns.carriers.mean() * shared + planes * SHARED_COST)
    return bool(walking < np.minimum(SINGLE_COST * rows.carriers, rows.classes.popcount_cost).sum())


def scratch(rows: Side, columns: Side) -> tuple[NDArray, NDArray, NDArray]:
    """Room for prefix sums, one strip's counts and the tile's values."""
    counts = aligned((columns.depth, rows.depth, len(rows.planes), STRIP))
    return prefix_table(), counts, aligned((len(rows.planes), padded(len(columns.planes))))


def as_rows(by_locus: NDArray) -> NDArray[np.float32]:
    return np.ascontiguousarray(by_locus, np.float32)


def as_columns(by_locus: NDArray) -> NDArray[np.float32]:
    columns = np.zeros((len(by_locus), padded(by_locus.shape[1])), np.float32)
    columns[:, : by_locus.shape[1]] = by_locus
    return columns
