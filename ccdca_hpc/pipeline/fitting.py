"""The fit: pseudolikelihood of each distinct pattern, a batch to a task."""

import bisect
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.kernels.genome import STRIP, padded, to_strips
from ccdca_hpc.model.matches import count_matches
from ccdca_hpc.model.planes import Planes
from ccdca_hpc.model.ragged import spans
from ccdca_hpc.pairs.patterns import Patterns
from ccdca_hpc.pairs.runs import count_runs
from ccdca_hpc.pipeline.cohort import Cohort
from ccdca_hpc.pipeline.relating import compare_samples, has_dense_matches
from ccdca_hpc.plm import readout
from ccdca_hpc.plm.dual import DualProblem
from ccdca_hpc.plm.implicit import ImplicitMatches, conditioning
from ccdca_hpc.runtime.ledger import TaskResults
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.settings.analysis import CCPLM, CCPLM_PENALTY, Settings

PENALTY_PER_LOCUS = 3e-4
TOLERANCE = 1e-3
BATCH_CONTRASTS = 256
IMPLICIT_BATCH_CONTRASTS = 64
TASK_CALLS = 1 << 26
GATHERED_BATCHES = 128


@dataclass(frozen=True)
class FittedBatch:
    alpha: NDArray[np.float32]
    """R α, as [contrast, strip, sample, lane]."""
    iterations: NDArray[np.int32]
    converged: NDArray[np.bool_]


@dataclass(frozen=True)
class Fitted:
    patterns: Patterns
    penalty: float
    conditioned: int
    """The loci on which each was conditioned, itself included."""
    readout: Callable[[int], readout.Readout]
    batches: list[slice]
    results: TaskResults[FittedBatch]
    iterations: NDArray[np.int32]
    converged: NDArray[np.bool_]
    """By pattern."""

    def alpha(self, block: slice) -> list[NDArray[np.float32]]:
        first, end = (
            bisect.bisect_left(self.batches, at, key=lambda b: b.start) for at in (block.start, block.stop)
        )
        return [
            self.results[batch].alpha[:, : padded(block.stop - self.batches[batch].start) // STRIP]
            for batch in range(first, end)
        ]


def choose_penalty(cohort: Cohort, settings: Settings) -> float:
    return settings.penalty or (
        CCPLM_PENALTY if settings.preset == CCPLM else PENALTY_PER_LOCUS * len(cohort.genotypes)
    )


def plan_batches(cohort: Cohort, patterns: Patterns) -> list[slice]:
    """Whole strips within a block."""
    batches = []
    most = BATCH_CONTRASTS if has_dense_matches(cohort.genotypes.planes.samples) else IMPLICIT_BATCH_CONTRASTS
    for block in patterns.blocks:
        contrasts = int(cohort.genotypes.planes.alleles[patterns.loci(block)[0]]) - 1
        size = STRIP * max(1, most // STRIP // contrasts)
        batches += [
            slice(start, min(start + size, block.stop)) for start in range(block.start, block.stop, size)
        ]
    return batches


def fit_loci(runner: Runner, cohort: Cohort, settings: Settings, kept: NDArray[np.integer] | None) -> Fitted:
    """Fit the loci `kept`, or all. They are conditioned on the whole genome, except in the published method."""
    planes, penalty, published = (
        cohort.genotypes.planes,
        choose_penalty(cohort, settings),
        settings.preset == CCPLM,
    )
    patterns, after = cohort.patterns, "arrange"
    if kept is not None:
        patterns = runner.once(
            "compress",
            lambda: cohort.patterns.rearranged(cohort.genotypes, kept),
            settings=kept,
            after=[after],
        )
        after = "compress"

    matches, conditioned, after = sample_matches(runner, cohort, patterns, published, after)

    def prepare() -> DualProblem:
        field_penalty = penalty if published else penalty / 100
        return DualProblem.prepare(matches(), np.ones(planes.samples), field_penalty, penalty / 2)

    problem = runner.once("precondition", prepare, settings=penalty, after=[after])
    batches, read = plan_batches(cohort, patterns), readout.published if published else readout.called_alleles

    def fit_batch(task: int) -> FittedBatch:
        batch = planes.take(patterns.loci(batches[task]))
        contrasts = read(alleles := int(batch.alleles[0]))
        fit = problem.fit(
            np.minimum(batch.states(), alleles), contrasts.states, TOLERANCE, settings.max_iterations
        )
        return FittedBatch(to_strips(contrasts.of_alpha(fit.alpha)), fit.iterations, fit.converged)

    results = runner.map(
        "fit", len(batches), fit_batch, settings=settings.max_iterations, after=["precondition"], long=True
    )

    groups = spans(len(batches), GATHERED_BATCHES)

    def convergence(task: int) -> NDArray[np.int32]:
        some = (results[batch] for batch in range(len(batches))[groups[task]])
        return np.hstack([np.stack([batch.iterations, batch.converged]) for batch in some])

    iterations, converged = np.hstack(
        list(runner.map("convergence", len(groups), convergence, after=["fit"]))
    )
    return Fitted(patterns, penalty, conditioned, read, batches, results, iterations, converged > 0)


def sample_matches(
    runner: Runner, cohort: Cohort, fitted: Patterns, published: bool, after: str
) -> tuple[Callable[[], NDArray[np.float32] | ImplicitMatches], int, str]:
    """What makes the matches of the samples, the number of loci in them, and the last stage that they follow."""
    planes, patterns, known = cohort.genotypes.planes, cohort.patterns, cohort.population.matches
    if published:
        everyone = slice(0, planes.samples)
        return (
            lambda: count_matches([planes.take(fitted.members)], everyone, everyone),
            len(fitted.members),
            after,
        )
    if known is not None:
        return lambda: known, len(planes), after
    size = max(1, TASK_CALLS // planes.samples)
    if has_dense_matches(planes.samples):
        chunks, stage = spans(len(planes), size), "match all loci"

        def chunk(number: int) -> Planes:
            return planes.take(np.arange(len(planes))[chunks[number]])

        return compare_samples(runner, stage, planes.samples, len(chunks), chunk, [after]), len(planes), stage

    parts = spans(len(patterns), size)

    def runs_of(task: int) -> NDArray[np.int64]:
        part = planes.take(patterns.loci(parts[task]))
        return np.add.reduceat(count_runs(part.bits).sum(1, dtype=np.int64), part.offsets[:-1])

    runs, loci = runner.map("count runs", len(parts), runs_of, after=["arrange"]), patterns.loci()
    copies, is_fitted = np.diff(patterns.offsets), np.zeros(len(patterns), bool)
    is_fitted[patterns.pattern_of[fitted.members]] = True
    scales = np.zeros(len(planes), np.int64)
    scales[loci] = conditioning(np.concatenate(list(runs)), copies, is_fitted)
    return lambda: ImplicitMatches.of(planes, scales), int(copies[scales[loci] > 0].sum()), after
