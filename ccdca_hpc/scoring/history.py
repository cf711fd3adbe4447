"""What the tree says of each locus: who carries a non-major allele, and how often that changed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.kernels import ancestry, bitsets
from ccdca_hpc.kernels.genome import STRIP, aligned, kernels, to_strips
from ccdca_hpc.model.genotypes import Genotypes
from ccdca_hpc.model.planes import Planes, two_states, words_for
from ccdca_hpc.scoring.listed import listed_products

LOADED_CALLS = 1 << 17
"""Loadings are made for this many calls at a time, which stay in the cache."""


@dataclass(frozen=True)
class Histories:
    """Loci with equal columns share a row."""

    children: NDArray[np.int32]
    """The tree, like the first two columns of a SciPy linkage matrix, but with each clade's joins together."""
    row_of: NDArray[np.int32]
    """By locus."""
    carriers: NDArray[np.uint64]
    """[row, word]. A missing call takes the state of its nearest relatives, so it makes no change."""
    changes: NDArray[np.int32]
    """The fewest that explain the carriers (Fitch 1971, Syst Zool 20:406)."""
    frequency: NDArray[np.float64]
    """Of carriers, under the samples' weights."""
    tree_variance: NDArray[np.float64]

    @property
    def samples(self) -> int:
        return len(self.children) + 1

    @classmethod
    def trace(cls, genotypes: Genotypes, tree: NDArray[np.float64], weights: NDArray[np.float64]) -> Self:
        """With a row for each locus."""
        children, samples = joins_by_clade(tree), len(weights)
        carriers = carrier_bits(genotypes)
        may_carry, may_lack = np.empty((2, 2 * samples - 1, words_for(len(carriers))), np.uint64)
        bitsets.transpose(carriers | missing_bits(genotypes.planes), may_carry[:samples])
        bitsets.transpose(carriers, may_lack[:samples])
        np.invert(may_lack[:samples], out=may_lack[:samples])
        changes = np.zeros(64 * may_carry.shape[1], np.int32)
        ancestry.parsimony(children, may_carry, may_lack, changes)
        bitsets.transpose(may_carry[:samples], carriers)
        frequency = two_states(carriers, samples).weigh(weights / weights.sum())
        rows = np.arange(len(carriers), dtype=np.int32)
        traced = cls(children, rows, carriers, changes[: len(carriers)], frequency, np.empty(0))
        return replace(traced, tree_variance=traced.tree_covariance(rows, rows))

    def planes(self, loci: NDArray) -> Planes:
        return two_states(self.carriers[self.row_of[loci]], self.samples)

    def loadings(self, loci: NDArray) -> Iterator[tuple[int, NDArray[np.float32]]]:
        """[strip, sample, lane], whose product with another locus's carriers is their tree covariance.

        They come a few strips at a time, each with the number of its first, and are overwritten by the next.
        """
        strips = to_strips(self.carriers[self.row_of[loci]].view(np.uint32))
        step = max(1, LOADED_CALLS // STRIP // self.samples)
        inner, loadings = aligned((self.samples, STRIP)), aligned((step, self.samples, STRIP))
        for start in range(0, len(strips), step):
            kernels.contrast_loadings(self.children, strips[start : start + step], inner, loadings)
            yield start, loadings[: len(strips) - start]

    def tree_covariance(self, first: NDArray, second: NDArray) -> NDArray[np.float64]:
        """Σ c_i c_j over the differences c between sister clades (after Felsenstein 1985, Am Nat 125:1)."""
        order = np.argsort(first)
        loci, column = np.unique(first[order], return_inverse=True)
        values = np.empty(len(first))
        for strip, loadings in self.loadings(loci):
            part = slice(*np.searchsorted(column, [STRIP * strip, STRIP * (strip + len(loadings))]))
            partners = self.row_of[second[order[part]]]
            values[order[part]] = listed_products(
                loadings, column[part] - STRIP * strip, self.carriers, partners
            )
        return values

    def correlation(
        self, first: NDArray, second: NDArray, weights: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """Pearson's r of carriers, under the weights that `frequency` was made with."""
        rows = self.row_of[first].astype(np.int64), self.row_of[second].astype(np.int64)
        both = two_states(self.carriers, self.samples).weigh(weights / weights.sum(), *rows)
        return pearson(both, self.frequency[rows[0]], self.frequency[rows[1]])


def joins_by_clade(tree: NDArray[np.float64]) -> NDArray[np.int32]:
    """In order of height, joins would leap all over memory."""
    children, samples = np.ascontiguousarray(tree[:, :2], np.int32), len(tree) + 1
    order = np.argsort(last_samples(children)[samples:], kind="stable")
    return np.r_[:samples, samples + np.argsort(order)].astype(np.int32)[children[order]]


def last_samples(children: NDArray[np.int32]) -> NDArray[np.int32]:
    """The highest sample under each node."""
    last = np.arange(2 * len(children) + 1, dtype=np.int32)
    ancestry.last_samples(children, last)
    return last


def pearson(both: NDArray, one: NDArray, other: NDArray) -> NDArray:
    """r from the frequencies of two events and of both together; 0 if either is constant."""
    return (both - one * other) * inverse_deviation(one) * inverse_deviation(other)


def inverse_deviation(frequency: NDArray) -> NDArray:
    variance = frequency * (1 - frequency)
    return (variance > 1e-9) / np.sqrt(np.maximum(variance, 1e-9))


def carrier_bits(genotypes: Genotypes) -> NDArray[np.uint64]:
    """Samples with a non-major allele; or those without, where the commonest genotype has one."""
    planes, carries = genotypes.planes, genotypes.dosage > 0
    locus = np.repeat(np.arange(len(planes)), np.diff(planes.offsets))
    state, major = np.arange(len(locus)) - planes.offsets[locus] + 1, planes.allele_offsets[locus]
    differs = (state < planes.alleles[locus]) & (carries.take(major + state, mode="clip") != carries[major])
    return np.bitwise_or.reduceat(planes.bits * differs[:, None], planes.offsets[:-1])


def missing_bits(planes: Planes, loci: NDArray | slice = slice(None)) -> NDArray[np.uint64]:
    return planes.bits[planes.offsets[1:][loci] - 1] * planes.has_missing[loci, None]
