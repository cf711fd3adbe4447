"""How much of a whole screen a search will cost, judged from a few exactly screened rows."""

import numpy as np

from ccdca_hpc.pairs.lists import LongRange, Pairs
from ccdca_hpc.pairs.top import TopSearch
from ccdca_hpc.pipeline.ancestry import Ancestry
from ccdca_hpc.pipeline.cohort import Cohort
from ccdca_hpc.pipeline.hashed_search import HashedSearch
from ccdca_hpc.pipeline.partial_screen import OUTLIER_ROWS, PartialScreen
from ccdca_hpc.pipeline.screening import choose_min_distance, screen_measure
from ccdca_hpc.pipeline.top_pairs import FEWEST_CHECKED_PAIRS, checked_share, skips_tiles
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.settings.analysis import Settings

PROBE_PAIRS = 16
PROBE_ROWS = (256, 1024)
LOOSE_TILES = 1.5
"""A tile runs if any of its pairs could matter, and a wave's floor is that of the wave before."""


def searched_share(
    runner: Runner, cohort: Cohort, ancestry: Ancestry, settings: Settings, statistic: str
) -> float:
    loci, count = len(cohort.genotypes), settings.pairs_asked or settings.max_rows
    search = TopSearch(LongRange(cohort.patterns, choose_min_distance(cohort, ancestry, settings)), count)
    measure = screen_measure(cohort, ancestry, settings, statistic)
    screen = PartialScreen(runner, f"estimate {statistic}", cohort, measure, search, settings.seed)
    if not (skips_tiles(screen) or settings.inexact_search):
        return 1.0
    rows = screen.random_loci(int(np.clip(PROBE_PAIRS * loci / 2 / count, *PROBE_ROWS)), 4)
    # Only the better half of their share: among so few pairs, the last may lie far under the true floor.
    top = screen.screen("check", rows=rows, count=max(1, round(count * len(rows) / loci))).top
    if not len(top):
        return 1.0
    bounded = min(1.0, LOOSE_TILES * screen.share_above(float(top.value[-1])))
    outliers, share = 2 * OUTLIER_ROWS / loci * (statistic == settings.statistic), checked_share(count, loci)
    exact = bounded + outliers if skips_tiles(screen) else 1.0
    if not settings.inexact_search or 2 * share * count < FEWEST_CHECKED_PAIRS:
        return exact
    # The checked rows fill few blocks, so only columns are skipped.
    checking = 2 * share * float(np.sqrt(bounded)) + outliers
    if settings.subsample_samples:
        return checking + min(1.0, settings.subsample_samples / screen.samples)
    if settings.subsample_loci:
        taken = min(1.0, settings.subsample_loci / loci)
        return checking + bounded * (taken**2 + min(1.0, 4 * count * taken / loci))
    pattern_of = cohort.patterns.pattern_of
    probe = Pairs(pattern_of[top.first], pattern_of[top.second], top.value)
    hashes = HashedSearch(screen, ancestry.structure.histories, probe).plan(settings.recall)
    return checking + (0 if hashes else exact)
