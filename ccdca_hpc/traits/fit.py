"""A trait given all loci, in the dual: see plm/dual.py.

For a binary trait t = ±1, P(t | x) = exp(t Σ_i A_i(x_i)) / 2 cosh Σ_i A_i(x_i), which is the conditional of one
more locus. A continuous trait is Σ_i A_i(x_i) plus normal noise. In both, A = Xᵀα under the L2 penalty.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, cg

from ccdca_hpc.model.trait import Trait
from ccdca_hpc.plm.dual import DualProblem

TOLERANCE = 1e-3
LOG_ODDS = -np.sqrt(2)
"""Of state 1 against state 0, for each unit of Helmert's contrast."""


@dataclass(frozen=True)
class TraitFit:
    """In log-odds for a binary trait, and in the trait's own units for a continuous one."""

    alpha: NDArray[np.float64]
    """An allele's effect is the sum of these over its carriers."""
    fitted: NDArray[np.float64]
    held_out: NDArray[np.float64]
    """Each sample's prediction by the fit that lacked its fold; NaN if it has no fold."""
    converged: bool


def fit_trait(problem: DualProblem, trait: Trait, fold: NDArray[np.int64], max_iterations: int) -> TraitFit:
    """`fold` is −1 where the trait is unknown."""
    used = (fold >= 0) & (fold != np.arange(-1, fold.max() + 1)[:, None])
    alpha, offsets = np.zeros((len(used), len(problem.weights)), np.float32), np.zeros(len(used))
    if trait.classes:
        calls = np.where(used, trait.values, 2).astype(np.uint8)
        fit = problem.fit(calls, 2, TOLERANCE, max_iterations, leave_out=False)
        alpha[:, : problem.samples], unit, converged = (
            fit.alpha[:, 0],
            LOG_ODDS,
            bool(fit.converged.all()),
        )
    else:
        unit, converged = np.nanstd(trait.values), True
        for row, samples in enumerate(map(np.flatnonzero, used)):
            offsets[row] = trait.values[samples].mean()
            targets = (trait.values[samples] - offsets[row]) / unit
            alpha[row, samples], solved = _ridge(problem, samples, targets, max_iterations)
            converged &= solved
    predicted = offsets[:, None] + unit * (alpha @ problem.kernel)[:, : problem.samples]
    held_out = np.where(fold >= 0, predicted[fold + 1, np.arange(len(fold))], np.nan)
    return TraitFit(unit * alpha[0, : problem.samples].astype(np.float64), predicted[0], held_out, converged)


def _ridge(
    problem: DualProblem, samples: NDArray, targets: NDArray, max_iterations: int
) -> tuple[NDArray, bool]:
    """(K + μ) α = y among `samples`, by conjugate gradients with the solver's own eigenvectors."""
    basis = problem.basis[:, samples].astype(np.float64)

    def times(vector: NDArray) -> NDArray:
        spread = np.zeros((1, len(problem.weights)), np.float32)
        spread[0, samples] = vector
        return (spread @ problem.kernel)[0, samples] + problem.mu * vector

    # Among some of the samples the eigenvectors are no longer orthogonal, so Woodbury's identity inverts them.
    inner = np.linalg.inv(np.diag(problem.mu / problem.spectrum) + basis @ basis.T)
    shape = (len(samples),) * 2
    matrix = LinearOperator(shape, times, dtype=np.float64)
    inverse = LinearOperator(
        shape, lambda vector: vector - inner @ (basis @ vector) @ basis, dtype=np.float64
    )
    alpha, failed = cg(matrix, targets, rtol=TOLERANCE / 10, maxiter=max_iterations, M=inverse)
    return alpha, not failed
