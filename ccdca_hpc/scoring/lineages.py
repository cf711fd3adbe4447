"""How widely the evidence for a pair is spread among lineages."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.kernels import lineages
from ccdca_hpc.kernels.buffers import aligned
from ccdca_hpc.model.filters import ROUNDING
from ccdca_hpc.scoring.history import Histories, last_samples, pearson

RESAMPLES = 200


def lineages_of(tree: NDArray[np.float64], most_differences: float) -> NDArray[np.int64]:
    """Each sample's lineage, from 0: the largest clade round it that is no deeper than `most_differences`."""
    children, opens = np.ascontiguousarray(tree[:, :2], np.int32), np.zeros(len(tree) + 2, np.int64)
    opens[last_samples(children)[children].min(1) + 1] = tree[:, 2] > most_differences + ROUNDING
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
    count, pairs = len(bounds) - 1, len(left)
    shares, means, support = aligned((3, pairs, count)), np.empty((3, pairs)), np.empty(pairs, np.int64)
    lineages.tally(left, right, bounds, ROUNDING**1.5, np.empty((3, count)), shares, means, support)
    r, resampled = pearson(*means)[:, None], (shares.reshape(-1, count) @ _draws(count)) / np.float64(count)
    kept = pearson(*resampled.reshape(3, pairs, RESAMPLES)) * r > r * r / 2 + ROUNDING
    return support, kept.mean(1).astype(np.float32)


@lru_cache(maxsize=1)
def _draws(count: int) -> NDArray[np.float32]:
    """[lineage, resample]: how often it is drawn."""
    return (
        np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES).T.astype(np.float32)
    )
