"""A trait given all loci, in the dual: see plm/dual.py.

For a binary trait t = ±1, P(t | x) = exp(t Σ_i A_i(x_i)) / 2 cosh Σ_i A_i(x_i), which is the conditional of one
more locus. A continuous trait is Σ_i A_i(x_i) plus normal noise. In both, A = Xᵀα under the L2 penalty.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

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
    """Under the first penalty. An allele's effect is the sum of these over its carriers."""
    chosen: int
    """The penalty that predicts best."""
    fitted: NDArray[np.float64]
    """Under that penalty."""
    held_out: NDArray[np.float64]
    """Each sample's prediction without its fold, which had no say in the penalty either; NaN if it has no fold."""
    converged: bool


def fit_trait(
    problems: Sequence[DualProblem], trait: Trait, fold: NDArray[np.int64], max_iterations: int
) -> TraitFit:
    """Nested cross-validation over `problems`, which differ in their penalty. `fold` is −1 where t is unknown."""
    folds = range(int(fold.max()) + 1)
    sizes = range(3 if len(problems) > 1 else 2)
    row_of = {frozenset(out): row for row, out in enumerate(o for n in sizes for o in combinations(folds, n))}
    used = np.array([(fold >= 0) & ~np.isin(fold, list(out)) for out in row_of])
    alphas, predictions, converged = zip(
        *(_fit(problem, trait, used, max_iterations) for problem in problems), strict=True
    )
    predicted = np.array(predictions)
    if trait.classes:
        losses = np.logaddexp(0, predicted) - np.nan_to_num(trait.values) * predicted
    else:
        losses = (predicted - trait.values) ** 2

    def best(*out: int) -> int:
        if len(problems) == 1:
            return 0
        inner = (losses[:, row_of[frozenset((*out, f))], fold == f].sum(1) for f in folds if f not in out)
        return int(np.argmin(sum(inner)))

    held_out = np.full(len(fold), np.nan)
    for f in folds:
        held_out[fold == f] = predicted[best(f), row_of[frozenset([f])], fold == f]
    return TraitFit(alphas[0][0], best(), predicted[best(), 0], held_out, all(converged))


def _fit(
    problem: DualProblem, trait: Trait, used: NDArray[np.bool_], max_iterations: int
) -> tuple[NDArray[np.float64], NDArray[np.float64], bool]:
    """α and the predictions, as [fit, sample], for the samples that each row of `used` marks."""
    alpha, offsets = np.zeros((len(used), len(problem.weights)), np.float32), np.zeros(len(used))
    if trait.classes:
        calls = np.where(used, trait.values, 2).astype(np.uint8)
        fit = problem.fit(calls, 2, TOLERANCE, max_iterations, leave_out=False)
        alpha[:, : problem.samples], unit, converged = fit.alpha[:, 0], LOG_ODDS, bool(fit.converged.all())
    else:
        unit, converged = np.nanstd(trait.values), True
        for row, samples in enumerate(map(np.flatnonzero, used)):
            offsets[row] = trait.values[samples].mean()
            targets = (trait.values[samples] - offsets[row]) / unit
            alpha[row, samples], solved = _ridge(problem, samples, targets, max_iterations)
            converged &= solved
    predicted = offsets[:, None] + unit * (alpha @ problem.kernel)[:, : problem.samples]
    return unit * alpha[:, : problem.samples].astype(np.float64), predicted, converged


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
