"""Couplings are never stored: a tile of them is α of one block times the columns of another."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.kernels.genome import STRIP, aligned, kernels, padded
from ccdca_hpc.model.planes import Planes
from ccdca_hpc.pairs.patterns import Patterns
from ccdca_hpc.pairs.runs import Runs
from ccdca_hpc.plm.readout import Readout


@dataclass(frozen=True)
class FittedSide:
    count: int
    columns: Runs
    """R x of each pattern, in row contrast · padded(count) + pattern."""
    alpha: list[NDArray[np.float32]]
    """R α of consecutive batches, as [contrast, strip, sample, lane]."""

    def couplings_to(self, partners: "FittedSide") -> NDArray[np.float32]:
        """J from this side's fits, as [contrast, strip, partner's contrast, partner, lane]."""
        contrasts, depth = len(self.alpha[0]), len(partners.alpha[0])
        out = aligned((contrasts, padded(self.count) // STRIP, depth, padded(partners.count), STRIP))
        out[..., partners.count :, :] = 0
        start = 0
        for batch in self.alpha:
            for contrast, strips in enumerate(batch):
                partners.columns.times(
                    strips, out[contrast, start : start + len(strips)].reshape(len(strips), -1, STRIP)
                )
            start += batch.shape[1]
        return out


@dataclass(frozen=True)
class Coupling:
    """The Frobenius norm of R_i (J_ij + J_jiᵀ) R_jᵀ / 2, where J_ij(a, b) = Σ_n α_i(a, n) [x_nj = b]."""

    planes: Planes
    patterns: Patterns
    readout: Callable[[int], Readout]
    alpha: Callable[[slice], list[NDArray[np.float32]]]
    """The batches of a block."""

    def side(self, block: slice) -> FittedSide:
        planes = self.planes.take(self.patterns.loci(block))
        levels = self.readout(int(planes.alleles[0])).levels
        contrast, locus = np.divmod(np.arange(len(levels) * len(planes)), len(planes))
        columns = Runs.of_levels(planes, locus, levels[contrast], contrast * padded(len(planes)) + locus)
        return FittedSide(len(planes), columns, self.alpha(block))

    def tile(self, rows: FittedSide, columns: FittedSide) -> NDArray[np.float32]:
        forward = columns.couplings_to(rows)
        backward = forward if rows is columns else rows.couplings_to(columns)
        values = aligned((padded(rows.count), padded(columns.count)))
        kernels.coupling_norms(forward, backward, values)
        return values
