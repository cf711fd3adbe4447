"""The cluster expansion at one threshold."""

from dataclasses import dataclass

import numpy as np

from ccdca_hpc.ace.construction import cluster_keys, larger_clusters
from ccdca_hpc.ace.reference import gaussian_reference
from ccdca_hpc.ace.table import ClusterTable
from ccdca_hpc.kernels.clusters import add_clusters
from ccdca_hpc.model.sites import Floats, Integers


@dataclass(frozen=True, eq=False)
class Rules:
    lax: int | None = None  # how many subsets of a candidate must be selected; None asks for all
    contacts: Integers | None = None  # pairs × 2: selected at every threshold
    most_configurations: float = np.inf  # of one cluster
    pairs: Integers | None = None  # pairs × 2: the only ones to try


@dataclass(frozen=True, eq=False)
class Expansion:
    threshold: float
    entropy: float
    parameters: Floats  # in the order of the problem's listing
    selected: list[Integers]  # rows of the table's levels
    computed: int
    skipped: int  # candidates with too many configurations

    @property
    def largest(self) -> int:
        return len(self.selected)

    @property
    def selected_count(self) -> int:
        return sum(map(len, self.selected))


def expand(table: ClusterTable, threshold: float, rules: Rules) -> Expansion:
    """S = S0 + Σ ΔS over the clusters with |ΔS| > θ, and likewise h and J (Cocco and Monasson 2011)."""
    problem, site_count = table.problem, len(table.problem.sites)
    all_sites = np.arange(site_count, dtype=np.int32)
    computed, skipped = [table.rows(all_sites[:, None])], 0
    candidates: Integers = np.column_stack(np.triu_indices(site_count, 1)).astype(np.int32)
    if rules.pairs is not None:
        candidates = rules.pairs
    while True:
        affordable = table.configurations(candidates) <= rules.most_configurations
        skipped += int((~affordable).sum())
        if not affordable.any():
            break
        size = candidates.shape[1]
        computed.append(table.rows(candidates[affordable]))
        kept = table.levels[size - 1].members[_select(table, size, computed[-1], threshold, rules)]
        candidates = larger_clusters(kept, site_count, min(rules.lax or size + 1, size + 1))

    # A lax candidate needs subsets that were no candidates. They count too, but nothing is built on them.
    for below in range(len(computed) - 2, 1, -1) if rules.lax else ():
        computed[below] = np.union1d(computed[below], table.levels[below + 1].faces[computed[below + 1]])
    selected = [_select(table, n + 1, rows, threshold, rules) for n, rows in enumerate(computed)]

    total, entropy = np.zeros_like(problem.frequencies.pair), 0.0
    for level, rows in zip(table.levels, selected, strict=False):
        add_clusters(problem.sites.offsets, level, rows, total)
        entropy += level.entropies[rows].sum()
    parameters = problem.listing.take(total)
    if table.gaussian:
        entropies, reference = gaussian_reference(problem, all_sites[None])
        entropy, parameters = entropy + entropies[0], parameters + reference[0]
    return Expansion(threshold, float(entropy), parameters, selected, sum(map(len, computed)), skipped)


def _select(table: ClusterTable, size: int, rows: Integers, threshold: float, rules: Rules) -> Integers:
    level = table.levels[size - 1]
    chosen = (np.abs(level.entropies[rows]) > threshold) | (size == 1)
    if size == 2 and rules.contacts is not None:
        chosen |= np.isin(level.keys[rows], cluster_keys(rules.contacts, len(table.problem.sites)))
    return rows[chosen]
