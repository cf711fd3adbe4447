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

RUN_COST = 8
SINGLE_COST = 3
CLASS_COST = 20
SORTING_COST = 10
SINGLE = np.dtype([("word", np.int32), ("bit", np.uint32), ("weight", np.float32)])
CACHED_SAMPLES = 6000
"""Beyond this the prefix sums of a strip leave the second-level cache, and a run costs more."""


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
        self.run_cost = RUN_COST * (1 if len(weights) <= CACHED_SAMPLES else 3)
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
    def counted(self) -> NDArray[np.bool_]:
        """The planes that are quicker to count by popcount than by their runs and single carriers."""
        bits, classes = self.planes.bits, self.classes
        runs, carriers = count_runs(bits), np.bitwise_count(bits).sum(1, dtype=np.int64)
        saving = np.minimum(classes.run_cost * runs, SINGLE_COST * carriers) - classes.popcount_cost
        # With several classes, popcount first needs the columns sorted by weight.
        setting_up = SORTING_COST * self.planes.samples * (len(classes.weights) > 1)
        return (saving > 0) & (saving.clip(0).sum() > setting_up)

    @cached_property
    def counter(self) -> Any:
        classes = self.classes
        locus, plane = np.divmod(np.arange(len(self.planes.bits)), self.depth)
        row, summed = plane * len(self.planes) + locus, ~self.counted
        runs = Runs.of_levels(
            self.planes, locus[summed], np.eye(self.depth + 1)[plane[summed] + 1], row[summed]
        )
        weights, lengths = classes.sample_weights.astype(np.float32), runs.runs["end"] - runs.runs["start"]
        shortest = classes.run_cost // SINGLE_COST + 1
        if lengths[lengths >= shortest].sum() < len(weights):  # rare variants need no prefix sums at all
            shortest = len(weights) + 1
        singles = np.empty(lengths[lengths < shortest].sum() + len(runs.order), SINGLE)
        single_offsets = np.zeros_like(runs.offsets)
        kernels.split_runs(runs.runs, runs.offsets, shortest, weights, singles, single_offsets)
        return kernels.PlaneCounter(
            runs.runs[: runs.offsets[-1]], runs.offsets, singles, single_offsets, runs.order, weights,
            row[self.counted], classes.words(self.planes.bits[self.counted]), classes.ends,
            classes.weights.astype(np.float32),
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
    return rows.counter, columns.strips, columns.class_strips if rows.counted.any() else columns.strips


def scratch(rows: Side, columns: Side) -> tuple[NDArray, NDArray, NDArray]:
    """Room for prefix sums, one strip's counts and the tile's values."""
    counts = aligned((columns.depth, rows.depth, len(rows.planes), STRIP))
    return prefix_table(rows.planes.samples), counts, aligned((len(rows.planes), padded(len(columns.planes))))


def as_rows(by_locus: NDArray) -> NDArray[np.float32]:
    return np.ascontiguousarray(by_locus, np.float32)


def as_columns(by_locus: NDArray) -> NDArray[np.float32]:
    columns = np.zeros((len(by_locus), padded(by_locus.shape[1])), np.float32)
    columns[:, : by_locus.shape[1]] = by_locus
    return columns
