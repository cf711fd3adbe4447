"""Reduces tiles to the best long-range pairs, and to each locus's best long-range value."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.kernels.genome import STRIP, kernels
from ccdca_hpc.pairs.lists import LongRange, Pairs
from ccdca_hpc.pairs.tiles import Tile

LIST_LENGTH = 1 << 17
MOST_COPIES = 32
"""Pairs of loci counted for one pair of patterns. Counting too few only leaves the floor lower."""


@dataclass(frozen=True)
class Leaders:
    """What is left of some tiles."""

    pairs: Pairs
    """Every pair of patterns above `floor`, unless short-range ones were left out."""
    floor: float
    members: NDArray[np.int32]
    best: NDArray[np.float32]
    """The best long-range value of each of those entries of Patterns.members."""


@dataclass(frozen=True)
class TopSearch:
    """Keeps all that may belong to the best `count` long-range pairs of loci.

    The count-th best of any subset is a floor for the whole, so pruning by it loses nothing.
    """

    long_range: LongRange
    count: int
    keep_short: bool = False
    """Keep short-range pairs above the floor too, as evidence for ARACNE."""
    track_best: bool = False
    error: tuple[float, float] = (0.0, 0.0)
    """Absolute and relative error of a tile's values, where exact ones will decide."""

    def reduce(self, tiles: Iterable[Tile], floor: float) -> Leaders:
        patterns = self.long_range.patterns
        best = np.full(len(patterns.members), -np.inf, np.float32)
        bars = np.full(len(patterns) + STRIP, -np.inf if self.track_best else np.inf, np.float32)
        found = Pairs.unfilled(LIST_LENGTH)
        kept = _Kept(self, floor)
        for rows, columns, values in tiles:
            row, height, width = 0, rows.stop - rows.start, columns.stop - columns.start
            while row < height:
                row, count = kernels.reduce_tile(
                    values, row, rows.start, height, columns.start, width, kept.floor,
                    patterns.offsets, patterns.places, self.long_range.min_distance,
                    best, bars, found.first, found.second, found.value,
                )  # fmt: skip
                kept.add(found.take(np.arange(count)))
        return kept.leaders(best)

    def merge(self, parts: Iterable[Leaders]) -> Leaders:
        best = np.full(len(self.long_range.patterns.members), -np.inf, np.float32)
        kept = _Kept(self, -np.inf)
        for part in parts:
            kept.floor = max(kept.floor, part.floor)
            kept.add(part.pairs)
            best[part.members] = np.maximum(best[part.members], part.best)
        return kept.leaders(best)


class _Kept:
    """A list that is pruned whenever it has doubled."""

    def __init__(self, search: TopSearch, floor: float) -> None:
        self.search, self.floor = search, floor
        self.parts: list[Pairs] = []
        self.length, self.limit = 0, 2 * search.count

    def add(self, pairs: Pairs) -> None:
        pairs = pairs.take(pairs.value > self.floor)
        self.parts.append(pairs)
        self.length += len(pairs)
        if self.length > self.limit:
            self.prune()

    def prune(self) -> Pairs:
        pairs = Pairs.concatenate(self.parts)
        counts = self.search.long_range.far_counts(pairs, MOST_COPIES)
        if len(values := np.repeat(pairs.value, counts)) >= self.search.count:
            values.partition(-self.search.count)
            cutoff = float(values[-self.search.count])
            absolute, relative = self.search.error
            lowest = np.float32(cutoff - 2 * (absolute + relative * abs(cutoff)))
            self.floor = max(self.floor, float(np.nextafter(lowest, np.float32(-np.inf))))
        pairs = pairs.take((pairs.value > self.floor) & (self.search.keep_short | (counts > 0)))
        self.parts, self.length, self.limit = [pairs], len(pairs), 2 * max(len(pairs), self.search.count)
        return pairs

    def leaders(self, best: NDArray[np.float32]) -> Leaders:
        pairs, members = self.prune(), np.flatnonzero(best > -np.inf)
        return Leaders(pairs, self.floor, members.astype(np.int32), best[members])
