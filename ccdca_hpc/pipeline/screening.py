"""The screen: the exact top pairs by a statistic that needs no fit, marked by ARACNE."""

from collections.abc import Callable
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
from ccdca_hpc.settings.analysis import CCPLM, DEFAULT_ROWS, ScreenSettings, Settings

PSEUDOCOUNT = 0.5
EXACT_PAIRS = 8192
"""To a task."""


@dataclass(frozen=True)
class Screened:
    pairs: Pairs
    """Of loci, ranked."""
    direct: NDArray[np.bool_]
    best: NDArray[np.float32]
    """Each locus's largest long-range value; NaN if it has no partner so far away, or was not sampled."""


@dataclass(frozen=True)
class Screens:
    """The screen whose pairs are listed, and the one that chooses loci to fit, if that is another."""

    ancestry: Ancestry
    settings: ScreenSettings
    min_distance: int
    listing: PartialScreen
    selecting: PartialScreen | None

    def find(self, screen: PartialScreen) -> Found:
        information = mutual_information(screen.cohort, self.settings)
        return find_top_pairs(screen, self.ancestry.structure.histories, information, self.settings)


def plan_screens(runner: Runner, cohort: Cohort, ancestry: Ancestry, settings: ScreenSettings) -> Screens:
    min_distance, asked = choose_min_distance(cohort, ancestry, settings), settings.pairs_asked
    long_range = LongRange(cohort.patterns, min_distance)

    def screen(name: str, statistic: str, search: TopSearch) -> PartialScreen:
        measure = _screen_measure(cohort, ancestry, settings, statistic)
        return PartialScreen(runner, name, cohort, measure, search, settings.seed)

    count = asked or (settings.max_rows if isinstance(settings, Settings) else DEFAULT_ROWS)
    error = TREE_TILE_ERROR if settings.statistic == "tree" else TILE_ERROR
    listed = TopSearch(long_range, count, keep_short=True, track_best=True, error=error)
    listing, selecting = screen("screen", settings.statistic, listed), None
    if (
        asked
        and isinstance(settings, Settings)
        and (_spreads(settings) or settings.compressor != settings.statistic)
    ):
        depth = spread_depth(asked) if _spreads(settings) else asked
        selecting = screen("select", settings.compressor, TopSearch(long_range, depth))
    return Screens(ancestry, settings, min_distance, listing, selecting)


def check_min_distance(cohort: Cohort, settings: ScreenSettings) -> None:
    """The default is at most half of the widest distance, so it need not be known yet."""
    least, widest = settings.min_distance or 0, cohort.genotypes.loci.widest_distance
    if widest <= least:
        raise InputError(
            f"no two loci are more than {least:,} bp apart (the widest pair spans {widest:,}); "
            "lower --min-distance"
        )


def choose_min_distance(cohort: Cohort, ancestry: Ancestry, settings: ScreenSettings) -> int:
    if settings.min_distance is not None:
        return settings.min_distance
    return (
        ancestry.linkage.distance if cohort.genotypes.loci.has_positions and settings.preset != CCPLM else 0
    )


def _spreads(settings: Settings) -> bool:
    """Inexact searches find only the strongest pairs, and the other methods can afford few loci."""
    return settings.compressor == "tree" and not settings.inexact_search and not settings.holds_couplings


def mutual_information(cohort: Cohort, settings: ScreenSettings) -> MutualInformation:
    pseudocount = 0 if settings.preset == CCPLM else PSEUDOCOUNT
    return MutualInformation(cohort.genotypes, cohort.patterns, cohort.population.weights, pseudocount)


def _screen_measure(
    cohort: Cohort, ancestry: Ancestry, settings: ScreenSettings, statistic: str
) -> Statistic:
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


def screen_pairs(runner: Runner, screens: Screens) -> Screened:
    screen, found = screens.listing, screens.find(screens.listing)
    evidence = replace(found.pairs, value=exact_values(runner, "screen values", screen.measure, found.pairs))
    patterns = screen.cohort.patterns

    def rank() -> Screened:
        pairs = screen.search.long_range.best(evidence, screen.search.count)
        distinct, inverse = patterns_of(pairs, patterns)
        return Screened(pairs, is_direct(distinct, evidence, len(patterns))[inverse], found.best)

    return runner.once("aracne", rank)


def compress(
    runner: Runner, screens: Screens, settings: Settings, screened: Callable[[], Screened]
) -> NDArray[np.integer]:
    """The loci of the top pairs."""
    count, screen = settings.pairs_asked, screens.selecting
    if not (count and screen):
        return np.union1d(screened().pairs.first, screened().pairs.second)
    found, loci = screens.find(screen), screen.cohort.genotypes.loci

    def loci_of_best() -> NDArray[np.integer]:
        pairs = screen.search.long_range.best(found.pairs, screen.search.count)
        if _spreads(settings):
            pairs = spread_over_findings(pairs, count, loci, screens.ancestry.linkage.block_length)
        return np.union1d(pairs.first, pairs.second)

    return runner.once("selected loci", loci_of_best, settings=[count, _spreads(settings)])
