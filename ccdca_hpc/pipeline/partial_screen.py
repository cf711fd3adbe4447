"""Exact screens of part of the pairs: of some loci, of some rows, or of those that can still reach the top."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.ragged import spans
from ccdca_hpc.pairs.lists import Pairs
from ccdca_hpc.pairs.patterns import Patterns
from ccdca_hpc.pairs.tiles import Ceilings, plan_rows, plan_tiles
from ccdca_hpc.pairs.top import TopSearch
from ccdca_hpc.pipeline.cohort import Cohort
from ccdca_hpc.pipeline.search import TileSearch
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.scoring.score import TreeScore
from ccdca_hpc.screen.counting import FEWEST_SPARSE_SAMPLES
from ccdca_hpc.screen.statistics import Correlation, MutualInformation

Statistic = MutualInformation | Correlation | TreeScore

TASK_CALLS = 1 << 26
SAMPLES_PER_CARRIER = 6
SAMPLED_ROWS = 1024
"""Loci that are screened against all. They give guesses of floors, and the quartiles behind outlier thresholds."""
DEEPER = 4
"""How many times more pairs each guess of a floor leaves than the one before."""


@dataclass(frozen=True)
class Part:
    pairs: Pairs
    """Of the cohort's patterns: all that may be among the best."""
    top: Pairs
    """Of loci, ranked."""
    best: NDArray[np.float32]
    """By locus; NaN where unknown."""


