"""How samples are related: their matches, weights and tree."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.clades import Relatives, Tree, upgma
from ccdca_hpc.model.filters import ROUNDING
from ccdca_hpc.model.phylogeny import Phylogeny


@dataclass(frozen=True)
class Population:
    """Samples are in the order of their tree's leaves, so that every clade is a range."""

    order: NDArray[np.int64]
    """Each sample's place among those that this was made from."""
    matches: NDArray[np.float32] | None
    """Only if they were counted over all loci."""
    weights: NDArray[np.float64]
    tree: Tree
    """UPGMA on the number of differing loci."""
    similarity: NDArray[np.float64]
    """The share of loci at which each sample matches the average sample."""

    @classmethod
    def from_matches(cls, matches: NDArray[np.float32], samples: NDArray[np.int64], identity: float) -> Self:
        """Of the given samples, which break ties by their order.

        A weight is 1 over the number of samples that match in at least the share `identity` of loci.
        """
        loci = float(matches[0, 0])
        chosen = matches if len(samples) == len(matches) else matches[samples].take(samples, 1)
        leaves, tree = _by_leaves(upgma(chosen))
        chosen = chosen[leaves]
        for row in chosen:  # in place, since fresh memory costs more than the moves
            row[:] = row[leaves]
        neighbours = (chosen >= enough_matches(identity, loci)).sum(1)
        return cls(samples[leaves], chosen, 1 / neighbours, tree, chosen.mean(1, dtype=np.float64) / loci)

    @classmethod
    def from_relatives(cls, relatives: Relatives, tree: Tree, loci: int) -> Self:
        leaves, tree = _by_leaves(tree)
        return cls(
            leaves, None, 1 / relatives.close[leaves], tree, relatives.total[leaves] / len(leaves) / loci
        )

    def extended(self, factor: float) -> Self:
        """From the loci that were compared to `factor` times as many."""
        return replace(self, matches=None, tree=self.tree * [1, 1, factor, 1])


def enough_matches(identity: float, loci: float) -> float:
    return np.ceil(identity * loci - ROUNDING)


def distinct_samples(matches: NDArray[np.float32], preference: NDArray[np.int64]) -> NDArray[np.int64]:
    """Of each set of identical samples, the one with the lowest `preference`."""
    ranked = np.argsort(preference)
    return np.unique(ranked[(matches == matches[0, 0])[:, ranked].argmax(1)])


def _by_leaves(tree: Tree) -> tuple[NDArray[np.int64], Tree]:
    leaves = Phylogeny.from_linkage(tree).tips
    renumbered = np.concatenate([np.argsort(leaves), len(leaves) + np.arange(len(tree))])
    return leaves, np.c_[renumbered[tree[:, :2].astype(int)], tree[:, 2:]]
