"""Exact screens of part of the pairs: of some loci, of some rows, or of those that can still reach the top."""

import sys
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.ragged import spans
from ccdca_hpc.pairs.lists import Pairs
from ccdca_hpc.pairs.patterns import Patterns
from ccdca_hpc.pairs.tiles import plan_rows, plan_tiles
from ccdca_hpc.pairs.top import TopSearch
from ccdca_hpc.pipeline.cohort import Cohort
from ccdca_hpc.pipeline.search import search_bounded_tiles
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.scoring.score import TreeScore
from ccdca_hpc.screen.counting import FEWEST_SPARSE_SAMPLES
from ccdca_hpc.screen.statistics import Correlation, MutualInformation

Statistic = MutualInformation | Correlation | TreeScore

TASK_CALLS = 1 << 26
SAMPLES_PER_CARRIER = 6
OUTLIER_ROWS = 1024
"""Loci whose best values give the quartiles behind the outlier thresholds."""


@dataclass(frozen=True)
class Part:
    pairs: Pairs
    """Of the cohort's patterns: all that may be among the best."""
    top: Pairs
    """Of loci, ranked."""
    best: NDArray[np.float32]
    """By locus; NaN where unknown."""


@dataclass(frozen=True)
class PartialScreen:
    runner: Runner
    name: str
    cohort: Cohort
    measure: Statistic
    search: TopSearch
    seed: int

    @property
    def samples(self) -> int:
        return len(self.cohort.genotypes.samples)

    @cached_property
    def tile_samples(self) -> int:
        """The samples that would make a tile of common variants as slow as ours. It sets the size of tasks."""
        if isinstance(self.measure, TreeScore) or self.samples < FEWEST_SPARSE_SAMPLES:
            return self.samples
        planes = self.cohort.genotypes.planes
        some = planes.take(np.linspace(0, len(planes) - 1, 512).astype(int))
        carriers = int(np.bitwise_count(some.bits).sum()) // len(some)
        return int(np.clip(SAMPLES_PER_CARRIER * carriers, FEWEST_SPARSE_SAMPLES, self.samples))

    @property
    def pattern_spans(self) -> list[slice]:
        return spans(len(self.cohort.patterns), max(1, TASK_CALLS // self.samples))

    @cached_property
    def ceilings(self) -> NDArray[np.float64]:
        """By pattern; `measure.bound` turns two of them into a limit on their pair."""
        parts, loci = self.pattern_spans, self.cohort.patterns.loci
        found = self.runner.map(
            f"{self.name} ceilings",
            len(parts),
            lambda task: self.measure.ceilings(loci(parts[task])),
            settings=(type(self.measure).__name__, self.search.long_range.min_distance, self.search.count),
            after=["histories"],
        )
        return np.concatenate(list(found))

    def share_above(self, floor: float) -> float:
        """The share of pairs whose ceiling reaches the floor."""
        one, other = np.random.default_rng(0).choice(self.ceilings, (2, 1 << 16))
        return float(np.mean(self.measure.bound(one, other) >= floor))

    def random_loci(self, count: int, purpose: int) -> NDArray[np.int64]:
        loci = len(self.cohort.genotypes)
        return np.sort(
            np.random.default_rng([self.seed, purpose]).choice(loci, min(count, loci), replace=False)
        )

    def sampled_best(self) -> NDArray[np.float32]:
        rows = self.random_loci(OUTLIER_ROWS, 0)
        best = np.full(len(self.cohort.genotypes), np.nan, np.float32)
        best[rows] = self.screen("outliers", rows=rows, count=1, track_best=True).best[rows]
        return best

    def screen(
        self,
        step: str,
        *,
        among: NDArray | None = None,
        rows: NDArray | None = None,
        count: int | None = None,
        track_best: bool = False,
        stand_in: MutualInformation | Correlation | None = None,
    ) -> Part:
        """The best pairs among some loci, or of some loci with all others. A `stand_in` has no ceilings."""
        cohort, stage, ceilings = self.cohort, f"{self.name} {step}", self.ceilings

        def arrange() -> Patterns:
            loci = np.arange(len(cohort.genotypes)) if among is None else among
            priority = ceilings[cohort.patterns.pattern_of]
            return Patterns.find(cohort.genotypes, cohort.hashes, loci, rows, priority)

        patterns = self.runner.once(
            f"{stage} order",
            arrange,
            settings=(among, rows, stand_in and stand_in.samples),
            after=[f"{self.name} ceilings"],
        )
        original = cohort.patterns.pattern_of[patterns.loci()]
        search = replace(
            self.search,
            long_range=replace(self.search.long_range, patterns=patterns),
            count=count or self.search.count,
            keep_short=self.search.keep_short and count is None,
            track_best=track_best,
        )
        if rows is None:
            tasks = plan_tiles(patterns.blocks, self.tile_samples)
        else:
            tasks = plan_rows(patterns.blocks, int(patterns.pattern_of[rows].max()) + 1, self.tile_samples)
        highest = {block.start: ceilings[original[block.start]] for block in patterns.blocks}

        def ceiling(block: slice, columns: list[slice]) -> float:
            if track_best or stand_in:
                return np.inf if track_best else sys.float_info.max
            return self.measure.bound(highest[block.start], max(highest[other.start] for other in columns))

        measure = replace(stand_in or self.measure, patterns=patterns)
        leaders = search_bounded_tiles(self.runner, stage, measure, search, tasks, ceiling, f"{stage} order")

        def translate() -> Part:
            best = np.full(len(cohort.genotypes) * track_best, np.nan, np.float32)
            best[patterns.members[leaders.members]] = leaders.best
            pairs = Pairs(original[leaders.pairs.first], original[leaders.pairs.second], leaders.pairs.value)
            return Part(pairs.distinct(), search.long_range.best(leaders.pairs, search.count), best)

        return self.runner.once(f"{stage} result", translate, settings=search.count, after=[f"{stage} order"])
