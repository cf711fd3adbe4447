"""Candidates for the top pairs, in time nearly linear in the loci: sets of carriers that hash alike.

Under a random order of the samples, drawn by weight, two sets have the same first sample with a probability
equal to their weighted Jaccard index J. A key of k such hashes agrees with probability J^k, however rare the
alleles, and one of R rounds does with 1 − (1 − J^k)^R (Indyk and Motwani 1998, Proc STOC, p. 604).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.kernels import minhash
from ccdca_hpc.model.planes import two_states
from ccdca_hpc.model.ragged import spans

BALANCED = 0.1
"""Within this of ½, either allele may be the one that goes with a partner's, so both are hashed."""
WORDS_AT_ONCE = 1 << 18
MIXER = np.uint64(0x9E3779B97F4A7C15)

Index = NDArray[np.int64]


@dataclass(frozen=True)
class CarrierSets:
    """The rarer side of some rows of bits. So negative correlation becomes positive."""

    rows: Index
    inverted: NDArray[np.bool_]
    sizes: Index
    shares: NDArray[np.float64]
    """Of the total weight."""

    def __len__(self) -> int:
        return len(self.rows)

    @classmethod
    def of(cls, bits: NDArray[np.uint64], weights: NDArray[np.float64], rows: Index) -> Self:
        """Each row's sets are adjacent."""
        chosen = bits[rows]
        share = two_states(chosen, len(weights)).weigh(weights / weights.sum())
        index, side = np.nonzero(np.c_[share, 1 - share] < 0.5 + BALANCED)
        sizes = np.bitwise_count(chosen).sum(1, dtype=np.int64)[index]
        return cls(rows[index], side == 1, np.abs(side * len(weights) - sizes), np.abs(side - share[index]))

    @classmethod
    def concatenate(cls, parts: list[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def take(self, index: NDArray | slice) -> Self:
        return replace(self, **{name: column[index] for name, column in vars(self).items()})


@dataclass(frozen=True)
class Hasher:
    bits: NDArray[np.uint64]
    weights: NDArray[np.float64]
    sets: CarrierSets

    def keys(self, hashes: int, seed: list[int]) -> NDArray[np.uint64]:
        """[length − 1, set]: the keys made of the first 1, 2, … hashes."""
        sets, samples = self.sets, len(self.weights)
        with np.errstate(divide="ignore"):
            arrival = np.random.default_rng(seed).exponential(size=(hashes, samples)) / self.weights
        orders = np.argsort(arrival, kind="stable").astype(np.int32)
        ranks = np.empty((samples, hashes), np.int32)
        ranks[orders, np.arange(hashes)[:, None]] = np.arange(samples)
        sparse = ~sets.inverted & (sets.sizes * sets.shares < 4)
        firsts = np.empty((len(sets), hashes), np.int32)
        minhash.first_carriers(
            self.bits, sets.rows, sets.inverted.view(np.uint8), sparse.view(np.uint8), orders, ranks, firsts
        )
        keys = firsts.T.astype(np.uint64, order="C")
        for length in range(1, hashes):
            keys[length] += keys[length - 1] * MIXER
        return keys

    def overlap(self, first: Index, second: Index) -> NDArray[np.float64]:
        """The unweighted Jaccard index of pairs of sets, which is quick to count."""
        sets, apart = self.sets, np.empty(len(first), np.int64)
        for span in spans(len(first), max(1, WORDS_AT_ONCE // self.bits.shape[1])):
            differences = self.bits[sets.rows[first[span]]] ^ self.bits[sets.rows[second[span]]]
            apart[span] = np.bitwise_count(differences).sum(1)
        return self._jaccard(first, second, apart, sets.sizes, len(self.weights))

    def similarity(self, first: Index, second: Index) -> NDArray[np.float64]:
        """The weighted one, with which a hash agrees."""
        differences = self.bits[self.sets.rows[first]] ^ self.bits[self.sets.rows[second]]
        apart = two_states(differences, len(self.weights)).weigh(self.weights / self.weights.sum())
        return self._jaccard(first, second, apart, self.sets.shares, 1)

    def closest_sets(self, first: NDArray, second: NDArray) -> tuple[Index, Index]:
        """For pairs of rows, the most similar pair of their sets."""
        ends = [
            (self.sets.rows.searchsorted(rows), self.sets.rows.searchsorted(rows, "right") - 1)
            for rows in (first, second)
        ]
        choices = np.array([(one, other) for one in ends[0] for other in ends[1]])
        best = np.argmax([self.similarity(*choice) for choice in choices], 0)
        return tuple(choices[best, :, np.arange(len(best))].T)

    def _jaccard(self, first: Index, second: Index, apart: NDArray, sizes: NDArray, whole: int) -> NDArray:
        apart = np.where(self.sets.inverted[first] == self.sets.inverted[second], apart, whole - apart)
        both = sizes[first] + sizes[second]
        return ((both - apart) / np.maximum(both + apart, 1e-12)).clip(0, 1)


class Buckets:
    """Sets with equal keys."""

    def __init__(self, keys: NDArray[np.uint64]) -> None:
        # With the number in the low bits, a plain sort does for a stable argsort, several times faster.
        width = np.uint64(len(keys).bit_length())
        tagged = np.sort((keys * MIXER) >> width << width | np.arange(len(keys), dtype=np.uint64))
        ranked = tagged >> width
        self._order = (tagged ^ ranked << width).astype(np.int64)
        ends = np.r_[np.flatnonzero(np.diff(ranked)) + 1, len(keys)]
        self._before = np.r_[
            0, np.cumsum(np.repeat(ends, np.diff(ends, prepend=0)) - np.arange(len(keys)) - 1)
        ]
        self.collisions = int(self._before[-1])

    def pairs(self, numbers: Index) -> tuple[Index, Index]:
        """Some of the colliding pairs, by their number."""
        place = self._before.searchsorted(numbers, "right") - 1
        return self._order[place], self._order[place + 1 + numbers - self._before[place]]

    def batches(self, size: int) -> Iterator[tuple[Index, Index]]:
        return (self.pairs(np.arange(span.start, span.stop)) for span in spans(self.collisions, size))


def rounds_needed(similarity: NDArray[np.float64], hashes: int, recall: float, most: int) -> int | None:
    """The fewest rounds, to within a tenth, in which that share of such pairs is expected to collide."""
    rounds = np.unique(np.geomspace(1, most, 100).astype(int))
    enough = 1 - ((1 - similarity**hashes) ** rounds[:, None]).mean(1) >= recall
    return int(rounds[enough][0]) if enough.any() else None
