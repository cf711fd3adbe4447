"""Columns as runs of samples. In the order of the tree they have few, which makes their products cheap."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.kernels.genome import STRIP, aligned, kernels, prefix_table
from ccdca_hpc.model.planes import Planes
from ccdca_hpc.model.ragged import offsets_of

RUN = np.dtype([("start", np.int32), ("end", np.int32), ("level", np.float32)])


def count_runs(bits: NDArray[np.uint64]) -> NDArray[np.int64]:
    counts = np.empty(len(bits), np.int64)
    kernels.count_runs(bits, counts)
    return counts


@dataclass(frozen=True)
class Runs:
    """Rows that are piecewise constant over the samples."""

    runs: NDArray
    offsets: NDArray[np.int64]
    order: NDArray[np.int64]
    """The row of each list of runs. Short lists come first, so that the processor can predict their ends."""

    @classmethod
    def of_levels(cls, planes: Planes, loci: NDArray, levels: NDArray, rows: NDArray[np.int64]) -> Self:
        """Row rows[k] has the value levels[k, s] wherever locus loci[k] is in state s."""
        first, count = planes.offsets[loci], np.diff(planes.offsets)[loci]
        baseline = levels[:, 0].astype(np.float32)
        steps = (levels[:, 1:] - levels[:, :1]).astype(np.float32)
        steps[np.arange(steps.shape[1]) >= count[:, None]] = 0
        plane_runs = count_runs(planes.bits).take(first[:, None] + np.arange(steps.shape[1]), mode="clip")
        lengths = (plane_runs * (steps != 0)).sum(1) + (baseline != 0)
        order = np.argsort(lengths, kind="stable")
        runs = np.empty(lengths.sum(), RUN)
        kernels.write_runs(
            planes.bits, first[order], count[order], steps[order], baseline[order], planes.samples, runs
        )
        return cls(runs, offsets_of(lengths[order]), rows[order])

    def times(self, strips: NDArray[np.float32], out: NDArray[np.float32]) -> None:
        """Fill out[strip, row, lane] with each row's products with the columns of [strip, sample, lane]."""
        kernels.run_products(self.runs, self.offsets, self.order, strips, prefix_table(strips.shape[1]), out)

    def products(self, strips: NDArray[np.float32]) -> NDArray[np.float32]:
        """The same as [row, column], for rows numbered from 0."""
        out = aligned((len(strips), len(self.order), STRIP))
        self.times(strips, out)
        return out.swapaxes(0, 1).reshape(len(self.order), -1)
