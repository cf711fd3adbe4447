"""Linked pairs that are far more strongly associated than others at their distance."""

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.loci import Loci
from ccdca_hpc.model.ragged import ragged_index, spans
from ccdca_hpc.pairs.lists import Pairs
from ccdca_hpc.scoring.findings import merge_links
from ccdca_hpc.scoring.linkage import Linkage, falling
from ccdca_hpc.scoring.neighbours import neighbourhoods
from ccdca_hpc.scoring.score import Structure

LEAST_EXCESS = 5.0
TASK_LOCI = 2048
TILE_LOCI = 512
MOST_ROWS = 1000


def standing_out(structure: Structure, loci: Loci, linkage: Linkage, span: slice) -> Pairs:
    """The pairs that start in a span of loci, valued by their tree score over the envelope at their distance."""
    decay, parts = linkage.decay, []
    envelope = np.maximum(falling(decay.envelope, decay.pairs), 1e-3)
    floor = LEAST_EXCESS * np.interp(linkage.distance, decay.distance, envelope)
    near = neighbourhoods(loci, linkage.distance, np.arange(span.start, span.stop))
    for part in spans(len(near), TILE_LOCI):
        rows = structure.side(np.arange(span.start, span.stop)[part])
        partners = _covered(near[part].reshape(-1, 2))
        partners = partners[partners > rows.loci[0]]
        for chunk in spans(len(partners), 4 * TILE_LOCI):
            columns = partners[chunk]
            scores = structure.tree_tile(rows, structure.side(columns))[:, : len(columns)]
            row, column = np.nonzero(scores > floor)
            first, second = rows.loci[row], columns[column]
            distance = loci.distance(first, second)
            excess = scores[row, column] / np.interp(distance, decay.distance, envelope)
            kept = (first < second) & (distance <= linkage.distance) & (excess >= LEAST_EXCESS)
            parts.append(Pairs(first.astype(np.int32), second.astype(np.int32), excess).take(kept))
    return lead_pairs(parts, loci, linkage)


def lead_pairs(parts: list[Pairs], loci: Loci, linkage: Linkage) -> Pairs:
    """The best pair of each group whose ends lie within half a block of each other."""
    pairs = Pairs.concatenate(parts).ranked()
    if not len(pairs):
        return pairs
    involved, ends = np.unique(np.stack([pairs.first, pairs.second]), return_inverse=True)
    findings = merge_links(
        Pairs(ends[0], ends[1], pairs.value), loci.take(involved), linkage.block_length // 2
    )
    return pairs.take(findings.lead[:MOST_ROWS])


def _covered(ranges: NDArray[np.int64]) -> NDArray[np.int64]:
    starts, ends = ranges[np.argsort(ranges[:, 0])].T
    ends = np.maximum.accumulate(ends)
    bounds = np.c_[np.maximum(starts, np.r_[0, ends[:-1]]), ends].ravel()
    return ragged_index(bounds, np.arange(0, len(bounds), 2))
