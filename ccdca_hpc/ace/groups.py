"""A small Ising model, with error bars, for each group of loci in a structured population."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.ace import uncertainty
from ccdca_hpc.ace.expansion import Expansion, Rules, expand
from ccdca_hpc.ace.grouping import Groups
from ccdca_hpc.ace.problem import Penalty, Problem
from ccdca_hpc.ace.refine import refine
from ccdca_hpc.ace.table import ClusterTable, LimitReached
from ccdca_hpc.ace.verdict import Judge
from ccdca_hpc.kernels.clusters import minimise_whole
from ccdca_hpc.model.frequencies import Frequencies
from ccdca_hpc.model.sites import Floats, Integers, Sites
from ccdca_hpc.settings.ace import Chains

PENALTY = 0.1
"""γ B. The usual 1 shrinks strong couplings so far that indirect ones grow to make up for them."""
THRESHOLDS = 4.0 ** np.arange(4, -3, -1)
"""In units of 1/B, which is about the |ΔS| that sampling noise gives a pair."""
LARGEST_CLUSTER, LARGEST_EXACT = 8, 16
PRECISION = 4
"""Monte Carlo brings a larger group this many times closer to the data than their sampling error."""
MOST_STEPS = 80


@dataclass(frozen=True, eq=False)
class Carriers:
    states: Integers  # samples × sites, of 0 and 1
    weights: Floats
    lineage: Integers  # by sample, ascending

    @cached_property
    def samples(self) -> float:
        """B = (Σ w)² / Σ w² (Kish 1965)."""
        return max(float(self.weights.sum() ** 2 / (self.weights**2).sum()), 2.0)

    def of(self, sites: Integers) -> "Carriers":
        return replace(self, states=self.states[:, sites])

    def correlation(self) -> Floats:
        covariance = np.cov(self.states.T, aweights=self.weights, bias=True)
        deviations = np.sqrt(covariance.diagonal()).clip(1e-9)
        return covariance / np.outer(deviations, deviations)

    def problem(self) -> Problem:
        frequencies = Frequencies.of(Sites.uniform(self.states.shape[1], 2), self.states, self.weights)
        return Problem(frequencies, self.samples, Penalty(PENALTY / self.samples))


@dataclass(frozen=True, eq=False)
class GroupFit:
    couplings: Floats  # of the pairs of sites, in order
    errors: Floats
    converged: bool


def expand_groups(table: ClusterTable, groups: Groups) -> tuple[Expansion, bool]:
    """At the lowest threshold that the table's limit allows, and whether the limit ended the descent."""
    rules = Rules(most_configurations=2**LARGEST_CLUSTER, pairs=groups.pairs())
    expansion = expand(table, np.inf, rules)
    try:
        for threshold in THRESHOLDS / table.problem.samples:
            expansion = expand(table, threshold, rules)
    except LimitReached:
        return expansion, True
    return expansion, False


def fit_group(carriers: Carriers, expanded: Floats, seed: int) -> GroupFit:
    """From the expansion's parameters, as a matrix over the group's states, to the penalised optimum."""
    problem = carriers.problem()
    listing, parameters = problem.listing, problem.listing.take(expanded)
    if len(problem.sites) <= LARGEST_EXACT:
        converged = (
            minimise_whole(problem.sites.offsets, problem.frequencies.pair, problem.penalty, parameters) > 0
        )
    else:
        judge = Judge(replace(problem, samples=PRECISION**2 * problem.samples), Chains(seed, max_sweeps=256))
        independent = expand(ClusterTable(problem), np.inf, Rules()).parameters
        start = min((parameters, independent), key=lambda start: judge.glance(start).errors.estimate.worst)
        refined = refine(judge, start, MOST_STEPS, most_effort=8)
        parameters, converged = refined.parameters, refined.measurement.errors.high.worst < PRECISION
    inverse: NDArray = np.linalg.inv(uncertainty.hessian_at(problem, parameters, [seed]))
    variances = np.maximum(
        inverse.diagonal() / problem.samples, _lineage_variances(problem, carriers, inverse)
    )
    couplings = slice(listing.field_count, None)
    return GroupFit(parameters[couplings], np.sqrt(variances[couplings]), converged)


def _lineage_variances(problem: Problem, carriers: Carriers, inverse: Floats) -> Floats:
    """The diagonal of χ⁻¹ (Σ u uᵀ) χ⁻¹, where u is one lineage's share of the frequencies' departure from p.

    This sandwich (Liang and Zeger 1986) takes lineages to be independent, but not the samples within one.
    """
    departures = uncertainty.features(problem.listing, carriers.states) - problem.listed
    departures *= (carriers.weights / carriers.weights.sum())[:, None]
    shares = np.add.reduceat(departures, np.flatnonzero(np.diff(carriers.lineage, prepend=-1)))
    return ((shares @ inverse) ** 2).sum(axis=0) * len(shares) / max(len(shares) - 1, 1)
