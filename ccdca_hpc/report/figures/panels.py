"""Plots side by side in one figure."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ccdca_hpc.report.figures.axes import HEIGHT, LEFT, WIDTH
from ccdca_hpc.report.figures.drawing import Boxes, Drawing, Shape, Text


def side_by_side(title: str, panels: Sequence[Drawing], columns: int) -> Drawing:
    figure = Drawing(title, WIDTH * columns, HEIGHT * -(-len(panels) // columns))
    for number, panel in enumerate(panels):
        row, column = divmod(number, columns)
        shapes = [*panel.shapes, Text(LEFT, 24, panel.title, 14, bold=True)]
        figure.add(*(_moved(shape, column * WIDTH, row * HEIGHT) for shape in shapes))
    return figure


def _moved(shape: Shape, x: float, y: float) -> Shape:
    if isinstance(shape, Text):
        return replace(shape, x=shape.x + x, y=shape.y + y)
    if isinstance(shape, Boxes):
        return replace(shape, corners=shape.corners + np.array([x, y, x, y]))
    return replace(shape, points=shape.points + np.array([x, y]))
