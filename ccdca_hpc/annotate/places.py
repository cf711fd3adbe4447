"""The gene that holds each locus, or the two between which it lies."""

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.annotation import CodingParts, Genes
from ccdca_hpc.model.loci import Loci
from ccdca_hpc.model.ragged import ragged_index
from ccdca_hpc.scoring.genes import windows
from ccdca_hpc.scoring.neighbours import REPLICON_STRIDE, loci_between


def members(loci: Loci, replicon: NDArray, start: NDArray, end: NDArray) -> tuple[NDArray, NDArray]:
    """Each locus of each stretch, and that stretch."""
    bounds = loci_between(loci, replicon, start, end).reshape(-1)
    stretch = np.repeat(np.arange(len(start)).repeat(2), bounds[1::2] - bounds[::2])
    return ragged_index(bounds, np.arange(0, len(bounds), 2)), stretch


def gene_of_loci(loci: Loci, genes: Genes, coding: CodingParts) -> NDArray[np.int64]:
    """-1 outside genes. Of overlapping genes, one that codes there wins, and then the one that starts first."""
    gene = np.full(len(loci), -1)
    for owner, start, end in (
        (np.arange(len(genes)), genes.start, genes.end),
        (coding.gene, coding.start, coding.end),
    ):
        locus, stretch = members(loci, genes.replicon[owner], start, end)
        held, first = np.unique(locus, return_index=True)
        gene[held] = owner[stretch[first]]
    return gene


def flanking_genes(loci: Loci, genes: Genes) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The nearest gene to end before each locus, and to start after it; -1 at the ends of a linear sequence."""
    lowest = loci.replicon.astype(np.int64) * REPLICON_STRIDE
    circular = np.array([replicon.circular for replicon in loci.replicons])[loci.replicon]

    def nearest(edge: NDArray, before: bool) -> NDArray[np.int64]:
        keys = genes.replicon * REPLICON_STRIDE + edge
        order = np.argsort(keys, kind="stable")
        low, place, high = (
            np.searchsorted(keys[order], lowest + at) for at in (0, loci.position, REPLICON_STRIDE)
        )
        place -= before
        found = (low < high) & (circular | ((low <= place) & (place < high)))
        return np.r_[order, -1][np.where(found, low + (place - low) % np.maximum(high - low, 1), -1)]

    return nearest(genes.end, before=True), nearest(genes.start, before=False)


def with_windows(loci: Loci, genes: Genes) -> Genes:
    """Adds windows for the sequences that have no genes, and an entry for each gene of a presence table."""
    every = windows(loci)
    bare = ~np.isin(every.replicon, genes.replicon)
    replicon, start, end = (column[bare].astype(np.int64) for column in vars(every).values())
    owners = [loci.replicons[index] for index in replicon.tolist()]
    names = [
        owner.name if owner.is_gene else f"{owner.name}:{first}-{last}"
        for owner, first, last in zip(owners, start.tolist(), end.tolist(), strict=True)
    ]
    start = np.where([owner.is_gene for owner in owners], end, start)
    blank = np.full(len(names), "")
    added = Genes(replicon, start, end, 0 * start, np.array(names, str), blank, blank)
    return Genes(*map(np.concatenate, zip(vars(genes).values(), vars(added).values(), strict=True)))


def holds(genes: Genes, gene: NDArray, loci: Loci, locus: NDArray) -> NDArray[np.bool_]:
    start, end, position = genes.start[gene], genes.end[gene], loci.position[locus]
    inside = np.where(
        start > end, (start <= position) | (position <= end), (start <= position) & (position <= end)
    )
    return inside & (genes.replicon[gene] == loci.replicon[locus])