@dataclass(frozen=True)
class Arrangement:
    """Patterns by falling ceiling, after those of some loci that go ahead."""

    stage: str
    patterns: Patterns
    ceilings: NDArray[np.float64]
    """The highest of each block."""
    ahead: int
    """The number of patterns that go ahead."""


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

    @property
    def loci(self) -> int:
        return len(self.cohort.genotypes)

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
            settings=type(self.measure).__name__,
            after=["histories"],
        )
        return np.concatenate(list(found))

    def share_above(self, floor: float) -> float:
        """The share of pairs whose ceiling reaches the floor."""
        one, other = np.random.default_rng(0).choice(self.ceilings, (2, 1 << 16))
        return float(np.mean(self.measure.bound(one, other) >= floor))

    def random_loci(self, count: int, purpose: int) -> NDArray[np.int64]:
        rng = np.random.default_rng([self.seed, purpose])
        return np.sort(rng.choice(self.loci, min(count, self.loci), replace=False))

    def as_patterns(self, pairs: Pairs) -> Pairs:
        """From pairs of loci, in the same order."""
        pattern_of = self.cohort.patterns.pattern_of
        return Pairs(pattern_of[pairs.first], pattern_of[pairs.second], pairs.value)

    def whole(self) -> TileSearch:
        """Every tile, in the cohort's own order."""
        plan, kind = plan_tiles(self.cohort.patterns.blocks, self.tile_samples), type(self.measure).__name__
        return TileSearch(self.runner, self.name, self.measure, self.search, plan, kind, ["arrange"])

    def bounded(self) -> TileSearch:
        """Every tile that can pass a floor."""
        return self._tiles("bounded", self._sampled_first, replace(self.search, track_best=False))

    @cached_property
    def sample(self) -> Part:
        rows = len(self._sampled_rows)
        count = DEEPER**2 * safe_rank(self._expected(self.search.count, self._all_pairs))
        search = replace(self.search, count=min(count, _pairs_of(rows, self.loci)), keep_short=False)
        part = self._part(self._tiles("sample", self._sampled_first, search, rows=True), [-np.inf])
        if search.track_best:
            best = np.full(self.loci, np.nan, np.float32)
            best[self._sampled_rows] = part.best[self._sampled_rows]
            return replace(part, best=best)
        return part

    def sampled_top(self) -> Pairs:
        """The sample's share of the best pairs."""
        return self.sample.top.take(slice(max(1, round(self._expected(self.search.count, self._all_pairs)))))

    def likely_floor(self) -> float:
        return min(self.sampled_top().value, default=-np.inf)

    def screen_all(self) -> Part:
        return self._guided(self.bounded(), self._all_pairs, long=True)

    def screen(
        self,
        step: str,
        count: int,
        *,
        among: NDArray | None = None,
        rows: NDArray | None = None,
        above: float | None = None,
    ) -> Part:
        """The best pairs among some loci, or of some loci with all others.

        With `above`, no pair under it is wanted, and short-range ones are kept as the whole screen keeps them.
        """
        keep_short = self.search.keep_short and above is not None
        search = replace(self.search, count=count, keep_short=keep_short, track_best=False)
        tiles = self._tiles(step, self._arrange(step, among, rows), search, rows=rows is not None)
        if above is not None:
            return self._part(tiles, [search.floor_under(above)])
        loci = self.loci if among is None else len(among)
        return self._guided(tiles, _pairs_of(loci if rows is None else len(rows), loci))

    def screen_by(self, step: str, stand_in: MutualInformation | Correlation, count: int) -> Pairs:
        """The best pairs of patterns by another measure."""
        search = replace(self.search, count=count, keep_short=False, track_best=False)
        key = type(stand_in).__name__, stand_in.samples
        tiles = replace(
            self.whole(), name=f"{self.name} {step}", measure=stand_in, search=search, settings=key
        )
        return tiles.run(long=False).pairs

    @cached_property
    def _sampled_rows(self) -> NDArray[np.int64]:
        return self.random_loci(SAMPLED_ROWS, 0)

    @cached_property
    def _sampled_first(self) -> Arrangement:
        return self._arrange("sample", None, self._sampled_rows)

    @property
    def _all_pairs(self) -> int:
        return _pairs_of(self.loci, self.loci)

    def _expected(self, count: int, pairs: int) -> float:
        """How many of the sample's pairs are as good as the best `count` of so many pairs."""
        return count / pairs * _pairs_of(len(self._sampled_rows), self.loci)

    def _guided(self, tiles: TileSearch, pairs: int, *, long: bool = False) -> Part:
        """With floors from the sample."""
        values, expected = self.sample.top.value, self._expected(tiles.search.count, pairs)

        def floor_at(rank: int) -> float:
            return self.search.floor_under(values[rank - 1] if rank <= len(values) else -np.inf)

        floors = [floor_at(safe_rank(expected) * DEEPER**step) for step in range(3)]
        return self._part(
            tiles, [*floors, -np.inf], floor_at(max(1, int(expected - np.sqrt(expected)))), long
        )

    def _arrange(self, step: str, among: NDArray | None, ahead: NDArray | None) -> Arrangement:
        cohort, stage, ceilings = self.cohort, f"{self.name} {step} order", self.ceilings

        def arrange() -> Arrangement:
            patterns = cohort.patterns.rearranged(cohort.genotypes, among, ahead, ceilings)
            original = cohort.patterns.pattern_of[patterns.loci()]
            highest = np.maximum.reduceat(ceilings[original], [block.start for block in patterns.blocks])
            first = 0 if ahead is None else int(patterns.pattern_of[ahead].max()) + 1
            return Arrangement(stage, patterns, highest, first)

        return self.runner.once(stage, arrange, settings=(among, ahead), after=[f"{self.name} ceilings"])

    def _tiles(self, step: str, order: Arrangement, search: TopSearch, *, rows: bool = False) -> TileSearch:
        patterns, samples = order.patterns, self.tile_samples
        plan = (
            plan_rows(patterns.blocks, order.ahead, samples) if rows else plan_tiles(patterns.blocks, samples)
        )
        return TileSearch(
            self.runner,
            f"{self.name} {step}",
            replace(self.measure, patterns=patterns),
            replace(search, long_range=replace(search.long_range, patterns=patterns)),
            replace(plan, ceilings=Ceilings(order.ceilings, self.measure.bound)),
            None,
            [order.stage],
        )

    def _part(
        self, tiles: TileSearch, floors: Sequence[float], hope: float = -np.inf, long: bool = False
    ) -> Part:
        leaders, search = tiles.run(floors, hope=hope, long=long), tiles.search
        patterns = search.long_range.patterns

        def translate() -> Part:
            best = np.full(self.loci * search.track_best, np.nan, np.float32)
            best[patterns.members[leaders.members]] = leaders.best
            found = leaders.pairs
            loci = Pairs(patterns.loci(found.first), patterns.loci(found.second), found.value)
            return Part(self.as_patterns(loci).distinct(), search.long_range.best(found, search.count), best)

        return self.runner.once(f"{tiles.name} result", translate, after=[tiles.name])


def safe_rank(expected: float) -> int:
    """Far beyond the expected one, since pairs come in clusters. Too low a floor costs only disk."""
    return int(2 * expected + 16)


def _pairs_of(rows: int, loci: int) -> int:
    """Pairs with an end among the rows."""
    return max(1, rows * loci - rows * (rows + 1) // 2)
