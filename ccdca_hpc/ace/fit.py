"""From frequencies to a model that reproduces them: sweep, refine, and give error bars."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ccdca_hpc.ace import uncertainty
from ccdca_hpc.ace.errors import ErrorRange, Errors
from ccdca_hpc.ace.expansion import Rules
from ccdca_hpc.ace.problem import Penalty, Problem
from ccdca_hpc.ace.refine import refine
from ccdca_hpc.ace.sweep import Sweep, sweep_for_start, sweep_to_pass, try_threshold
from ccdca_hpc.ace.table import ClusterTable, LimitReached
from ccdca_hpc.ace.verdict import Judge, Measurement
from ccdca_hpc.errors import InputError
from ccdca_hpc.model.frequencies import Frequencies
from ccdca_hpc.model.sites import Floats, Integers
from ccdca_hpc.settings.ace import Expanding
from ccdca_hpc.tasks import TaskMap, in_turn

HESSIAN_BY_DEFAULT, LARGEST_HESSIAN = 2_000, 12_000


@dataclass(frozen=True, eq=False)
class Fit:
    problem: Problem
    parameters: Floats  # in the order of the problem's listing
    errors: ErrorRange
    converged: bool  # whether all three errors are confirmed below 1
    sweep: Sweep
    table: ClusterTable
    refinement: list[tuple[Errors, int]]
    error_bars: Floats
    error_bars_from: str
    warnings: list[str]


def fit_ace(
    frequencies: Frequencies,
    samples: float,
    settings: Expanding | None = None,
    *,
    contacts: Integers | None = None,
    map_tasks: TaskMap = in_turn,
    say: Callable[[str], None] = lambda _: None,
) -> Fit:
    """State 0 of each site is the reference. `contacts` holds pairs of sites, from 0."""
    settings = settings or Expanding()
    gamma = 1 / samples if settings.gamma is None else settings.gamma
    problem = Problem(frequencies, samples, Penalty(gamma, settings.gauge_invariant, settings.sparsity))
    _check(problem, settings)
    table = ClusterTable(problem, gaussian=settings.gaussian_reference, map_tasks=map_tasks)
    judge = Judge(problem, settings, map_tasks, say)
    swept = _expand(table, Rules(settings.lax, contacts, settings.max_configurations), judge, settings)
    parameters, found, steps = swept.best.expansion.parameters, swept.best.measurement, []
    line = swept.best.line
    say(
        f"Threshold {line.threshold:.3g}: {line.selected:,} of {line.computed:,} clusters; errors {line.errors}"
    )
    if settings.sparsity:  # subtracting subclusters leaves rounding errors in place of zeros
        parameters = np.where(np.abs(parameters) > 1e-9, parameters, 0)
    if not settings.no_refine:
        refined = refine(judge, parameters, settings.max_steps)
        parameters, found, steps = refined.parameters, refined.measurement, refined.steps

    source = settings.error_bars
    if source == "auto":
        source = "hessian" if len(parameters) <= HESSIAN_BY_DEFAULT else "pairs"
    bars = _error_bars(judge, parameters, source)
    warnings = _warnings(swept, table, found, settings)
    return Fit(problem, parameters, found.errors, found.passed, swept, table, steps, bars, source, warnings)


def _check(problem: Problem, settings: Expanding) -> None:
    sites, single = problem.sites, problem.frequencies.single
    if settings.gaussian_reference and ((sites.sizes != 2).any() or single.min() <= 0):
        raise InputError("--gaussian-reference needs two states at every site, and both seen; leave it out")
    if settings.gaussian_reference and settings.sparsity:
        raise InputError(
            "--gaussian-reference couples all pairs, which undoes --sparsity; leave one of them out"
        )
    if (
        not problem.penalty.couplings
        and problem.frequencies.pair[sites.upper()].min() < 1e-3 / problem.samples
    ):
        raise InputError(
            "--gamma is 0, but a pair of states never occurs, so its coupling is infinite; raise it"
        )
    if settings.error_bars == "hessian" and len(problem.listing) > LARGEST_HESSIAN:
        raise InputError(
            f"--error-bars hessian is limited to {LARGEST_HESSIAN:,} parameters, and the model has "
            f"{len(problem.listing):,}; use --error-bars pairs"
        )


def _expand(table: ClusterTable, rules: Rules, judge: Judge, settings: Expanding) -> Sweep:
    table.most_clusters = settings.max_clusters
    try:
        if settings.threshold is not None:
            test = judge.test if settings.no_refine else judge.glance
            trial = try_threshold(table, settings.threshold, rules, test)
            return Sweep(trial, [trial.line])
        return (sweep_to_pass if settings.no_refine else sweep_for_start)(
            table, rules, judge, settings.stride
        )
    except LimitReached:
        raise InputError(
            f"the threshold {1 if settings.threshold is None else settings.threshold:g} needs more than "
            f"{settings.max_clusters:,} clusters; raise --max-clusters or --threshold"
        ) from None


def _error_bars(judge: Judge, parameters: Floats, source: str) -> Floats:
    if source == "pairs":
        return uncertainty.two_site_errors(judge.problem)
    seed = next(judge.seeds)
    (bars,) = judge.map_tasks(
        "error bars", 1, lambda _: uncertainty.hessian_errors(judge.problem, parameters, seed)
    )
    return bars


def _warnings(swept: Sweep, table: ClusterTable, found: Measurement, settings: Expanding) -> list[str]:
    warnings = found.mixing.warnings() if found.mixing else []
    if skipped := swept.best.expansion.skipped:
        warnings.append(
            f"{skipped:,} clusters were skipped for having more than {settings.max_configurations:,} "
            "configurations; raise --max-configurations to include them."
        )
    if swept.limit == "clusters":
        warnings.append(
            f"The sweep ended at its limit of {settings.max_clusters:,} clusters (--max-clusters)."
        )
    if table.unconverged:
        warnings.append(f"The entropies of {table.unconverged:,} clusters did not converge; raise --gamma.")
    if found.errors.high.worst >= 1:
        remedy = "raise --max-steps, or keep fewer states"
        if settings.no_refine or settings.sparsity:
            remedy = "leave out --no-refine" if settings.no_refine else "lower --sparsity"
        elif table.problem.penalty.couplings * table.problem.samples > 10:
            remedy = "lower --gamma"
        warnings.append(
            f"The errors are not confirmed below 1 ({found.errors.estimate}; allowing for noise, up to "
            f"{found.errors.high}), so the model may not reproduce the data; {remedy}."
        )
    return warnings
