"""Weights that make a group of similar sequences count once."""

import numpy as np

from ccdca_hpc.kernels.genome import kernels, padded, to_strips
from ccdca_hpc.model.filters import ROUNDING
from ccdca_hpc.model.planes import as_words
from ccdca_hpc.model.ragged import spans
from ccdca_hpc.model.sites import Floats, Integers
from ccdca_hpc.runtime.runner import Runner

BLOCK = 512


def family_weights(runner: Runner, codes: Integers, identity: float) -> Floats:
    """1 over the number of sequences, itself included, that match a sequence at this share of sites."""
    planes = [np.packbits(codes == symbol, axis=1) for symbol in range(codes.max() + 1)]
    bits, blocks = as_words(np.hstack(planes)).view(np.uint32), spans(len(codes), BLOCK)
    strips, needed = [to_strips(bits[block]) for block in blocks], identity * codes.shape[1] - ROUNDING

    def count(task: int) -> Integers:
        rows, neighbours = blocks[task], np.zeros(len(codes), np.int32)
        for columns, strip in zip(blocks[task:], strips[task:], strict=True):
            width = columns.stop - columns.start
            matches = np.zeros((rows.stop - rows.start, padded(width)), np.float32)
            kernels.add_bit_products(bits[rows], strip, matches)
            row, column = np.divmod(np.flatnonzero(matches >= np.ceil(needed).item()), padded(width))
            neighbours[rows] += np.bincount(row, minlength=len(matches))
            neighbours[columns] += np.bincount(column, minlength=width) * (columns != rows)
        return neighbours

    return 1 / np.sum(list(runner.map("weights", len(blocks), count, settings=identity)), axis=0)
