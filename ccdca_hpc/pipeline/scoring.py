"""From the fit to ranked links."""

from ccdca_hpc.pairs.lists import LongRange, Pairs
from ccdca_hpc.pairs.top import TopSearch
from ccdca_hpc.pipeline.cohort import Cohort
from ccdca_hpc.pipeline.fitting import Fitted
from ccdca_hpc.pipeline.search import search_tiles
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.scoring.coupling import Coupling


def rank_links(runner: Runner, cohort: Cohort, fitted: Fitted, min_distance: int, count: int) -> Pairs:
    planes = cohort.genotypes.planes
    measure = Coupling(planes, fitted.patterns, fitted.readout, fitted.alpha)
    search = TopSearch(LongRange(fitted.patterns, min_distance), count)
    leaders = search_tiles(runner, "score", measure, search, planes.samples, settings=None, after=["fit"])
    return runner.once("rank", lambda: search.long_range.best(leaders.pairs, count))
