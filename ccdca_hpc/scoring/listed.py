"""Values of listed pairs, where tiles would compute many that nobody asked for."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.kernels import listed
from ccdca_hpc.kernels.genome import STRIP
from ccdca_hpc.model.ragged import offsets_of, ragged_index
from ccdca_hpc.pairs.lists import Pairs
from ccdca_hpc.scoring.coupling import Coupling

Terms = tuple[NDArray[np.int64], NDArray[np.float64]]
"""Places among the entries of all the pairs' matrices, and what to add there."""


def listed_products(
    strips: NDArray[np.float32], columns: NDArray, bits: NDArray[np.uint64], planes: NDArray
) -> NDArray[np.float64]:
    """The sum of each given column of [strip, sample, lane] over the samples in the plane given with it."""
    order, sums = np.argsort(columns), np.empty(len(columns))
    prefix = np.zeros((strips.shape[1] + 1, STRIP))
    listed.products(
        strips, columns[order].astype(np.int64), bits, planes[order].astype(np.int64), prefix, sums
    )
    products = np.empty_like(sums)
    products[order] = sums
    return products


class ListedCouplings:
    """The couplings of pairs of patterns. Each block's α is read once, for its half of their matrices."""

    def __init__(self, coupling: Coupling, pairs: Pairs) -> None:
        self._coupling, self._ends = coupling, (pairs.first, pairs.second)
        self._loci = coupling.patterns.loci()
        self._alleles = coupling.planes.alleles[self._loci]
        depths = np.zeros(int(self._alleles.max()) + 1, np.int64)
        for alleles in np.unique(self._alleles):
            depths[alleles] = len(coupling.readout(int(alleles)).levels)
        self._depth = depths[self._alleles]
        self._offsets = offsets_of(self._depth[pairs.first] * self._depth[pairs.second])

    def terms(self, block: slice) -> Terms:
        places, values = [np.empty(0, np.int64)], [np.empty(0)]
        inside = [np.flatnonzero((block.start <= end) & (end < block.stop)) for end in self._ends]
        start = block.start
        for alpha in self._coupling.alpha(block) if any(map(len, inside)) else ():
            stop = start + alpha.shape[1] * STRIP
            for turned, candidates in enumerate(inside):
                own, other = self._ends[turned][candidates], self._ends[1 - turned][candidates]
                in_batch = (start <= own) & (own < stop)
                for alleles in np.unique(self._alleles[other[in_batch]]):
                    chosen = in_batch & (self._alleles[other] == alleles)
                    matrices = self._matrices(alpha, own[chosen] - start, other[chosen], int(alleles))
                    places.append(ragged_index(self._offsets, candidates[chosen]))
                    values.append((matrices.swapaxes(1, 2) if turned else matrices).ravel())
            start = stop
        return np.concatenate(places), np.concatenate(values)

    def norms(self, terms: Iterable[Terms]) -> NDArray[np.float64]:
        places, values = map(np.concatenate, zip(*terms, strict=True))
        entries = np.bincount(places, values, self._offsets[-1]) / 2
        pair = np.repeat(np.arange(len(self._offsets) - 1), np.diff(self._offsets))
        return np.sqrt(np.bincount(pair, entries**2))

    def _matrices(self, alpha: NDArray, columns: NDArray, partners: NDArray, alleles: int) -> NDArray:
        """R J Rᵀ as [pair, own contrast, partner's contrast]."""
        planes, levels = self._coupling.planes, self._coupling.readout(alleles).levels
        loci = self._loci[partners]
        pair, plane = np.nonzero(np.arange(alleles) < (alleles - 1 + planes.has_missing[loci])[:, None])
        sums = np.zeros((len(loci), len(alpha), alleles + 1))
        for contrast, strips in enumerate(alpha):
            by_state = sums[:, contrast]
            by_state[pair, plane + 1] = listed_products(
                strips, columns[pair], planes.bits, planes.offsets[loci[pair]] + plane
            )
            totals = np.ones(planes.samples, np.float32) @ strips
            by_state[:, 0] = totals.ravel()[columns] - by_state.sum(1)
        return sums @ levels.T
