"""How samples are related: their matches, weights and tree."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from ccdca_hpc.model.filters import ROUNDING


@dataclass(frozen=True)
class Population:
    """Samples are in the order of their tree's leaves, so that every clade is a range."""

    order: NDArray[np.int64]
    """Each sample's place in the matrix that this was made from."""
    matches: NDArray[np.float32]
    weights: NDArray[np.float64]
    tree: NDArray[np.float64]
    """UPGMA on the number of differing loci, as a SciPy linkage matrix."""

    @classmethod
    def from_matches(cls, matches: NDArray[np.float32], samples: NDArray[np.int64], identity: float) -> Self:
        """Of the given samples, which break ties by their order.

        A weight is 1 over the number of samples that match in at least the share `identity` of loci.
        """
        loci = float(matches[0, 0])
        chosen = matches if len(samples) == len(matches) else matches[samples].take(samples, 1)
        tree = linkage(loci - squareform(chosen, checks=False), "average")
        leaves = leaves_list(tree)
        renumbered = np.concatenate([np.argsort(leaves), len(leaves) + np.arange(len(tree))])
        tree[:, :2] = renumbered[tree[:, :2].astype(int)]
        chosen = chosen[leaves].take(leaves, 1)
        neighbours = (chosen >= np.ceil(identity * loci - ROUNDING)).sum(1)
        return cls(samples[leaves], chosen, 1 / neighbours, tree)


def distinct_samples(matches: NDArray[np.float32], preference: NDArray[np.int64]) -> NDArray[np.int64]:
    """Of each set of identical samples, the one with the lowest `preference`."""
    ranked = np.argsort(preference)
    return np.unique(ranked[(matches == matches[0, 0])[:, ranked].argmax(1)])
