"""A rooted tree of samples. Nothing here recurses, as trees of clones are thousands of nodes deep."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Phylogeny:
    """Nodes are in preorder: the root is node 0, and each clade is a range."""

    parent: NDArray[np.int64]
    """-1 for the root."""
    length: NDArray[np.float64]
    sample: NDArray[np.int64]
    """-1 for an inner node."""

    @property
    def tips(self) -> NDArray[np.int64]:
        """The samples, in the order in which they are drawn."""
        return self.sample[self.sample >= 0]

    @classmethod
    def from_linkage(cls, linkage: NDArray[np.float64]) -> Self:
        """From SciPy's matrix, whose third column is twice the height of a node."""
        samples = len(linkage) + 1
        children, height = linkage[:, :2].astype(int).tolist(), np.r_[np.zeros(samples), linkage[:, 2] / 2]
        nodes: list[int] = []
        parents, waiting = [], [(2 * samples - 2, -1)]
        while waiting:
            node, above = waiting.pop()
            if node >= samples:
                waiting += [(child, len(nodes)) for child in reversed(children[node - samples])]
            nodes.append(node)
            parents.append(above)
        order, parent = np.array(nodes), np.array(parents)
        return cls(
            parent, height[order[parent.clip(0)]] - height[order], np.where(order < samples, order, -1)
        )

    def pruned(self) -> Self:
        """Without the branches that lead to no sample, or the nodes that are then left with one child."""
        parent, is_tip = self.parent.tolist(), (self.sample >= 0).tolist()
        children = [0] * len(parent)
        for node in range(len(parent) - 1, 0, -1):
            children[parent[node]] += is_tip[node] or children[node] > 0
        kept = np.array(is_tip) | (np.array(children) > 1)
        length, stays = self.length.tolist(), kept.tolist()
        for node, above in enumerate(parent):
            if above >= 0 and not stays[above]:
                parent[node], length[node] = parent[above], length[node] + length[above]
        above = np.array(parent)[kept]
        return type(self)(
            np.where(above < 0, -1, np.cumsum(kept)[above] - 1),
            np.where(above < 0, 0, np.array(length)[kept]),
            self.sample[kept],
        )

    def coordinates(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Each node's distance from the root, and its row: midway between its first and last child."""
        parent, depth = self.parent.tolist(), self.length.tolist()
        for node in range(1, len(parent)):
            depth[node] += depth[parent[node]]
        row = (np.cumsum(self.sample >= 0) - 1.0).tolist()
        first: dict[int, float] = {}
        last: dict[int, float] = {}
        for node in range(len(parent) - 1, -1, -1):
            if node in first:
                row[node] = (first[node] + last[node]) / 2
            first[parent[node]] = row[node]
            last.setdefault(parent[node], row[node])
        return np.array(depth), np.array(row)
