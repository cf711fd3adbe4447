"""K[n, m], the number of loci at which two samples match. Two missing calls match."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.kernels import bitsets
from ccdca_hpc.kernels.genome import kernels, padded, to_strips
from ccdca_hpc.model.planes import Planes, words_for
from ccdca_hpc.model.ragged import spans

BLOCK_SAMPLES = 512
PLANES_AT_ONCE = 8192
"""A strip of this many bits fits the first-level cache."""


def sample_blocks(samples: int) -> list[tuple[slice, slice]]:
    """The blocks on and above the diagonal of K. Each starts on a word."""
    blocks = [slice(start, min(start + BLOCK_SAMPLES, samples)) for start in range(0, samples, BLOCK_SAMPLES)]
    return [(rows, columns) for n, rows in enumerate(blocks) for columns in blocks[n:]]


def count_matches(chunks: Iterable[Planes], rows: slice, columns: slice) -> NDArray[np.float32]:
    counts = np.zeros((rows.stop - rows.start, columns.stop - columns.start), np.float32)
    for planes in chunks:
        left = one_hot(planes, rows)
        counts += matches_of(left, left if rows == columns else one_hot(planes, columns))
    return counts


def matches_of(left: NDArray[np.uint32], right: NDArray[np.uint32]) -> NDArray[np.float32]:
    """From rows of `one_hot`."""
    counts = np.zeros((len(left), padded(len(right))), np.float32)
    for span in spans(left.shape[1], PLANES_AT_ONCE // 32):
        kernels.add_bit_products(np.ascontiguousarray(left[:, span]), to_strips(right[:, span]), counts)
    return counts[:, : len(right)]


def assemble(samples: int, counts: Iterable[NDArray[np.float32]]) -> NDArray[np.float32]:
    """From the counts of every block."""
    matches = np.empty((samples, samples), np.float32)
    for (rows, columns), part in zip(sample_blocks(samples), counts, strict=True):
        matches[rows, columns], matches[columns, rows] = part, part.T
    return matches


def one_hot(planes: Planes, samples: slice) -> NDArray[np.uint32]:
    """[sample, word], with a bit for each state of each locus, the major one included."""
    bits = np.empty((len(planes.bits) + len(planes), words_for(samples.stop - samples.start)), np.uint64)
    bitsets.write_all_states(planes.bits, planes.offsets, samples.start // 64, bits)
    by_sample = np.empty((samples.stop - samples.start, words_for(len(bits))), np.uint64)
    bitsets.transpose(bits, by_sample)
    return by_sample.view(np.uint32)
