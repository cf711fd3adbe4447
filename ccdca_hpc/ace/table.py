"""Every cluster computed so far. Each is computed once, whatever the thresholds that ask for it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ccdca_hpc.ace.construction import Keys, cluster_keys, faces_of
from ccdca_hpc.ace.problem import Problem
from ccdca_hpc.ace.reference import gaussian_reference
from ccdca_hpc.kernels.clusters import solve_clusters
from ccdca_hpc.model.listing import parameter_counts
from ccdca_hpc.model.sites import Floats, Integers, Sites
from ccdca_hpc.tasks import TaskMap, in_turn

WORK_PER_PARAMETER = 12
"""Work is counted in configurations summed. Handling one parameter costs as much as this many."""
WORK_PER_TASK = 400_000
MOST_TASKS = 1024
SMALL_TASKS, SMALL_TASK = 8, 48
"""Cheap clusters are still spread: over this many tasks, of at least that many clusters."""


def _work(sizes: Integers) -> Floats:
    return sizes.prod(axis=1, dtype=np.float64) + WORK_PER_PARAMETER * parameter_counts(sizes)


def pair_work(sites: Sites) -> float:
    return float(_work(sites.sizes[np.column_stack(np.triu_indices(len(sites), 1))]).sum())


class LimitReached(Exception):
    """The table may not grow by the clusters that were asked for."""


@dataclass(frozen=True, eq=False)
class Level:
    """Clusters of one size."""

    members: Integers  # clusters × sites, ascending
    keys: Keys
    faces: Integers  # the rows, in the level below, of each cluster without one of its sites
    entropies: Floats  # ΔS
    starts: Integers  # of each cluster's parameters, and their end
    parameters: Floats  # Δh and ΔJ

    @classmethod
    def empty(cls, size: int) -> "Level":
        none = np.empty((0, size), np.int32)
        return cls(none, np.empty(0, np.uint64), none, np.empty(0), np.zeros(1, np.int64), np.empty(0))

    @cached_property
    def _order(self) -> Integers:
        return np.argsort(self.keys)

    def find(self, keys: Keys) -> Integers:
        """The row of each key, or −1."""
        if not len(self.keys):
            return np.full(len(keys), -1)
        rows = self._order.take(np.searchsorted(self.keys[self._order], keys), mode="clip")
        return np.where(self.keys[rows] == keys, rows, -1)


class ClusterTable:
    def __init__(self, problem: Problem, *, gaussian: bool = False, map_tasks: TaskMap = in_turn) -> None:
        self.problem, self.gaussian, self._map_tasks = problem, gaussian, map_tasks
        self.levels: list[Level] = []
        self.unconverged = 0
        self.work = 0.0
        self.most_clusters: float = np.inf  # of three or more sites
        self.most_work: float = np.inf

    def __len__(self) -> int:
        return sum(len(level.keys) for level in self.levels)

    def configurations(self, members: Integers) -> Floats:
        return self.problem.sites.sizes[members].prod(axis=1, dtype=np.float64)

    def rows(self, members: Integers) -> Integers:
        """Where these clusters are in their level. Those that are new are computed, after their subsets."""
        size = members.shape[1]
        self.levels += [Level.empty(size) for size in range(len(self.levels) + 1, size + 1)]
        keys = cluster_keys(members, len(self.problem.sites))
        rows = self.levels[size - 1].find(keys)
        if (rows < 0).any():
            new_keys, first, inverse = np.unique(keys[rows < 0], return_index=True, return_inverse=True)
            added = members[rows < 0][first]
            rows[rows < 0] = len(self.levels[size - 1].keys) + inverse
            self._add(added, new_keys)
        return rows

    def _add(self, members: Integers, keys: Keys) -> None:
        size = members.shape[1]
        sizes = self.problem.sites.sizes[members]
        starts, work = np.r_[0, np.cumsum(parameter_counts(sizes))], np.cumsum(_work(sizes))
        self._check_limits(len(members) * (size > 2), work[-1])
        faces = np.zeros_like(members)
        if size > 1:
            faces[:] = self.rows(faces_of(members).reshape(-1, size - 1)).reshape(-1, size)
            self._check_limits(len(members) * (size > 2), work[-1])
        tasks = max(int(work[-1] // WORK_PER_TASK) + 1, min(len(members) // SMALL_TASK, SMALL_TASKS))
        shares = np.linspace(0, work[-1], min(tasks, MOST_TASKS) + 1)
        bounds = np.unique(np.searchsorted(work, shares, side="right"))

        def solve(task: int) -> tuple[Floats, Floats, int]:
            first, last = bounds[task : task + 2]
            return self._solve(
                members[first:last], faces[first:last], starts[first : last + 1] - starts[first]
            )

        # One small task takes less time on every rank than the ranks take to meet.
        map_tasks = self._map_tasks if tasks > 1 else in_turn
        entropies, parameters, failures = zip(
            *map_tasks(f"clusters of {size}", len(bounds) - 1, solve), strict=True
        )
        self.unconverged += sum(failures)
        self.work += work[-1]
        old = self.levels[size - 1]
        self.levels[size - 1] = Level(
            np.concatenate([old.members, members]),
            np.concatenate([old.keys, keys]),
            np.concatenate([old.faces, faces]),
            np.concatenate([old.entropies, *entropies]),
            np.concatenate([old.starts, old.starts[-1] + starts[1:]]),
            np.concatenate([old.parameters, *parameters]),
        )

    def _check_limits(self, clusters: int, work: float) -> None:
        if sum(len(level.keys) for level in self.levels[2:]) + clusters > self.most_clusters:
            raise LimitReached("clusters")
        if self.work + work > self.most_work:
            raise LimitReached("work")

    def _solve(self, members: Integers, faces: Integers, starts: Integers) -> tuple[Floats, Floats, int]:
        """ΔS(G) = S(G) − S0(G) − Σ ΔS over the proper subsets of G, and likewise Δh and ΔJ."""
        problem = self.problem
        entropies, parameters = np.zeros(len(members)), np.zeros(starts[-1])
        if self.gaussian:
            entropies, by_cluster = gaussian_reference(problem, members)
            parameters = by_cluster.ravel()
        data = problem.sites.offsets, problem.frequencies.pair, problem.penalty
        failures = solve_clusters(*data, self.levels, members, faces, starts, entropies, parameters)
        return entropies, parameters, failures
