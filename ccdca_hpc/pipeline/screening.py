"""The screen: the exact top pairs by a statistic that needs no fit, marked by ARACNE."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.errors import InputError
from ccdca_hpc.model.ragged import spans
from ccdca_hpc.pairs.lists import LongRange, Pairs, patterns_of
from ccdca_hpc.pairs.top import TopSearch
from ccdca_hpc.pipeline.ancestry import Ancestry
from ccdca_hpc.pipeline.cohort import Cohort
from ccdca_hpc.pipeline.partial_screen import PartialScreen, Statistic
from ccdca_hpc.pipeline.top_pairs import Found, find_top_pairs
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.scoring.findings import spread_depth, spread_over_findings
from ccdca_hpc.scoring.score import TREE_TILE_ERROR, TreeScore
from ccdca_hpc.screen.aracne import is_direct
from ccdca_hpc.screen.statistics import TILE_ERROR, Correlation, MutualInformation
from ccdca_hpc.settings.analysis import CCPLM, ScreenSettings, Settings

PSEUDOCOUNT = 0.5
EXACT_PAIRS = 32_768
"""To a task."""


@dataclass(frozen=True)
class Screened:
    pairs: Pairs
    """Of loci, ranked."""
    direct: NDArray[np.bool_]
    best: NDArray[np.float32]
    """Each locus's largest long-range value; NaN if it has no partner so far away, or was not sampled."""


def choose_min_distance(cohort: Cohort, ancestry: Ancestry, settings: ScreenSettings) -> int:
    if settings.min_distance is not None:
        return settings.min_distance
    return (
        ancestry.linkage.distance if cohort.genotypes.loci.has_positions and settings.preset != CCPLM else 0
    )


def mutual_information(cohort: Cohort, settings: ScreenSettings) -> MutualInformation:
    pseudocount = 0 if settings.preset == CCPLM else PSEUDOCOUNT
    return MutualInformation(cohort.genotypes, cohort.patterns, cohort.population.weights, pseudocount)


def screen_measure(cohort: Cohort, ancestry: Ancestry, settings: ScreenSettings, statistic: str) -> Statistic:
    if statistic == "tree":
        return TreeScore(ancestry.structure, cohort.patterns)
    if statistic == "correlation":
        return Correlation(cohort.genotypes, cohort.patterns)
    return mutual_information(cohort, settings)


def exact_values(runner: Runner, name: str, measure: Statistic, pairs: Pairs) -> NDArray:
    """For pairs of patterns, which must follow from the earlier stages."""
    parts, loci = spans(len(pairs), EXACT_PAIRS), measure.patterns.loci

    def task(number: int) -> NDArray[np.float64]:
        return measure.exact(loci(pairs.first[parts[number]]), loci(pairs.second[parts[number]]))

    return np.concatenate([np.empty(0), *runner.map(name, len(parts), task)])


def screen_pairs(
    runner: Runner,
    cohort: Cohort,
    ancestry: Ancestry,
    settings: ScreenSettings,
    min_distance: int,
    count: int,
) -> Screened:
    loci, patterns = cohort.genotypes.loci, cohort.patterns
    measure = screen_measure(cohort, ancestry, settings, settings.statistic)
    if (widest := runner.once("extent", loci.widest_distance, after=["patterns"])) <= min_distance:
        raise InputError(
            f"no two loci are more than {min_distance:,} bp apart (the widest pair spans {widest:,}); "
            "lower --min-distance"
        )
    error = TREE_TILE_ERROR if settings.statistic == "tree" else TILE_ERROR
    search = TopSearch(
        LongRange(patterns, min_distance), count, keep_short=True, track_best=True, error=error
    )
    found = _find(runner, "screen", cohort, ancestry, settings, measure, search)
    evidence = replace(found.pairs, value=exact_values(runner, "screen values", measure, found.pairs))

    def rank() -> Screened:
        pairs = search.long_range.best(evidence, count)
        distinct, inverse = patterns_of(pairs, patterns)
        return Screened(pairs, is_direct(distinct, evidence, len(patterns))[inverse], found.best)

    return runner.once("aracne", rank)


def compress(
    runner: Runner,
    cohort: Cohort,
    ancestry: Ancestry,
    settings: Settings,
    screened: Screened,
    min_distance: int,
) -> NDArray[np.integer] | None:
    """The loci of the top pairs, or None if all loci are to be fitted."""
    if not settings.pairs_asked:
        return None
    count, statistic = settings.pairs_asked, settings.compressor
    # Inexact searches find only the strongest pairs, and the other methods can afford few loci.
    spread = statistic == "tree" and not settings.inexact_search and not settings.holds_couplings
    if statistic == settings.statistic and not spread:
        return np.union1d(screened.pairs.first, screened.pairs.second)
    measure = screen_measure(cohort, ancestry, settings, statistic)
    search = TopSearch(LongRange(cohort.patterns, min_distance), spread_depth(count) if spread else count)
    found = _find(runner, "select", cohort, ancestry, settings, measure, search)

    def loci_of_best() -> NDArray[np.integer]:
        pairs = search.long_range.best(found.pairs, search.count)
        if spread:
            pairs = spread_over_findings(pairs, count, cohort.genotypes.loci, ancestry.linkage.block_length)
        return np.union1d(pairs.first, pairs.second)

    return runner.once("selected loci", loci_of_best, settings=[count, spread], after=["select result"])


def _find(
    runner: Runner,
    name: str,
    cohort: Cohort,
    ancestry: Ancestry,
    settings: ScreenSettings,
    measure: Statistic,
    search: TopSearch,
) -> Found:
    screen = PartialScreen(runner, name, cohort, measure, search, settings.seed)
    return find_top_pairs(
        screen, ancestry.structure.histories, mutual_information(cohort, settings), settings
    )
