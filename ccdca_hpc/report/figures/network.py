"""The best gene pairs as a network."""

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.report.contents import Contents
from ccdca_hpc.report.figures import axes
from ccdca_hpc.report.figures.drawing import FAINT, INK, MUTED, Boxes, Drawing, Lines, Target, Text, shortened
from ccdca_hpc.report.figures.findings import colour_of, legend_of

TITLE = "Gene network"
PAIRS = 25
WIDTH, MARGIN = 1160, 12
NODE = np.array([142, 34])
CELL = np.array([156, 48])
"""A node with the space that it keeps clear."""
EDGE = np.array([180, 84])
BETWEEN_GROUPS = np.array([36, 6])
ROUNDS = 60


def draw_network(contents: Contents) -> Drawing:
    pairs = {column: values[:PAIRS] for column, values in contents.results["gene_pairs"].items()}
    if not len(pairs["score"]):
        return axes.notice(TITLE, "No gene pairs are listed.")
    genes, edges = np.unique(np.c_[pairs["gene_index1"], pairs["gene_index2"]], return_inverse=True)
    edges = edges.reshape(-1, 2)
    centres = _arrange(edges, len(genes))
    width, height = centres.max(0) + CELL / 2 + MARGIN
    drawing = Drawing(TITLE, max(700, int(width)), int(height) + 20)
    titles = [contents.gene_titles[gene] for gene in genes.tolist()]
    colours = [colour_of(contents, finding - 1) for finding in pairs["finding"].tolist()]
    for row, (one, other) in reversed(list(enumerate(edges.tolist()))):
        target = Target("gene_pairs", row, f"Gene pair {row + 1}: {titles[one]} – {titles[other]}")
        strength = float(pairs["score"][row] / pairs["score"][0])
        drawing.add(Lines(centres[None, [one, other]], colours[row], 1 + 5 * strength**2, target))
    drawing.add(Boxes(np.hstack([centres - NODE / 2, centres + NODE / 2]), FAINT))
    for (x, y), title, product in zip(
        centres.tolist(), titles, contents.genes.product[genes].tolist(), strict=True
    ):
        drawing.add(
            Text(
                x,
                y + (-2 if product else 4),
                shortened(title, NODE[0] + 16, 12),
                12,
                INK,
                "middle",
                bold=True,
            )
        )
        if product:
            drawing.add(Text(x, y + 11, shortened(product, NODE[0] - 6, 10), 10, MUTED, "middle"))
    axes.add_legend(drawing, MARGIN, drawing.height - 8, legend_of(contents, set(colours)))
    return drawing


def _arrange(edges: NDArray, nodes: int) -> NDArray[np.float64]:
    """Each connected group is laid out alone. Groups then fill rows, in the order of their best pair."""
    degree = np.bincount(edges.ravel(), minlength=nodes)
    apart = np.where(np.eye(nodes), 0, np.inf)
    apart[tuple(edges.T)] = apart[tuple(edges.T[::-1])] = 1 + 0.07 * (degree[edges].max(1) - 1)
    for via in range(nodes):
        apart = np.minimum(apart, apart[:, via, None] + apart[via])
    groups = dict.fromkeys(tuple(np.flatnonzero(np.isfinite(apart[node]))) for node in edges[:, 0])
    centres, taken = np.zeros((nodes, 2)), np.empty((0, 4))
    for group in map(list, groups):
        points = _separated(_embedded(apart[np.ix_(group, group)]) * EDGE)
        points -= points.min(0) - CELL / 2
        size = points.max(0) + CELL / 2 + BETWEEN_GROUPS
        corner = _free_corner(taken, size)
        centres[group], taken = points + corner + MARGIN, np.vstack([taken, [*corner, *(corner + size)]])
    return centres


def _free_corner(taken: NDArray, size: NDArray) -> NDArray[np.float64]:
    """The highest, then leftmost, place for a box among those taken."""
    places = (np.array([x, y]) for y in sorted({0, *taken[:, 3]}) for x in sorted({0, *taken[:, 2]}))
    return next(
        corner
        for corner in places
        if (corner[0] == 0 or corner[0] + size[0] <= WIDTH)
        and not ((corner < taken[:, 2:]) & (taken[:, :2] < corner + size)).all(1).any()
    )


def _embedded(apart: NDArray) -> NDArray[np.float64]:
    """Points whose distances come near those given, by stress majorisation (Gansner, Koren and North 2004)."""
    if len(apart) == 2:
        return np.array([[0.0, 0], [1, 0]])
    angles = np.argsort(np.argsort(apart[apart.sum(1).argmax()], kind="stable")) * 2.4
    points = np.c_[apart[apart.sum(1).argmax()], 0.5 * np.sin(angles)]
    weights = 1 / np.where(apart > 0, apart, np.inf) ** 2
    inverse = np.linalg.pinv(np.diag(weights.sum(1)) - weights, hermitian=True)
    for _ in range(ROUNDS):
        offsets = points[:, None] - points
        pull = weights * apart / np.maximum(np.linalg.norm(offsets, axis=2), 1e-9)
        points = inverse @ (pull[:, :, None] * offsets).sum(1)
    return points


def _separated(points: NDArray) -> NDArray[np.float64]:
    """Overlapping nodes push each other up and down."""
    later = np.sign(np.arange(len(points))[:, None] - np.arange(len(points)))
    for _ in range(ROUNDS):
        offsets = points[:, None] - points
        overlap = (
            (CELL[1] - np.abs(offsets[:, :, 1])).clip(0) * (np.abs(offsets[:, :, 0]) < CELL[0]) * (later != 0)
        )
        if overlap.max() < 1:
            break
        points[:, 1] += (np.sign(offsets[:, :, 1] + 1e-6 * later) * overlap).sum(1) / 2
    return points
