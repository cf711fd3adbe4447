"""Which clusters to try next, given those that were selected."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.sites import Integers

Keys = NDArray[np.uint64]


@cache
def site_keys(site_count: int) -> Keys:
    """A cluster is known by the sum of its sites' random keys (Zobrist 1970).

    Among ten million clusters of one size, two share a key with a probability of 3e-6.
    """
    return np.random.PCG64(0).random_raw(site_count)


def cluster_keys(members: Integers, site_count: int) -> Keys:
    return site_keys(site_count)[members].sum(axis=-1)


def faces_of(members: Integers) -> Integers:
    """Clusters × k × (k − 1): each cluster without its first site, without its second, and so on."""
    size = members.shape[1]
    return members[:, np.nonzero(~np.eye(size, dtype=bool))[1].reshape(size, size - 1)]


def larger_clusters(selected: Integers, site_count: int, required: int) -> Integers:
    """The sets of k + 1 sites that contain at least `required` of the selected sets of k.

    The counting rule of the supplement to Barton et al. 2016: each selected cluster is extended by every
    site, and a candidate is accepted if it is formed often enough. Its sites must then occur in at least
    `required` − 1 selected clusters and its pairs in `required` − 2, which rules out most extensions.
    """
    counts = np.zeros(site_count * site_count, np.int64)
    for column in selected.T:
        counts += np.bincount((column[:, None] * site_count + selected).ravel(), minlength=len(counts))
    together = counts.reshape(site_count, site_count)
    partners = (together >= required - 2) & (together.diagonal() >= required - 1)
    np.fill_diagonal(partners, False)
    allowed = partners[selected[:, 0]]
    for column in selected.T[1:]:
        allowed &= partners[column]
    cluster, site = np.nonzero(allowed)
    keys = cluster_keys(selected, site_count)[cluster] + site_keys(site_count)[site]
    order = np.argsort(keys)
    firsts = np.flatnonzero(np.diff(keys[order], prepend=~keys[order[:1]]))
    accepted = order[firsts[np.diff(firsts, append=len(keys)) >= required]]
    return np.sort(np.column_stack([selected[cluster[accepted]], site[accepted]]), axis=1).astype(np.int32)
