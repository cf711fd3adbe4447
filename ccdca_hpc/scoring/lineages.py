"""How widely the evidence for a pair is spread among lineages."""

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.filters import ROUNDING
from ccdca_hpc.scoring.history import Histories, pearson

RESAMPLES = 200


def lineages_of(tree: NDArray[np.float64], most_differences: float) -> NDArray[np.int64]:
    """Each sample's lineage, from 0: the largest clade round it that is no deeper than `most_differences`."""
    last = np.arange(2 * len(tree) + 1)
    opens = np.zeros(len(tree) + 2, np.int64)
    for node, (left, right, depth, _) in enumerate(tree.tolist(), len(tree) + 1):
        middle, last[node] = sorted((last[int(left)], last[int(right)]))
        opens[middle + 1] = depth > most_differences + ROUNDING
    return np.cumsum(opens[:-1])


def lineage_support(
    histories: Histories, lineage: NDArray[np.int64], first: NDArray, second: NDArray
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """For pairs of loci: how many lineages support each, and its stability. Every lineage counts once.

    A correlation favours two of the four combinations of alleles. A lineage supports it if it holds the rarer of
    them and adds to the covariance. Stability is the share of bootstrap samples of lineages in which the
    correlation keeps its sign and at least half its size.
    """
    bounds = np.r_[np.flatnonzero(np.diff(lineage, prepend=-1)), len(lineage)]
    left, right = (histories.carriers[histories.row_of[end]] for end in (first, second))
    both, x, y = shares = [_shares(bits, bounds) for bits in (left & right, left, right)]
    means = [share.mean(1, keepdims=True) for share in shares]
    r, (_, mean_x, mean_y) = pearson(*means), means

    together = np.where(mean_x + mean_y <= 1, both, 1 - x - y + both)
    apart = np.where(mean_x <= mean_y, x - both, y - both)
    covariance = both - x * mean_y - y * mean_x + mean_x * mean_y
    support = (np.where(r > 0, together, apart) > ROUNDING) & (covariance * r > ROUNDING**2)

    count = len(bounds) - 1
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES).T / count
    kept = pearson(*(share @ draws for share in shares)) * r > r * r / 2 + ROUNDING
    return support.sum(1), kept.mean(1).astype(np.float32)


def _shares(bits: NDArray[np.uint64], bounds: NDArray[np.int64]) -> NDArray[np.float64]:
    """[row, lineage]: the share of each range of samples that is set."""
    word, bit = np.divmod(bounds, 64)
    whole = np.pad(np.cumsum(np.bitwise_count(bits), axis=1, dtype=np.int32), ((0, 0), (1, 0)))
    partial = bits.take(word, axis=1, mode="clip") & ((np.uint64(1) << bit.astype(np.uint64)) - np.uint64(1))
    return np.diff(whole[:, word] + np.bitwise_count(partial)) / np.diff(bounds)
