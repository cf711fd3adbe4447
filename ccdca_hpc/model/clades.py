"""A tree of more samples than one matrix should hold: close relatives first, then one sample for each group."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.kernels import joining, nearest
from ccdca_hpc.model.matches import matches_of
from ccdca_hpc.model.ragged import spans

NEAREST = 8
COLUMNS_AT_ONCE = 2048

Tree = NDArray[np.float64]
"""A SciPy linkage matrix."""


@dataclass(frozen=True)
class Relatives:
    """What is kept of some rows of the matrix of matches."""

    nearest: NDArray[np.int64]
    """[sample, rank]; a sample is among its own nearest."""
    matches: NDArray[np.int64]
    """With those."""
    close: NDArray[np.int64]
    """How many samples match at `enough` loci or more."""
    total: NDArray[np.float64]

    @classmethod
    def find(cls, states: NDArray[np.uint32], among: NDArray, rows: slice, enough: float) -> Self:
        """Samples are numbered by their place in `among`, which indexes the one-hot `states`."""
        left, count = states[among[rows]], len(among)
        best = np.full((len(left), min(NEAREST, count)), -1, np.int64)
        close, total = np.zeros(len(left), np.int64), np.zeros(len(left))
        for span in spans(count, COLUMNS_AT_ONCE):
            block = matches_of(left, states[among[span]])
            # Ties go to the next samples in turn, so that many equal ones do not all choose the same few.
            nearest.add_block(block, rows.start, span.start, count, enough, best, close, total)
        matches, ahead = np.divmod(best, count)
        return cls((np.arange(rows.start, rows.stop)[:, None] - ahead - 1) % count, matches, close, total)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def groups(self, count: int, largest: int) -> list[NDArray[np.int64]]:
        """Join the closest samples first, until `count` groups are left or no near relatives are."""
        from scipy.cluster.hierarchy import DisjointSet  # SciPy is slow to load

        samples, width = self.nearest.shape
        sets, edges = DisjointSet(range(samples)), np.argsort(-self.matches.ravel(), kind="stable")
        for one, other in zip((edges // width).tolist(), self.nearest.ravel()[edges].tolist(), strict=True):
            if sets.n_subsets <= count:
                break
            if sets.subset_size(one) + sets.subset_size(other) <= largest:
                sets.merge(one, other)
        return sorted((np.array(sorted(group)) for group in sets.subsets()), key=lambda group: int(group[0]))


def upgma(matches: NDArray[np.float32]) -> Tree:
    """On the number of differing loci."""
    samples = len(matches)
    distances, joins = (
        np.subtract(matches[0, 0], matches, dtype=np.float64, order="C"),
        np.empty((samples - 1, 3)),
    )
    joining.join_nearest(distances, np.arange(samples), np.empty(samples, np.int64), np.ones(samples), joins)
    reached, parents, sizes, tree = list(range(samples)), dict[int, int](), [1] * samples, []

    def clade_of(sample: int) -> int:
        while reached[sample] in parents:
            reached[sample] = parents[reached[sample]]
        return reached[sample]

    for one, other, height in joins[np.argsort(joins[:, 2], kind="stable")].tolist():
        left, right = sorted((clade_of(int(one)), clade_of(int(other))))
        parents[left] = parents[right] = len(sizes)
        sizes.append(sizes[left] + sizes[right])
        tree.append((left, right, height, sizes[-1]))
    return np.array(tree, np.float64).reshape(-1, 4)


def resolve(states: NDArray[np.uint32]) -> tuple[Tree, int]:
    """The tree of a group, and its most typical sample."""
    matches = matches_of(states, states)
    return upgma(matches), int(matches.sum(1, dtype=np.float64).argmax())


def graft(top: Tree, groups: Sequence[NDArray[np.int64]], trees: Sequence[Tree]) -> Tree:
    """Put the tree of each group in the place of a leaf of `top`. No node is left lower than its children."""
    samples = sum(map(len, groups))
    joins: list[tuple[int, int]] = []
    heights, sizes = [0.0] * samples, [1] * samples

    def add(tree: Tree, nodes: list[int]) -> int:
        for first, second, height, _ in tree.tolist():
            left, right = nodes[int(first)], nodes[int(second)]
            nodes.append(len(heights))
            joins.append((left, right))
            heights.append(max(height, heights[left], heights[right]))
            sizes.append(sizes[left] + sizes[right])
        return nodes[-1]

    add(top, [add(tree, group.tolist()) for tree, group in zip(trees, groups, strict=True)])
    order = np.argsort(heights[samples:], kind="stable")
    renumbered = np.r_[:samples, samples + np.argsort(order)]
    return np.c_[renumbered[np.array(joins)], heights[samples:], sizes[samples:]][order]
