"""Weights that make up for the uneven sampling of a family of sequences."""

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.kernels.genome import kernels, padded, to_strips
from ccdca_hpc.model.filters import ROUNDING
from ccdca_hpc.model.ragged import spans
from ccdca_hpc.model.sites import Floats, Integers
from ccdca_hpc.tasks import TaskMap, in_turn

IDENTITY = 0.8
BLOCK = 512
TASK_BLOCKS = 8


def identity_weights(codes: Integers, identity: float, map_tasks: TaskMap = in_turn) -> Floats:
    """1 over the number of sequences, itself included, that match at the share `identity` of sites or more.

    Two gaps match (Morcos et al. 2011, PNAS 108:E1293).
    """
    count, needed = len(codes), np.ceil(identity * codes.shape[1] - ROUNDING)
    blocks = spans(count, BLOCK)
    bits = [_one_hot_words(codes[block], int(codes.max()) + 1) for block in blocks]
    groups = spans(len(blocks), TASK_BLOCKS)

    def count_neighbours(task: int) -> NDArray[np.int32]:
        neighbours = np.zeros(count, np.int32)
        for column in range(len(blocks))[groups[task]]:
            strips, width = to_strips(bits[column]), len(bits[column])
            for row in range(column + 1):
                matches = np.zeros((len(bits[row]), padded(width)), np.float32)
                kernels.add_bit_products(bits[row], strips, matches)
                close = (matches[:, :width] >= np.float32(needed)).view(np.uint8)
                neighbours[blocks[column]] += close.sum(0, np.uint16)
                if row < column:
                    neighbours[blocks[row]] += close.sum(1, np.uint16)
        return neighbours

    return 1 / np.sum(list(map_tasks("reweight", len(groups), count_neighbours)), axis=0)


def _one_hot_words(codes: Integers, symbols: int) -> NDArray[np.uint32]:
    sites = codes.shape[1]
    coded = np.zeros((len(codes), padded(sites * symbols)), bool)
    np.put_along_axis(coded, codes + symbols * np.arange(sites), True, axis=1)
    return np.packbits(coded, axis=1).view(np.uint32)
