"""Which combinations of a pair's couplings make up its norm."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Readout:
    """The norm of a pair is that of R_i J_ij R_jᵀ."""

    states: int
    """The states that a locus's own likelihood has."""
    levels: NDArray[np.float64]
    """R, as [contrast, state], over the alleles and then missing."""

    def of_alpha(self, alpha: NDArray[np.float32]) -> NDArray[np.float32]:
        """From the solver's [locus, contrast, sample] to [row of R, locus, sample]."""
        turn = (self.levels[:, : self.states] @ helmert(self.states).T).astype(np.float32)
        return np.einsum("rc,lcn->rln", turn, alpha)


def helmert(states: int) -> NDArray[np.float64]:
    """Orthonormal contrasts: each state but the first against those before it."""
    before = np.arange(1, states)[:, None]
    signs = (np.arange(states) < before) - before * (np.arange(states) == before)
    return signs / np.sqrt(before * (before + 1))


def called_alleles(alleles: int) -> Readout:
    """Centred over the called alleles, so shared missing calls count for nothing."""
    return Readout(alleles, np.pad(helmert(alleles), ((0, 0), (0, 1))))


def published(alleles: int) -> Readout:
    """CC-DCA's: missing is a state, and takes part in the centring but not in the norm."""
    return Readout(alleles + 1, (np.eye(alleles + 1) - 1 / (alleles + 1))[:alleles])
