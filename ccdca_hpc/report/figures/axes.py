"""Scales, ticks and legends."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ccdca_hpc.report.figures.drawing import FAINT, MUTED, Dots, Drawing, Lines, Text, text_width

WIDTH, HEIGHT = 600, 380
LEFT, RIGHT, TOP, BOTTOM = 62, WIDTH - 24, 40, HEIGHT - 48


def round_step(extent: float, most: int) -> float:
    """The least of 1, 2 or 5 times a power of ten that divides `extent` into at most `most` steps."""
    power = 10.0 ** math.floor(math.log10(extent / most))
    return next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor * most >= extent)


def in_bases(number: float) -> str:
    for unit, name in ((1e6, "Mb"), (1e3, "kb")):
        if number >= unit:
            return f"{number / unit:.4g} {name}"
    return f"{number:.0f} bp" if number else "0"


def plain_number(number: float) -> str:
    return f"{number:,.0f}" if number >= 1000 else f"{number:.3g}"


@dataclass(frozen=True)
class Scale:
    """From values to pixels."""

    low: float
    high: float
    first: float
    last: float
    logarithmic: bool = False

    def __call__(self, values: ArrayLike) -> NDArray[np.float64]:
        warp = np.log if self.logarithmic else np.asarray
        low, high = warp([self.low, self.high])
        return self.first + (warp(values) - low) / (high - low) * (self.last - self.first)

    def ticks(self) -> list[float]:
        if self.logarithmic:
            return [10.0**n for n in range(math.ceil(math.log10(self.low)), int(math.log10(self.high)) + 1)]
        step = round_step(self.high - self.low, 6)
        return [step * n for n in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]


def plot(
    title: str, x: Scale, y: Scale, x_label: str, y_label: str, x_text: Callable[[float], str]
) -> Drawing:
    """An empty plot, with its grid and labels."""
    drawing = Drawing(title, WIDTH, HEIGHT)
    for tick in y.ticks():
        row = float(y(tick))
        drawing.add(
            line(LEFT, row, RIGHT, row, FAINT), Text(LEFT - 8, row + 4, plain_number(tick), 11, MUTED, "end")
        )
    for tick in x.ticks():
        column = float(x(tick))
        drawing.add(line(column, BOTTOM, column, BOTTOM + 5, MUTED))
        drawing.add(Text(column, BOTTOM + 18, x_text(tick), 11, MUTED, "middle"))
    drawing.add(
        line(LEFT, BOTTOM, RIGHT, BOTTOM, MUTED),
        Text((LEFT + RIGHT) / 2, HEIGHT - 8, x_label, anchor="middle"),
        Text(14, (TOP + BOTTOM) / 2, y_label, anchor="middle", turned=True),
    )
    return drawing


def line(x1: float, y1: float, x2: float, y2: float, colour: str, width: float = 1) -> Lines:
    return Lines(np.array([[[x1, y1], [x2, y2]]]), colour, width)


def dashed(x1: float, y1: float, x2: float, y2: float, colour: str) -> Lines:
    dashes = int(math.hypot(x2 - x1, y2 - y1) / 8) + 1
    return Lines(np.linspace([x1, y1], [x2, y2], 2 * dashes).reshape(dashes, 2, 2), colour)


def add_legend(drawing: Drawing, x: float, y: float, entries: Sequence[tuple[str, str]]) -> None:
    """One row of colours and their meanings."""
    for colour, meaning in entries:
        drawing.add(Dots(np.array([[x + 5, y - 4]]), colour, 10), Text(x + 15, y, meaning, 12, MUTED))
        x += text_width(meaning, 12) + 28


def notice(title: str, message: str) -> Drawing:
    """In the place of a figure that has nothing to show."""
    return Drawing(title, WIDTH, 80, [Text(WIDTH / 2, 45, message, 13, MUTED, "middle")])
