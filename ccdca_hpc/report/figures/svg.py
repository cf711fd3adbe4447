"""Drawings as SVG, in which text stays text."""

from ccdca_hpc.report.figures.drawing import PAPER, Boxes, Curve, Dots, Drawing, Lines, Shape, Text
from ccdca_hpc.report.markup import escaped

FONTS = "Roboto, Helvetica, Arial, sans-serif"


def to_svg(drawing: Drawing) -> str:
    size = f'width="{drawing.width}" height="{drawing.height}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {drawing.width} {drawing.height}" '
            f'role="img" aria-label="{escaped(drawing.title)}" font-family="{FONTS}" stroke-linejoin="round">',
            f'<rect {size} fill="{PAPER}"/>',
            *map(_element, drawing.shapes),
            "</svg>\n",
        ]
    )


def path_data(shape: Lines | Curve | Dots) -> str:
    if isinstance(shape, Dots):
        template = "M%g %gh0"
    elif isinstance(shape, Curve):
        return "M{:g} {:g}Q{:g} {:g} {:g} {:g}".format(*shape.points.round(1).ravel().tolist())
    else:
        template = "M" + " ".join(["%g %g"] * shape.points.shape[1])
    return template * len(shape.points) % tuple(shape.points.round(1).ravel().tolist())


def _element(shape: Shape) -> str:
    if isinstance(shape, Text):
        place = f"{shape.x:.1f} {shape.y:.1f}"
        style = ' font-weight="bold"' * shape.bold + f' transform="rotate(-90 {place})"' * shape.turned
        return (
            f'<text x="{shape.x:.1f}" y="{shape.y:.1f}" font-size="{shape.size}" fill="{shape.colour}" '
            f'text-anchor="{shape.anchor}"{style}>{escaped(shape.text)}</text>'
        )
    if isinstance(shape, Boxes):
        corners = shape.corners.round(2)[:, [0, 1, 2, 3, 0]].ravel().tolist()
        return f'<path fill="{shape.colour}" d="{"M%g %gH%gV%gH%gz" * len(shape.corners) % tuple(corners)}"/>'
    cap = ' stroke-linecap="round"' * isinstance(shape, Dots)
    path = f'<path fill="none" stroke="{shape.colour}" stroke-width="{shape.width:.3g}"{cap} d="{path_data(shape)}"'
    if target := shape.target:
        row = f'data-table="{target.table}" data-row="{target.row}"'
        return f"{path} {row}><title>{escaped(target.title)}</title></path>"
    return f"{path}/>"
