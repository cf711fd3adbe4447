"""ARACNE's test for indirect pairs (Margolin et al. 2006, BMC Bioinformatics 7:S7)."""

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.kernels import pairs as kernels
from ccdca_hpc.model.ragged import offsets_of
from ccdca_hpc.pairs.lists import Pairs


def is_direct(pairs: Pairs, evidence: Pairs, nodes: int) -> NDArray[np.bool_]:
    """A pair is indirect if some third node is tied more strongly to both of its ends.

    `evidence` must hold every pair that is stronger than the weakest of `pairs`.
    """
    involved = np.zeros(nodes, bool)
    involved[pairs.first] = involved[pairs.second] = True
    evidence = evidence.take(involved[evidence.first] | involved[evidence.second])
    evidence = evidence.take(np.argsort(-evidence.value))
    ends = np.stack([evidence.first, evidence.second], 1)
    edges = np.sort(ends.ravel().astype(np.int64) << 32 | np.arange(ends.size)) & 0xFFFFFFFF
    offsets = offsets_of(np.bincount(ends.ravel(), minlength=nodes))

    order = np.argsort(pairs.first)
    grouped, indirect = pairs.take(order), np.zeros(len(pairs), np.uint8)
    kernels.mark_indirect(
        offsets, ends.ravel()[edges ^ 1], evidence.value[edges >> 1],
        grouped.first, grouped.second, grouped.value, np.full(nodes, -np.inf), indirect,
    )  # fmt: skip
    direct = np.empty(len(pairs), bool)
    direct[order] = indirect == 0
    return direct
