"""What each locus and gene adds to a trait."""

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.planes import Planes
from ccdca_hpc.scoring.genes import POWER


def locus_effects(planes: Planes, alpha: NDArray[np.float64]) -> tuple[NDArray, NDArray]:
    """For α as [trait, sample]: the effect of the minor allele against the major, and the score, as [trait, locus].

    The score is the range of the effects of a locus's called alleles, which for two is the size of the first.
    """
    states, weights = planes.states(), alpha.T.astype(np.float32)
    sums = np.full((max(2, int(planes.alleles.max())), len(planes), len(alpha)), np.nan, np.float32)
    for allele, own in enumerate(sums):
        loci = np.flatnonzero(planes.alleles > allele)
        own[loci] = (states[loci] == allele).astype(np.float32) @ weights
    return (sums[1] - sums[0]).T, (np.nanmax(sums, 0) - np.nanmin(sums, 0)).T


def gene_scores(scores: NDArray, locus: NDArray, gene: NDArray, genes: int) -> tuple[NDArray, NDArray]:
    """(Σ s⁸)^(1/8) over the loci of each gene, and its best locus or −1. `locus` and `gene` list who holds whom."""
    own = scores[locus].astype(np.float64)
    top, order = own.max(initial=0) or 1, np.argsort(-own, kind="stable")
    held, first = np.unique(gene[order], return_index=True)
    best = np.full(genes, -1)
    best[held] = locus[order[first]]
    return top * np.bincount(gene, (own / top) ** POWER, genes) ** (1 / POWER), best
