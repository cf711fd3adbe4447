"""Plots of a model's statistics against the data's."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ccdca_hpc.store.results import Results, Table

SCATTERS = {
    "frequencies": "Frequencies",
    "connected_pairs": "Connected two-point correlations",
    "connected_triples": "Connected three-point correlations",
}
MODEL, DATA = "#0072b2", "#333333"
GRID = 600
PANEL_INCHES = 3.3


def draw_check(checks: Mapping[str, Results], path: Path) -> None:
    """A row of panels for each named result of `check`."""
    first = next(iter(checks.values()))
    scatters = [name for name in SCATTERS if len(first.tables.get(name, {}).get("data", ()))]
    columns = len(scatters) + ("distances" in first.tables) + 1
    figure = Figure((PANEL_INCHES * columns, PANEL_INCHES * len(checks)), layout="constrained")
    rows = figure.subplots(len(checks), columns, squeeze=False)
    for row, (label, results) in zip(rows, checks.items(), strict=True):
        for axes, name in zip(row, scatters, strict=False):
            _scatter(axes, results[name], results.summary["pearson"][name])
            axes.set(xlabel="data", ylabel=label)
            axes.set_title(SCATTERS[name], fontsize=10)
        if "distances" in results.tables:
            _distances(row[-2], results["distances"], label)
        _errors(row[-1], results)
    figure.savefig(path, dpi=110)


def _scatter(axes: Axes, table: Table, correlation: float | None) -> None:
    points = np.array([table["data"], table["model"]], float)
    low, high = points.min(), points.max()
    # Of the points that would cover each other, one is enough.
    cells = ((points - low) / (high - low or 1) * GRID).astype(np.int64)
    shown = np.unique(cells[0] * (GRID + 1) + cells[1], return_index=True)[1]
    axes.plot([low, high], [low, high], color=DATA, linewidth=0.7)
    axes.plot(*points[:, shown], ".", color=MODEL, markersize=3)
    axes.locator_params(nbins=4)
    if correlation is not None:
        axes.text(0.04, 0.92, f"r = {correlation:.3f}", transform=axes.transAxes)


def _distances(axes: Axes, table: Table, label: str) -> None:
    for name, style, colour in (("data", "o", DATA), ("model", "-", MODEL)):
        shares = np.where(table[name] > 0, table[name], np.nan)
        axes.semilogy(
            table["k"], shares, style, color=colour, markersize=3, label=label if name == "model" else name
        )
    axes.set(xlabel="k, sites that differ from the consensus", ylabel="P(k)")
    axes.legend(frameon=False)


def _errors(axes: Axes, results: Results) -> None:
    estimate, low, high = (np.array(results.summary[f"errors{end}"]) for end in ("", "_at_least", "_at_most"))
    names = ["$ε_p$", "$ε_c$", "$ε_{max}$"]
    axes.errorbar(names, estimate, [estimate - low, high - estimate], fmt="o", color=MODEL, capsize=4)
    for name, value in enumerate(estimate):
        axes.annotate(f"{value:.3g}", (name, value), xytext=(7, -3), textcoords="offset points")
    axes.axhline(1, color=DATA, linewidth=0.7)
    axes.set(
        yscale="log", xlim=(-0.5, 2.7), ylim=(np.clip(estimate.min() / 3, 1e-3, 0.3), max(3, 2 * high.max()))
    )
    axes.set_title(f"Errors: {results.summary['verdict']}", fontsize=10)
