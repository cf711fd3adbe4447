"""The statistics of the screen: quick in float32 for tiles, exact for the pairs that may be listed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.kernels.genome import kernels
from ccdca_hpc.model.genotypes import Genotypes
from ccdca_hpc.model.planes import Planes
from ccdca_hpc.pairs.patterns import Patterns
from ccdca_hpc.screen.counting import Side, WeightClasses, as_columns, as_rows, operands, scratch
from ccdca_hpc.screen.tables import joint_tables, settled

TILE_ERROR = (1.5e-6, 5e-5)
"""Bounds on the absolute and relative error of a tile's values."""


def entropy(shares: NDArray[np.float64], axis: int | tuple[int, ...]) -> NDArray[np.float64]:
    return entropy_terms(shares).sum(axis)


def entropy_terms(shares: NDArray[np.float64]) -> NDArray[np.float64]:
    return -shares * np.log(np.maximum(shares, 1e-300))


@dataclass(frozen=True)
class MutualInformation:
    """Σ p ln(p / (p_a p_b)) over the states of two loci, missing included, with p ∝ weight + pseudocount.

    With a pseudocount of ½ this is the MI of Pensar et al. 2019, Nucleic Acids Res 47:e112.
    """

    genotypes: Genotypes
    patterns: Patterns
    weights: NDArray[np.float64]
    pseudocount: float
    samples: NDArray[np.int64] | None = None
    """The only ones that tiles see."""

    bound = np.minimum

    @cached_property
    def _classes(self) -> WeightClasses:
        if self.samples is None:
            return WeightClasses(self.weights)
        return WeightClasses(self.weights[self.samples] * (len(self.weights) / len(self.samples)))

    def ceilings(self, loci: NDArray) -> NDArray[np.float64]:
        """The MI of each locus with its best conceivable partner.

        MI is convex in the partner's probabilities given the locus, so it is largest where they are 0 or 1. Then
        only the partner's entropy is left to choose, and it is largest if the partner merges no states.
        """
        planes, c, weight = self.genotypes.planes.take(loci), self.pseudocount, self.weights.sum()
        minor, depths, best = planes.weigh(self.weights), np.diff(planes.offsets), np.zeros(len(loci))
        for depth in np.unique(depths).tolist():
            index, states = np.flatnonzero(depths == depth), depth + 1
            shares = minor[planes.offsets[index, None] + np.arange(depth)]
            shares = np.c_[(weight - shares.sum(1)).clip(0), shares]
            for partner in range(2, int(self.genotypes.planes.alleles.max()) + 2):
                total = weight + c * states * partner
                own = entropy((shares + c * partner) / total, 1)
                joint = entropy((shares + c) / total, 1) + states * (partner - 1) * entropy_terms(c / total)
                if partner >= states:
                    other = entropy((shares + c * states) / total, 1) + (partner - states) * entropy_terms(
                        c * states / total
                    )
                else:  # at best, all but its largest state are equal
                    top = ((shares.max(1) + c * states) / total).clip(1 / partner, 1)
                    other = entropy_terms(top) + (partner - 1) * entropy_terms((1 - top) / (partner - 1))
                best[index] = np.maximum(best[index], np.minimum(own, own + other - joint))
        return best + 1e-9

    def side(self, block: slice) -> Side:
        return Side(_planes(self.genotypes, self.patterns.loci(block), self.samples), self._classes)

    def tile(self, rows: Side, columns: Side) -> NDArray[np.float32]:
        total = self._classes.sample_weights.sum() + self.pseudocount * (rows.depth + 1) * (columns.depth + 1)

        def margins(side: Side, partner: Side) -> NDArray[np.float64]:
            smoothed = (side.shares + self.pseudocount * (partner.depth + 1)) / total
            return np.vstack([side.shares, entropy(smoothed, 0)])

        prefix, counts, values = scratch(rows, columns)
        both = as_rows(margins(rows, columns)), as_columns(margins(columns, rows))
        kernels.information_tile(
            *operands(rows, columns), *both, self.pseudocount, total, prefix, counts, values
        )
        return values

    def exact(self, first: NDArray, second: NDArray) -> NDArray[np.float64]:
        """For pairs of loci."""
        values = np.empty(len(first))
        for index, tables in joint_tables(self.genotypes.planes, self.weights, first, second):
            p = tables + self.pseudocount
            p /= p.sum((1, 2), keepdims=True)
            values[index] = entropy(p.sum(1), 1) + entropy(p.sum(2), 1) - entropy(p, (1, 2))
        return settled(values)


