"""The tree, with the alleles of the best findings beside it. The page draws the same for any chosen link."""

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.phylogeny import Phylogeny
from ccdca_hpc.model.planes import MISSING
from ccdca_hpc.report.contents import Contents
from ccdca_hpc.report.figures.axes import add_legend
from ccdca_hpc.report.figures.drawing import BLUE, FAINT, INK, MUTED, Boxes, Drawing, Lines, Text, shortened
from ccdca_hpc.report.figures.findings import ends_of

TREE_WIDTH, TREE_HEIGHT = 220, 420
LEFT, TOP, STRIP, FINDINGS = 10, 130, 22, 6
ALLELE_COLOURS = (FAINT, BLUE, "#e69f00", "#009e73")
"""The major allele, the minor one, the third, and any rarer."""
MISSING_COLOUR = INK


def branches(tree: Phylogeny) -> NDArray[np.float64]:
    """[branch, point, (x, y)], in a box of the tree's size. Branches that look the same are drawn once."""
    depth, row = tree.coordinates()
    x, y = depth * (TREE_WIDTH / (depth.max() or 1)), (row + 0.5) * (TREE_HEIGHT / len(tree.tips))
    above = tree.parent[1:]
    corners = np.unique((np.c_[x[above], y[above], x[1:], y[1:]] * 3).round(), axis=0) / 3
    return corners[:, [0, 1, 0, 3, 2, 3]].reshape(-1, 3, 2)


def draw_alleles(contents: Contents) -> Drawing:
    stored, tips = contents.results["calls"]["index"], contents.tree.tips
    drawing = Drawing("Alleles of the best findings beside the tree", 600, TOP + TREE_HEIGHT + 34)
    drawing.add(Lines(branches(contents.tree) + np.array([LEFT, TOP]), MUTED, 0.6))
    for finding in range(min(FINDINGS, len(contents.results["findings"]["q"]))):
        ends = ends_of(contents, finding)
        if not np.isin(ends, stored).all():
            continue
        left = LEFT + TREE_WIDTH + 14 + finding * (2 * STRIP + 14)
        states = contents.calls.take(np.searchsorted(stored, ends)).states()[:, tips]
        for locus, calls, x in zip(ends, states, (left, left + STRIP + 2), strict=True):
            title = shortened(contents.describe(locus)[0], TOP - 24, 11)
            drawing.add(*_strip(calls, x), Text(x + 15, TOP - 6, title, 11, turned=True))
        drawing.add(Text(left + STRIP, 14, str(finding + 1), 12, INK, "middle", bold=True))
    drawing.add(Text(LEFT + TREE_WIDTH, 14, "Finding", 12, INK, "end", bold=True))
    meanings = "major allele", "minor allele", "third", "rarer", "missing"
    add_legend(
        drawing,
        LEFT,
        drawing.height - 10,
        list(zip((*ALLELE_COLOURS, MISSING_COLOUR), meanings, strict=True)),
    )
    return drawing


def _strip(calls: NDArray[np.uint8], left: float) -> list[Boxes]:
    """Runs of equal calls, on a ground of the major allele's colour."""
    shade = np.where(
        calls == MISSING, len(ALLELE_COLOURS), np.minimum(calls, len(ALLELE_COLOURS) - 1)
    ).astype(int)
    edges = np.flatnonzero(np.diff(shade, prepend=-1, append=-1))
    rows = TOP + edges * (TREE_HEIGHT / len(calls))
    corners = np.c_[np.full(len(rows) - 1, left), rows[:-1], np.full(len(rows) - 1, left + STRIP), rows[1:]]
    colours = *ALLELE_COLOURS, MISSING_COLOUR
    ground = Boxes(np.array([[left, TOP, left + STRIP, TOP + TREE_HEIGHT]]), colours[0])
    return [ground, *(Boxes(corners[shade[edges[:-1]] == n], colours[n]) for n in np.setdiff1d(shade, 0))]
