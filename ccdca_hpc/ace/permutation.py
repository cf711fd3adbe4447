"""Which clusters have more entropy than ancestry explains."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.ace.groups import Carriers
from ccdca_hpc.ace.table import ClusterTable
from ccdca_hpc.model.sites import Floats, Integers
from ccdca_hpc.tasks import TaskMap

TASKS, PERMUTATIONS_PER_TASK = 7, 7
LARGEST_TESTED = 5
STANDS_OUT = 0.05


@dataclass(frozen=True, eq=False)
class TestedClusters:
    members: list[Integers]
    entropies: Floats  # ΔS
    background: Floats  # the root mean square of ΔS over the permutations
    p: Floats  # adjusted for all the clusters tested


def strongest_clusters(
    table: ClusterTable, linked: NDArray[np.bool_], significant: NDArray[np.bool_], count: int
) -> list[Integers]:
    """By decreasing |ΔS|, those of three or more sites that hold a significant pair and no linked one.

    The sites were picked from a whole genome for their correlation, which no permutation repeats. Without a
    significant pair, clusters would stand out even where nothing interacts.
    """
    found: list[tuple[float, Integers]] = []
    for level in table.levels[2:LARGEST_TESTED]:
        pairs = level.members[:, :, None], level.members[:, None]
        kept = significant[pairs].any(axis=(1, 2)) & ~np.triu(linked[pairs], 1).any(axis=(1, 2))
        found += zip(np.abs(level.entropies[kept]), level.members[kept], strict=True)
    return [members for _, members in sorted(found, key=lambda entry: -entry[0])[:count]]


def permute_within_lineages(
    carriers: Carriers, clusters: list[Integers], map_tasks: TaskMap
) -> TestedClusters:
    """Each site is shuffled by itself, so every lineage keeps its allele frequencies.

    p compares a cluster's standardised |ΔS| with the largest of any cluster in each permutation (Westfall and
    Young 1993).
    """
    if not clusters:
        return TestedClusters([], *np.empty((3, 0)))
    sites = np.unique(np.concatenate(clusters))
    carriers, local = carriers.of(sites), [np.searchsorted(sites, members) for members in clusters]

    def entropies(states: Integers) -> Floats:
        table, found = ClusterTable(replace(carriers, states=states).problem()), np.empty(len(local))
        for size in sorted(set(map(len, local)), reverse=True):
            chosen = [number for number, members in enumerate(local) if len(members) == size]
            rows = table.rows(np.array([local[number] for number in chosen], np.int32))
            found[chosen] = table.levels[size - 1].entropies[rows]
        return found

    def permute(task: int) -> list[Floats]:
        rng, columns = np.random.default_rng(task), carriers.states.T
        orders = (
            (carriers.lineage + rng.random(columns.shape)).argsort() for _ in range(PERMUTATIONS_PER_TASK)
        )
        return [entropies(np.take_along_axis(columns, order, axis=1).T) for order in orders]

    every = np.vstack([entropies(carriers.states), *map_tasks("permute clusters", TASKS, permute)])
    # The floor keeps clusters that hardly vary under permutation from standing out by a trifle.
    magnitudes = np.abs(every)
    standardised = (magnitudes - magnitudes.mean(axis=0)) / (magnitudes.std(axis=0) + 0.1 / carriers.samples)
    p = (standardised.max(axis=1)[:, None] >= standardised[0]).mean(axis=0)
    return TestedClusters(clusters, every[0], np.sqrt((every[1:] ** 2).mean(axis=0)), p)
