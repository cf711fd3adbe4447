"""A trait's score at every locus, along the genome."""

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.loci import Loci
from ccdca_hpc.report.figures import axes
from ccdca_hpc.report.figures.axes import BOTTOM, LEFT, RIGHT, TOP, Scale
from ccdca_hpc.report.figures.drawing import (
    BLUE,
    MUTED,
    SIGNIFICANT,
    Dots,
    Drawing,
    Text,
    shortened,
    text_width,
)


def draw_manhattan(trait: str, loci: Loci, scores: NDArray, peaks: dict[int, str]) -> Drawing:
    """Sequences lie end to end, in alternating colours. `peaks` names some loci, best first."""
    is_gene = np.array([replicon.is_gene for replicon in loci.replicons])
    lengths = np.array(
        [r.length or last for r, last in zip(loci.replicons, loci.last_positions(), strict=True)]
    )
    lengths[is_gene] = max(1, lengths[~is_gene].sum() // len(loci))
    along = (np.cumsum(lengths) - lengths)[loci.replicon] + np.where(is_gene[loci.replicon], 0, loci.position)
    x, y = (
        Scale(0, max(6.0, float(lengths.sum())), LEFT, RIGHT),
        Scale(0, float(scores.max()) * 1.1 or 1, BOTTOM, TOP),
    )
    place = ("Position", axes.in_bases) if loci.has_positions else ("Column", axes.plain_number)
    drawing = axes.plot(trait, x, y, place[0], "Score", place[1])
    points = np.c_[x(along), y(scores)]
    for parity, colour in enumerate((BLUE, MUTED)):
        pixels = np.zeros((axes.WIDTH, axes.HEIGHT), bool)
        pixels[tuple(points[loci.replicon % 2 == parity].round().astype(int).T)] = True
        drawing.add(Dots(np.argwhere(pixels), colour, 2.4))
    drawing.add(Text(LEFT, 20, shortened(trait, RIGHT - LEFT, 14), 14, bold=True))
    taken: list[tuple[float, float, float]] = []
    for locus, name in peaks.items():
        (column, row), name = points[locus].tolist(), shortened(name, 180, 11)
        half = text_width(name, 11) / 2
        middle = min(max(column, LEFT + half), RIGHT - half)
        drawing.add(Dots(points[locus : locus + 1], SIGNIFICANT, 6))
        if not any(abs(row - other) < 13 and abs(middle - at) < half + reach for at, reach, other in taken):
            taken.append((middle, half, row))
            drawing.add(Text(middle, row - 7, name, 11, anchor="middle"))
    return drawing
