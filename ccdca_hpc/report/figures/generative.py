"""A model's statistics against the data's."""

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.report.figures import axes
from ccdca_hpc.report.figures.axes import BOTTOM, LEFT, RIGHT, TOP, Scale
from ccdca_hpc.report.figures.drawing import BLUE, INK, MUTED, Dots, Drawing, Lines, Text
from ccdca_hpc.store.results import Results, Table

SCATTERS = {
    "frequencies": "Frequencies",
    "connected_pairs": "Connected two-point correlations",
    "connected_triples": "Connected three-point correlations",
}
ERROR_NAMES = {1: "frequencies", 2: "connected correlations", 3: "maximum"}


def check_panels(results: Results, label: str = "Model") -> list[Drawing]:
    """Of the results of `check`."""
    panels = [
        scatter(title, results[name]["data"], results[name]["model"], "Data", label)
        for name, title in SCATTERS.items()
        if len(results.tables.get(name, {}).get("data", ()))
    ]
    if "distances" in results.tables:
        panels.append(_distances(results["distances"], label))
    return [*panels, _errors(results)]


def scatter(title: str, first: NDArray, second: NDArray, x_label: str, y_label: str) -> Drawing:
    """Two sets of values that should be equal."""
    low, high = float(min(first.min(), second.min(), 0)), float(max(first.max(), second.max(), 1e-6))
    x, y = Scale(low, high, LEFT, RIGHT), Scale(low, high, BOTTOM, TOP)
    drawing = axes.plot(title, x, y, x_label, y_label, axes.plain_number)
    covered = np.zeros((axes.WIDTH, axes.HEIGHT), bool)  # one dot for each pixel, however many points
    covered[x(first).round().astype(int), y(second).round().astype(int)] = True
    drawing.add(axes.line(LEFT, BOTTOM, RIGHT, TOP, MUTED), Dots(np.argwhere(covered), BLUE, 3.5))
    if np.ptp(first) and np.ptp(second):
        drawing.add(Text(LEFT + 10, TOP + 18, f"r = {np.corrcoef(first, second)[0, 1]:.3f}", 13))
    return drawing


def _distances(table: Table, label: str) -> Drawing:
    shares = np.r_[table["data"], table["model"]]
    x, y = Scale(0, table["k"][-1], LEFT, RIGHT), Scale(shares[shares > 0].min() / 2, 1, BOTTOM, TOP, True)
    drawing = axes.plot(
        "Distance from the consensus", x, y, "k, the number of sites that differ", "P(k)", axes.plain_number
    )
    data, model = (np.c_[x(table["k"][p > 0]), y(p[p > 0])] for p in (table["data"], table["model"]))
    drawing.add(Dots(data, INK, 6), Lines(model[None], BLUE, 2), Dots(model, BLUE, 3))
    axes.add_legend(drawing, RIGHT - 220, 24, [(INK, "Data"), (BLUE, label)])
    return drawing


def _errors(results: Results) -> Drawing:
    estimate, low, high = (np.array(results.summary[f"errors{end}"]) for end in ("", "_at_least", "_at_most"))
    x, y = Scale(0.4, 3.6, LEFT, RIGHT), Scale(0.01, max(10, 2 * high.max()), BOTTOM, TOP, True)
    title = f"Errors, with the range that Monte Carlo noise allows: {results.summary['verdict']}"
    drawing = axes.plot(
        title, x, y, "", "In units of sampling error", lambda tick: ERROR_NAMES.get(int(tick), "")
    )
    drawing.add(axes.dashed(LEFT, float(y(1)), RIGHT, float(y(1)), INK))
    rows = y(np.array([estimate, low, high]).clip(y.low)).T
    for column, value, (row, bottom, top) in zip(x(list(ERROR_NAMES)), estimate, rows, strict=True):
        drawing.add(axes.line(column, bottom, column, top, BLUE, 2), Dots(np.array([[column, row]]), BLUE, 9))
        drawing.add(Text(column + 10, row + 4, axes.plain_number(value), 13))
    return drawing
