"""From the fit to ranked links."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.pairs.lists import LongRange, Pairs, patterns_of
from ccdca_hpc.pairs.tiles import Measure, plan_tiles
from ccdca_hpc.pairs.top import TopSearch
from ccdca_hpc.pipeline.ancestry import Ancestry
from ccdca_hpc.pipeline.cohort import Cohort
from ccdca_hpc.pipeline.fitting import Fitted
from ccdca_hpc.pipeline.search import TileSearch
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.scoring.coupling import Coupling
from ccdca_hpc.scoring.genes import strong_pairs
from ccdca_hpc.scoring.listed import ListedCouplings
from ccdca_hpc.scoring.score import CouplingScore
from ccdca_hpc.settings.analysis import Settings


@dataclass(frozen=True)
class Ranked:
    pairs: Pairs
    """Of loci, best first: all that are listed, and all that are strong."""
    listed: Pairs
    find_couplings: Callable[[], NDArray[np.floating]]
    """Of the listed pairs. It may run stages."""
    strong: Pairs
    """Every pair above `floor`. Gene pairs are scored from these, however few links are listed."""
    floor: float


def rank_links(
    runner: Runner, cohort: Cohort, ancestry: Ancestry, fitted: Fitted, settings: Settings, min_distance: int
) -> Ranked:
    planes, strong = cohort.genotypes.planes, strong_pairs(len(cohort.genotypes))
    coupling = Coupling(planes, fitted.patterns, fitted.readout, fitted.alpha)
    measure = link_measure(coupling, ancestry, settings)
    search = TopSearch(LongRange(fitted.patterns, min_distance), max(strong, settings.max_rows))
    plan = plan_tiles(fitted.patterns.blocks, planes.samples)
    runner.fetch(plan.blocks_of(runner.own_stretch(len(plan))), fitted.alpha)
    leaders = TileSearch(runner, "score", measure, search, plan, settings.by_coupling, ["fit"]).run()
    pairs = runner.once("rank", lambda: search.long_range.best(leaders.pairs, search.count), after=["score"])
    listed = pairs.take(slice(settings.max_rows))

    def couplings() -> NDArray[np.floating]:
        return listed.value if settings.by_coupling else _couplings(runner, coupling, listed)

    return Ranked(pairs, listed, couplings, pairs.take(slice(strong)), strong_floor(pairs, strong))


def link_measure(coupling: Coupling, ancestry: Ancestry, settings: Settings) -> Measure:
    return coupling if settings.by_coupling else CouplingScore(coupling, ancestry.structure)


def strong_floor(pairs: Pairs, strong: int) -> float:
    """Just under the last strong score, so that pairs which tie with it still count."""
    return float(np.nextafter(pairs.value[strong - 1], 0, dtype=np.float32)) if len(pairs) >= strong else 0.0


def _couplings(runner: Runner, coupling: Coupling, links: Pairs) -> NDArray[np.float32]:
    distinct, inverse = patterns_of(links, coupling.patterns)
    listed, blocks = ListedCouplings(coupling, distinct), coupling.patterns.blocks
    terms = runner.map(
        "couplings of links",
        len(blocks),
        lambda task: listed.terms(blocks[task]),
        settings=len(links),
        after=["rank"],
    )
    return runner.once(
        "couplings", lambda: listed.norms(terms).astype(np.float32)[inverse], after=["couplings of links"]
    )
