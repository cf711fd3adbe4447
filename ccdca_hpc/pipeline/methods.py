"""`run --method`: the compressed loci as one Potts model, by any method of the DCA family."""

import functools

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.contacts.scores import score_pairs
from ccdca_hpc.methods.fit import BINARY_ONLY, fit_potts
from ccdca_hpc.model.observations import MISSING, Observations
from ccdca_hpc.model.ragged import spans
from ccdca_hpc.model.sites import Sites
from ccdca_hpc.pairs.lists import Pairs
from ccdca_hpc.pipeline.ancestry import Ancestry
from ccdca_hpc.pipeline.cohort import Cohort
from ccdca_hpc.pipeline.dense_memory import check_dense_memory
from ccdca_hpc.pipeline.inference import Inferred
from ccdca_hpc.pipeline.scoring import Ranked, strong_floor
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.scoring.genes import strong_pairs
from ccdca_hpc.settings.analysis import Settings
from ccdca_hpc.settings.methods import PSEUDOLIKELIHOODS, Fitting

TASK_PAIRS = 1 << 17


def infer_by_method(
    runner: Runner,
    cohort: Cohort,
    ancestry: Ancestry,
    settings: Settings,
    kept: NDArray | None,
    min_distance: int,
) -> Inferred:
    """Each of the loci `kept` is conditioned on the others of them, and on no more."""
    assert kept is not None
    method, loci, chosen = settings.method, cohort.genotypes.loci, cohort.genotypes.planes.take(kept)
    sites = Sites.of(np.minimum(chosen.alleles, 2) if method in BINARY_ONLY else chosen.alleles)
    check_dense_memory(runner, sites.total, method, "lower --top-pairs, or leave out --method")
    states = chosen.states().T
    states = np.where(states == MISSING, MISSING, np.minimum(states, sites.sizes - 1))
    # As elsewhere in a run, MI is weighted and a fit is not.
    data = Observations.of(sites, states, cohort.population.weights if method == "mi" else None)
    fitting = Fitting(
        method,
        coupling_penalty=settings.penalty and settings.penalty * data.effective_samples,
        max_iterations=settings.max_iterations if method in PSEUDOLIKELIHOODS else None,
    )
    map_tasks = functools.partial(runner.map, settings=[fitting, kept])
    fit = fit_potts(data, fitting, map_tasks, functools.partial(runner.together, settings=[fitting, kept]))
    coupling = (
        score_pairs(fit, method, map_tasks).score if method == "mi" else runner.once("norms", fit.norms)
    )
    rows, strong = spans(len(kept), max(1, TASK_PAIRS // len(kept))), strong_pairs(len(loci))

    def score(task: int) -> Pairs:
        i, j = np.nonzero(np.arange(rows[task].start, rows[task].stop)[:, None] < np.arange(len(kept)))
        i += rows[task].start
        far = loci.distance(kept[i], kept[j]) > min_distance
        first, second, value = kept[i[far]], kept[j[far]], coupling[i[far], j[far]]
        if not settings.by_coupling:
            value *= ancestry.structure.factors(first, second)
        return Pairs(first.astype(np.int32), second.astype(np.int32), value.astype(np.float32))

    parts = runner.map("score", len(rows), score, settings=[min_distance, settings.by_coupling])

    def rank() -> Pairs:
        pairs = Pairs(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))
        return pairs.take(np.argsort(-pairs.value, kind="stable")[: max(strong, settings.max_rows)])

    pairs = runner.once("rank", rank, settings=settings.max_rows)
    listed, was_fitted = pairs.take(slice(settings.max_rows)), np.isin(np.arange(len(loci)), kept)
    couplings = coupling[np.searchsorted(kept, listed.first), np.searchsorted(kept, listed.second)]
    ranked = Ranked(
        pairs,
        listed,
        lambda: couplings.astype(np.float32),
        pairs.take(slice(strong)),
        strong_floor(pairs, strong),
    )
    warnings = list(fit.warnings)
    if merged := int((chosen.alleles > sites.sizes).sum()):
        warnings.append(
            f"--method {method} needs two states, so the minor alleles of {merged:,} loci count as one."
        )
    summary = {"conditioned_loci": len(kept), **fit.details}
    return Inferred(ranked, was_fitted, was_fitted & fit.converged, summary, warnings)
