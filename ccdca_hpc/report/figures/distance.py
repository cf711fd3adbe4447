"""The score of each listed link against the distance between its loci."""

import numpy as np

from ccdca_hpc.model.loci import UNLINKED
from ccdca_hpc.report.contents import Contents
from ccdca_hpc.report.figures import axes
from ccdca_hpc.report.figures.axes import BOTTOM, LEFT, RIGHT, TOP, Scale
from ccdca_hpc.report.figures.drawing import MUTED, ORDINARY, Dots, Drawing, Text, shortened, text_width
from ccdca_hpc.report.figures.findings import colour_of, legend_of, name_of, target_of

TITLE = "Score against distance"
GRID = 2
"""Links that fall on one cell of so many pixels are one dot."""
FEWEST_MARKED, MOST_MARKED, NAMED = 20, 300, 5
GOLDEN_RATIO = 0.6180339887


def draw_distance(contents: Contents) -> Drawing:
    links, findings, summary = contents.results["links"], contents.results["findings"], contents.summary
    if not len(links["score"]):
        return axes.notice(TITLE, "No links are listed.")
    apart = links["distance"] == UNLINKED
    edge = LEFT + 40 if apart.all() else RIGHT - 100 if apart.any() else RIGHT
    x = Scale(0, max(6.0, float(links["distance"][~apart].max(initial=0))) * 1.02, LEFT, edge)
    y = Scale(0, float(links["score"].max()) * 1.08 or 1, BOTTOM, TOP)
    if apart.all():
        drawing = axes.plot(TITLE, Scale(2, 3, LEFT, edge, logarithmic=True), y, "", "Score", str)
    elif contents.loci.has_positions:
        drawing = axes.plot(TITLE, x, y, "Distance between the loci", "Score", axes.in_bases)
    else:
        drawing = axes.plot(TITLE, x, y, "Distance between the loci, in columns", "Score", axes.plain_number)
    if apart.any():
        drawing.add(Text((edge + 30 + RIGHT) / 2, BOTTOM + 18, "no distance", 11, MUTED, "middle"))

    def points(table: dict, rows: slice) -> np.ndarray:
        distance = table["distance"][rows]
        jitter = (table["index1"][rows] + 0.37 * table["index2"][rows]) * GOLDEN_RATIO % 1
        column = np.where(distance == UNLINKED, edge + 30 + jitter * (RIGHT - edge - 34), x(distance))
        return np.c_[column, y(table["score"][rows])]

    cells = np.zeros((axes.WIDTH // GRID, axes.HEIGHT // GRID), bool)
    cells[tuple((points(links, slice(None)) / GRID).round().astype(int).T)] = True
    drawing.add(Dots(np.argwhere(cells) * GRID, ORDINARY, 3.2))
    line = float(y(summary["significance_threshold"] or np.nan))
    if summary["significance_threshold"]:
        drawing.add(axes.dashed(LEFT, line, RIGHT, line, MUTED))
    marked = points(
        findings, slice(int(np.clip(summary["significant_findings"], FEWEST_MARKED, MOST_MARKED)))
    )
    colours = [colour_of(contents, finding) for finding in range(len(marked))]
    for finding in reversed(range(len(marked))):
        drawing.add(Dots(marked[finding : finding + 1], colours[finding], 7, target_of(contents, finding)))
    _add_names(drawing, contents, marked, line)
    drawing.add(Text(RIGHT, TOP - 4, "large dots lead a finding", 11, MUTED, "end"))
    axes.add_legend(drawing, LEFT, 14, legend_of(contents, set(colours)))
    return drawing


def _add_names(drawing: Drawing, contents: Contents, points: np.ndarray, line: float) -> None:
    """To the right of the dot or else its left. A name that would cover a dot or a name is left out."""
    taken = [(x - 3, x + 3, y) for x, y in points.tolist()]
    for finding, (x, y) in enumerate(points[:NAMED].tolist()):
        name = shortened(name_of(contents, finding), 250, 11)
        width, y = text_width(name, 11), line - 8 if abs(y - line) < 8 else y
        for anchor, at, left in ("start", x + 8, x + 8), ("end", x - 8, x - 8 - width):
            covers = any(
                abs(y - row) < 11 and left < end and start < left + width for start, end, row in taken
            )
            if LEFT < left < axes.WIDTH - width and not covers:
                taken.append((left, left + width, y))
                drawing.add(Text(at, y + 4, name, 11, anchor=anchor))
                break
