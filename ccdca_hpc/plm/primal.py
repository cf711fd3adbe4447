"""Pseudolikelihood over the couplings themselves, for data with more samples than a dual solver likes."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from ccdca_hpc.kernels.genome import STRIP
from ccdca_hpc.kernels.primal import kernels
from ccdca_hpc.model.observations import Observations
from ccdca_hpc.model.potts import PottsModel
from ccdca_hpc.plm.conditionals import Conditionals, Singles
from ccdca_hpc.plm.lbfgs import Progress, minimise
from ccdca_hpc.tasks import TaskMap, in_turn


@dataclass(frozen=True)
class Objective:
    """−Σ w ln P + λ_h Σ h² + λ_J Σ_{i<j} J², as in plmc: the weights are not divided by their sum."""

    field_penalty: float
    coupling_penalty: float
    max_iterations: int
    tolerance: float = 1e-7
    """Of the squared scaled gradient, for each site and effective sample."""


@dataclass(frozen=True)
class Solution:
    fields: Singles
    """By row."""
    tiles: Singles
    """[tile, row, lane]: the couplings on and above the diagonal."""
    progress: list[Progress]


def fit_symmetric(
    data: Observations, objective: Objective, map_tasks: TaskMap = in_turn, threads: int = 1
) -> tuple[PottsModel, list[Progress]]:
    """One set of couplings for all sites (Ekeberg et al. 2013, Phys Rev E 87:012707). It is a single task."""
    problem = Conditionals(data, objective.field_penalty, objective.coupling_penalty)
    (solution,) = map_tasks("fit", 1, lambda _: _solve_jointly(problem, objective, threads))
    return _model(data, problem, solution.fields, solution.tiles), solution.progress


def fit_per_site(
    data: Observations, objective: Objective, map_tasks: TaskMap = in_turn
) -> tuple[PottsModel, list[Progress]]:
    """Each site by itself with half of λ_J, then the mean of J_ij and J_jiᵀ. A task fits 32 sites."""
    problem = Conditionals(data, objective.field_penalty, objective.coupling_penalty)
    layout = problem.layout
    fields, tiles, progress = [], _empty_tiles(problem), []
    solved = map_tasks("fit", layout.groups, lambda group: _solve_group(problem, objective, group))
    for group, (centred, couplings, steps) in enumerate(solved):
        kernels.fold(couplings * np.float32(0.5), group * layout.q, tiles)
        fields.append(centred)
        progress.append(steps)
    diagonal = np.cumsum(np.arange(layout.groups * layout.q) + 1) - 1
    tiles[diagonal] /= 2
    return _model(data, problem, np.array(fields), tiles), progress


def _solve_group(
    problem: Conditionals, objective: Objective, group: int
) -> tuple[Singles, Singles, Progress]:
    q, height = problem.layout.q, problem.layout.height
    scales = np.concatenate(
        [problem.field_scales()[group].ravel(), 1 / np.sqrt(problem.coupling_bends(group).ravel())]
    )
    scaled, values = np.zeros_like(scales), np.empty_like(scales)

    def parts(vector: Singles) -> tuple[Singles, Singles]:
        return vector[: q * STRIP].reshape(q, STRIP), vector[q * STRIP :].reshape(q, height, STRIP)

    def parameters(x: Singles) -> tuple[Singles, Singles]:
        shift, couplings = parts(np.multiply(x, scales, out=values))
        return problem.start[group] + shift, couplings

    def evaluate(x: Singles, gradient: Singles) -> float:
        of_fields, of_couplings = parts(gradient)
        value, of_fields[:] = problem.evaluate(group, *parameters(x), of_couplings)
        gradient *= scales
        return value

    tolerance = objective.tolerance * problem.samples * problem.present[group, 0].sum()
    progress = minimise(evaluate, scaled, float(tolerance), objective.max_iterations)
    return *parameters(scaled), progress


def _solve_jointly(problem: Conditionals, objective: Objective, threads: int) -> Solution:
    layout, bends, folding = problem.layout, _empty_tiles(problem), threading.Lock()
    for group in range(layout.groups):
        kernels.fold(problem.coupling_bends(group), group * layout.q, bends)
    diagonal = np.cumsum(np.arange(layout.groups * layout.q) + 1) - 1
    bends[diagonal] = np.where(np.tri(STRIP, dtype=bool), np.inf, bends[diagonal])
    scales = np.concatenate([problem.field_scales().ravel(), 1 / np.sqrt(bends.ravel())])
    scaled, values = np.zeros_like(scales), np.empty_like(scales)
    del bends

    def parts(vector: Singles) -> tuple[Singles, Singles]:
        return vector[: layout.height].reshape(problem.start.shape), vector[layout.height :].reshape(
            -1, STRIP, STRIP
        )

    def parameters(x: Singles) -> tuple[Singles, Singles]:
        shift, tiles = parts(np.multiply(x, scales, out=values))
        return problem.start + shift, tiles

    def evaluate(x: Singles, gradient: Singles) -> float:
        (centred, tiles), (of_fields, of_tiles) = parameters(x), parts(gradient)
        of_tiles[:] = 0

        def of_group(group: int) -> float:
            panels = problem.buffer("couplings", layout.height)
            kernels.unpack(tiles, group * layout.q, panels)
            value, of_fields[group] = problem.evaluate(group, centred[group], panels, panels)
            with folding:
                kernels.fold(panels, group * layout.q, of_tiles)
            return value

        value = sum(pool.map(of_group, range(layout.groups)))
        gradient *= scales
        return value

    with ThreadPoolExecutor(threads) as pool:
        progress = minimise(
            evaluate, scaled, objective.tolerance * problem.samples * problem.sites, objective.max_iterations
        )
    return Solution(*parameters(scaled), [progress])


def _empty_tiles(problem: Conditionals) -> Singles:
    strips = problem.layout.height // STRIP
    return np.zeros((strips * (strips + 1) // 2, STRIP, STRIP), np.float32)


def _model(data: Observations, problem: Conditionals, centred: Singles, tiles: Singles) -> PottsModel:
    """The fields follow from the centred ones, so averaging the couplings leaves each site's mean logits as fitted."""
    layout, sites = problem.layout, data.sites
    couplings, panels = np.empty((sites.total, sites.total)), problem.buffer("couplings", layout.height)
    for group in range(layout.groups):
        kernels.unpack(tiles, group * layout.q, panels)
        own = np.flatnonzero(sites.site_of // STRIP == group)
        by_row = panels.swapaxes(0, 1)[layout.rows].reshape(sites.total, -1)
        couplings[:, own[0] : own[-1] + 1] = by_row.take(layout.rows[own] - group * layout.q * STRIP, 1)
    fields = centred.ravel()[layout.rows] - couplings @ problem.centre[layout.rows]
    return PottsModel(sites, fields - (sites.sums(fields) / sites.sizes)[sites.site_of], couplings)
