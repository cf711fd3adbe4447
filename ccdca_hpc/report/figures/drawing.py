"""A figure as a list of opaque shapes, in pixels from the top left.

Every run draws its figures. Importing a plotting library would cost more than all of them together.
"""

from dataclasses import dataclass, field

from numpy.typing import NDArray

INK, MUTED, FAINT, PAPER = "#1c2733", "#5d6b7a", "#e3e8ee", "#ffffff"
SIGNIFICANT, FLAGGED, ORDINARY, BLUE = "#d1451b", "#8e6bbf", "#b9c4d0", "#1b6ca8"

SMALL_LETTER, CAPITAL = 0.48, 0.66
"""Average widths, as shares of the font's size."""


@dataclass(frozen=True)
class Target:
    """What a shape stands for: the page opens that row on a click, and shows the title on hovering."""

    table: str
    row: int
    title: str


@dataclass(frozen=True)
class Lines:
    points: NDArray
    """[line, point, (x, y)]"""
    colour: str
    width: float = 1
    target: Target | None = None


@dataclass(frozen=True)
class Curve:
    points: NDArray
    """The start, control point and end of a quadratic Bézier curve."""
    colour: str
    width: float = 1
    target: Target | None = None


@dataclass(frozen=True)
class Dots:
    points: NDArray
    colour: str
    width: float
    target: Target | None = None


@dataclass(frozen=True)
class Boxes:
    corners: NDArray
    """[box, (left, top, right, bottom)]"""
    colour: str


@dataclass(frozen=True)
class Text:
    """`y` is the baseline. Turned text reads upwards."""

    x: float
    y: float
    text: str
    size: int = 12
    colour: str = INK
    anchor: str = "start"
    bold: bool = False
    turned: bool = False


Shape = Lines | Curve | Dots | Boxes | Text


@dataclass
class Drawing:
    title: str
    width: int
    height: int
    shapes: list[Shape] = field(default_factory=list)

    def add(self, *shapes: Shape) -> None:
        self.shapes.extend(shapes)


def text_width(text: str, size: int) -> float:
    return size * sum(SMALL_LETTER if letter.islower() or letter in " ,.:" else CAPITAL for letter in text)


def shortened(text: str, width: float, size: int) -> str:
    """Cut to about `width` pixels."""
    if text_width(text, size) <= width:
        return text
    text = text[: int(width / (size * SMALL_LETTER))]
    while text and text_width(text, size) + size > width:
        text = text[:-1]
    return text.rstrip() + "…"
