"""Gaps that stand for missing data. A model of their long runs has phases that Monte Carlo cannot cross."""

import numpy as np
from numpy.typing import NDArray


def fragments(gaps: NDArray[np.bool_], largest_share: float) -> NDArray[np.bool_]:
    """By sample: whether it has gaps at more than this share of the sites that most samples fill."""
    filled = gaps.mean(axis=0) < 0.5
    return gaps[:, filled].sum(axis=1) > largest_share * filled.sum()


def in_long_runs(gaps: NDArray[np.bool_], longest: int) -> NDArray[np.bool_]:
    """The gaps of samples × sites that lie in a run of more than `longest`."""
    lengths = gaps.T.astype(np.int32, order="C")
    for site in range(1, len(lengths)):
        lengths[site] *= lengths[site - 1] + 1
    for site in reversed(range(len(lengths) - 1)):
        lengths[site] = np.maximum(lengths[site], lengths[site + 1] * (lengths[site] > 0))
    return longest < lengths.T


def filled_from_columns(codes: NDArray, missing: NDArray[np.bool_], weights: NDArray) -> NDArray:
    """Each missing symbol is drawn from the other samples at its site, as in Barton et al. 2016."""
    codes, rng = codes.copy(), np.random.default_rng(0)
    for column, absent in zip(codes.T, missing.T, strict=True):
        if absent.any() and not absent.all():
            counts = np.bincount(column[~absent], weights[~absent])
            column[absent] = rng.choice(len(counts), absent.sum(), p=counts / counts.sum())
    return codes
