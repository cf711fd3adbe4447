"""The screen: the exact top pairs by MI or |correlation|, marked by ARACNE."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.errors import InputError
from ccdca_hpc.model.ragged import spans
from ccdca_hpc.pairs.lists import LongRange, Pairs, patterns_of
from ccdca_hpc.pairs.top import TopSearch
from ccdca_hpc.pipeline.cohort import Cohort
from ccdca_hpc.pipeline.search import search_tiles
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.screen.aracne import is_direct
from ccdca_hpc.screen.statistics import TILE_ERROR, Correlation, MutualInformation
from ccdca_hpc.settings.analysis import CCPLM, ScreenSettings

LINKAGE_DISTANCE = 20_000
PSEUDOCOUNT = 0.5
EXACT_PAIRS = 32_768
"""To a task."""


@dataclass(frozen=True)
class Screened:
    pairs: Pairs
    """Of loci, ranked."""
    direct: NDArray[np.bool_]
    best: NDArray[np.float32]
    """Each locus's largest long-range value; NaN if it has no partner so far away."""


def choose_min_distance(cohort: Cohort, settings: ScreenSettings) -> int:
    if settings.min_distance is not None:
        return settings.min_distance
    return LINKAGE_DISTANCE if cohort.genotypes.loci.has_positions and settings.preset != CCPLM else 0


def mutual_information(cohort: Cohort, settings: ScreenSettings) -> MutualInformation:
    pseudocount = 0 if settings.preset == CCPLM else PSEUDOCOUNT
    return MutualInformation(cohort.genotypes, cohort.patterns, cohort.population.weights, pseudocount)


def screen_measure(cohort: Cohort, settings: ScreenSettings) -> MutualInformation | Correlation:
    if settings.statistic == "correlation":
        return Correlation(cohort.genotypes, cohort.patterns)
    return mutual_information(cohort, settings)


def exact_values(
    runner: Runner, name: str, measure: MutualInformation | Correlation, pairs: Pairs
) -> NDArray:
    """For pairs of patterns, which must follow from the earlier stages."""
    parts, loci = spans(len(pairs), EXACT_PAIRS), measure.patterns.loci

    def task(number: int) -> NDArray[np.float64]:
        return measure.exact(loci(pairs.first[parts[number]]), loci(pairs.second[parts[number]]))

    return np.concatenate([np.empty(0), *runner.map(name, len(parts), task)])


def screen_pairs(
    runner: Runner, cohort: Cohort, settings: ScreenSettings, min_distance: int, count: int
) -> Screened:
    loci, patterns, measure = cohort.genotypes.loci, cohort.patterns, screen_measure(cohort, settings)
    if (widest := runner.once("extent", loci.widest_distance, after=["patterns"])) <= min_distance:
        raise InputError(
            f"no two loci are more than {min_distance:,} bp apart (the widest pair spans {widest:,}); "
            "lower --min-distance"
        )
    search = TopSearch(
        LongRange(patterns, min_distance), count, keep_short=True, track_best=True, error=TILE_ERROR
    )
    samples = len(cohort.genotypes.samples)
    leaders = search_tiles(
        runner, "screen", measure, search, samples, settings=settings.statistic, after=["patterns"]
    )
    evidence = replace(leaders.pairs, value=exact_values(runner, "screen values", measure, leaders.pairs))

    def rank() -> Screened:
        pairs = search.long_range.best(evidence, count)
        distinct, inverse = patterns_of(pairs, patterns)
        best = np.full(len(loci), np.nan, np.float32)
        best[patterns.members[leaders.members]] = leaders.best
        return Screened(pairs, is_direct(distinct, evidence, len(patterns))[inverse], best)

    return runner.once("aracne", rank)
