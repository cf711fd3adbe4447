"""How well a ranked list of links recovers planted pairs."""

import numpy as np
from numpy.typing import NDArray

SAME_FINDING = 3000
"""Links this close at both ends are one finding, and a finding this close to a planted pair has found it."""
FINDINGS = 400


def planted_ranks(links: NDArray[np.int64], planted: NDArray[np.int64]) -> NDArray[np.int64]:
    """The rank of each planted pair among the first findings, or 0. Both hold [pair, 2] positions."""
    ranks = np.zeros(len(planted), np.int64)
    for rank in range(1, FINDINGS + 1):
        if not len(links):
            break
        hits = np.flatnonzero(_near(planted, links[0]) & (ranks == 0))
        ranks[hits[:1]] = rank
        links = links[~_near(links, links[0])]
    return ranks


def average_precision(ranks: NDArray[np.int64]) -> float:
    found = np.sort(ranks[ranks > 0])
    return float((np.arange(1, len(found) + 1) / found).sum() / len(ranks))


def _near(pairs: NDArray[np.int64], pair: NDArray[np.int64]) -> NDArray[np.bool_]:
    return (np.abs(pairs[:, 0] - pair[0]) < SAME_FINDING) & (np.abs(pairs[:, 1] - pair[1]) < SAME_FINDING)
