"""Predicted contacts over those of a structure."""

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.report.figures import axes
from ccdca_hpc.report.figures.axes import Scale
from ccdca_hpc.report.figures.drawing import (
    BLUE,
    FAINT,
    INK,
    MUTED,
    ORDINARY,
    SIGNIFICANT,
    Boxes,
    Dots,
    Drawing,
    Lines,
    Text,
)

SIZE, NEAR, FAR = 620, 60, 600


def draw_contact_map(
    numbers: NDArray, pairs: tuple[NDArray, NDArray], distances: NDArray | None, cutoff: float
) -> Drawing:
    """`pairs` index the sites, which are drawn at their `numbers`."""
    scale = Scale(numbers.min() - 0.5, numbers.max() + 0.5, NEAR, FAR)
    at, cell = scale(numbers), (FAR - NEAR) / (scale.high - scale.low)
    drawing = Drawing("Contact map", SIZE, SIZE)
    points = at[np.c_[np.r_[pairs], np.r_[pairs[::-1]]]]
    if distances is None:
        kinds = [(INK, "predicted", points)]
    else:
        contacts = at[np.argwhere(distances < cutoff)]
        drawing.add(Boxes(np.hstack([contacts - cell / 2, contacts + cell / 2]), FAINT))
        found = np.tile(distances[pairs], 2)
        kinds = [
            (BLUE, "predicted contact", points[found < cutoff]),
            (SIGNIFICANT, "no contact", points[found >= cutoff]),
            (ORDINARY, "not in the structure", points[np.isnan(found)]),
        ]
    drawing.add(
        *(Dots(chosen, colour, float(np.clip(cell, 3, 9))) for colour, _, chosen in kinds if len(chosen))
    )
    drawing.add(Lines(np.array([[[NEAR, NEAR], [FAR, NEAR], [FAR, FAR], [NEAR, FAR], [NEAR, NEAR]]]), MUTED))
    step = max(1, int(axes.round_step(scale.high - scale.low, 8)))
    for tick in range(-(-int(numbers.min()) // step) * step, int(numbers.max()) + 1, step):
        place = float(scale(tick))
        drawing.add(
            Text(place, NEAR - 8, str(tick), 11, MUTED, "middle"),
            Text(NEAR - 8, place + 4, str(tick), 11, MUTED, "end"),
        )
    legend = [(colour, meaning) for colour, meaning, chosen in kinds if len(chosen)]
    axes.add_legend(
        drawing, NEAR, 20, legend + ([] if distances is None else [(FAINT, f"within {cutoff:g} Å")])
    )
    return drawing