@dataclass
class DosageSide(Side):
    dosage: NDArray[np.float64]
    called: NDArray[np.bool_]

    @cached_property
    def moments(self) -> NDArray[np.float64]:
        carriers = self.carriers.reshape(len(self.planes), -1)
        dosage = ((self.dosage - self.dosage[:, :1]) * self.called)[:, 1:]
        sums = [(carriers * term).sum(1) for term in (~self.called[:, 1:], dosage, dosage**2)]
        return np.vstack([*sums, dosage.T])


@dataclass(frozen=True)
class Correlation:
    """|r| of non-major allele dosage, unweighted, over the samples called at both loci; 0 if one is constant."""

    genotypes: Genotypes
    patterns: Patterns
    samples: NDArray[np.int64] | None = None
    """The only ones that tiles see."""

    bound = np.minimum

    @cached_property
    def _classes(self) -> WeightClasses:
        return WeightClasses(np.ones(len(self.genotypes.samples if self.samples is None else self.samples)))

    def ceilings(self, loci: NDArray) -> NDArray[np.float64]:
        return np.ones(len(loci))

    def side(self, block: slice) -> DosageSide:
        loci = self.patterns.loci(block)
        planes = _planes(self.genotypes, loci, self.samples)
        return DosageSide(planes, self._classes, *_dosages(self.genotypes, loci, int(planes.offsets[1]) + 1))

    def tile(self, rows: DosageSide, columns: DosageSide) -> NDArray[np.float32]:
        prefix, counts, values = scratch(rows, columns)
        moments = as_rows(rows.moments), as_columns(columns.moments)
        gaps = bool(rows.planes.has_missing[0]), bool(columns.planes.has_missing[0])
        kernels.correlation_tile(*operands(rows, columns), *moments, *gaps, prefix, counts, values)
        return values

    def exact(self, first: NDArray, second: NDArray) -> NDArray[np.float64]:
        return np.abs(signed_correlation(self.genotypes, first, second))


def signed_correlation(genotypes: Genotypes, first: NDArray, second: NDArray) -> NDArray[np.float64]:
    """Pearson's r for pairs of loci."""
    values = np.empty(len(first))
    for index, tables in joint_tables(genotypes.planes, np.ones(genotypes.planes.samples), first, second):
        x, x_called = _dosages(genotypes, first[index], tables.shape[1])
        y, y_called = _dosages(genotypes, second[index], tables.shape[2])
        tables *= x_called[:, :, None] & y_called[:, None, :]
        by_x, by_y, n = tables.sum(2), tables.sum(1), tables.sum((1, 2))
        sx, sy = (by_x * x).sum(1), (by_y * y).sum(1)
        spread = (n * (by_x * x * x).sum(1) - sx * sx) * (n * (by_y * y * y).sum(1) - sy * sy)
        values[index] = (n * np.einsum("pa,pab,pb->p", x, tables, y) - sx * sy) / np.sqrt(
            np.maximum(spread, 1)
        )
    return settled(values)


def _planes(genotypes: Genotypes, loci: NDArray, samples: NDArray[np.int64] | None) -> Planes:
    planes = genotypes.planes.take(loci)
    return planes if samples is None else planes.take_samples(samples)


def _dosages(
    genotypes: Genotypes, loci: NDArray, states: int
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The dosage of [locus, state], and whether the state is an allele rather than missing."""
    called = np.arange(states) < genotypes.planes.alleles[loci, None]
    index = genotypes.planes.allele_offsets[loci, None] + np.arange(states)
    return np.where(called, genotypes.dosage.take(index, mode="clip"), 0).astype(np.float64), called
