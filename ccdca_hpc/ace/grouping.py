"""The connected groups of loci among the top findings of a genome run."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.sites import Floats, Integers

SAME_SITE = 0.8
"""Loci of one block with at least this |correlation| are one site: the data cannot tell them apart."""
SAME_GROUP = 0.4
"""With less than this, neither can stand in for the other, so they connect no findings."""


@dataclass(frozen=True, eq=False)
class Groups:
    """Sites are ordered by group, and groups by their best finding."""

    loci: Integers  # the locus that stands for each site
    group: Integers  # by site
    site_of: Integers  # by locus; −1 for one that is in no group
    sign: Integers  # by locus: −1 if its carriers are those that lack the site's allele

    def __len__(self) -> int:
        return int(self.group.max(initial=-1)) + 1

    def sites(self, group: int) -> Integers:
        return np.flatnonzero(self.group == group)

    def pairs(self) -> Integers:
        return np.argwhere(np.triu(self.group[:, None] == self.group, 1)).astype(np.int32)


def connect(findings: Integers, same_block: NDArray[np.bool_], correlation: Floats, largest: int) -> Groups:
    """From findings × 2 loci, best first. Findings connect through correlated loci of one block.

    A finding that would take a group past `largest` sites is left out.
    """
    site_of, group_of = np.full((2, len(same_block)), -1)  # each named by a locus
    connected = same_block & (np.abs(correlation) >= SAME_GROUP) | np.eye(len(same_block), dtype=bool)
    for number, ends in enumerate(findings):
        sites, groups = site_of.copy(), group_of.copy()
        for end in ends:
            if sites[end] < 0:
                likeness = np.abs(correlation[end]) * (same_block[end] & (groups >= 0))
                sites[end] = likeness.argmax() if likeness.max() >= SAME_SITE else end
                groups[sites[end]] = number if sites[end] == end else groups[sites[end]]
        touched = groups[connected[[*ends, *sites[ends]]].any(axis=0) & (groups >= 0)]
        joined = np.isin(groups, touched)
        if sites[ends[0]] != sites[ends[1]] and joined.sum() <= largest:
            groups[joined] = touched.min()
            site_of, group_of = sites, groups
    loci = np.flatnonzero(group_of >= 0)
    loci = loci[np.argsort(group_of[loci], kind="stable")]
    numbers = np.full(len(same_block) + 1, -1)
    numbers[loci] = np.arange(len(loci))
    sign = np.where(correlation[np.arange(len(site_of)), site_of] < 0, -1, 1)
    return Groups(loci, np.unique(group_of[loci], return_inverse=True)[1], numbers[site_of], sign)
