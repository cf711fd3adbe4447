"""How correlation falls with distance, and where linkage is taken to end."""

import numpy as np

from ccdca_hpc.report.contents import Contents
from ccdca_hpc.report.figures import axes
from ccdca_hpc.report.figures.axes import BOTTOM, LEFT, RIGHT, TOP, Scale
from ccdca_hpc.report.figures.drawing import BLUE, INK, MUTED, Dots, Drawing, Lines, Text

TITLE = "Linkage decay"
CURVES = (
    ("r2", MUTED, "across samples"),
    ("tree_r2", BLUE, "between sister clades, which discounts ancestry"),
)


def draw_decay(contents: Contents) -> Drawing:
    decay, linkage = contents.results["decay"], contents.summary["linkage_distance"]
    if len(decay["distance"]) < 2:
        return axes.notice(TITLE, "Too few pairs of loci have a distance to show a decay.")
    x = Scale(
        max(1, decay["distance"][0] / 1.3), max(decay["distance"][-1], linkage) * 1.3, LEFT, RIGHT, True
    )
    y = Scale(0, max(decay["r2"].max(), decay["tree_r2"].max()) * 1.08 or 1, BOTTOM, TOP)
    unit = axes.in_bases if contents.loci.has_positions else axes.plain_number
    label = "Distance between the loci" + ("" if contents.loci.has_positions else ", in columns")
    drawing = axes.plot(TITLE, x, y, label, "Mean r²", unit)
    for column, colour, _ in CURVES:
        points = np.c_[x(decay["distance"].clip(1)), y(decay[column])]
        drawing.add(Lines(points[None], colour, 2), Dots(points, colour, 5))
    if linkage:
        at = float(x(linkage))
        left = at > (LEFT + RIGHT) / 2
        drawing.add(axes.dashed(at, TOP, at, BOTTOM, INK))
        drawing.add(
            Text(
                at + (-6 if left else 6),
                TOP + 12,
                f"linkage distance: {unit(linkage)}",
                anchor="end" if left else "start",
            )
        )
    axes.add_legend(drawing, LEFT, 14, [(colour, meaning) for _, colour, meaning in CURVES])
    return drawing
