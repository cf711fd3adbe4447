"""The genome as a circle, with a chord for each of the best findings."""

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.ragged import offsets_of
from ccdca_hpc.report.contents import Contents
from ccdca_hpc.report.figures.axes import add_legend, in_bases, plain_number, round_step
from ccdca_hpc.report.figures.drawing import (
    BLUE,
    INK,
    MUTED,
    ORDINARY,
    Curve,
    Drawing,
    Lines,
    Text,
    shortened,
)
from ccdca_hpc.report.figures.findings import colour_of, ends_of, legend_of, target_of

WIDTH, HEIGHT, RADIUS = 900, 620, 222
CENTRE = np.array([WIDTH / 2, 300])
LABEL_RADIUS = RADIUS + 58
FEWEST_CHORDS, MOST_CHORDS = 60, 300
FEWEST_LABELLED, LABELS_A_SIDE = 8, 14
LABELLED = "#6f7f90"
PRESENCE_SHARE = 0.25
MOST_NAMED = 30


class Ring:
    """Sequences clockwise from the top, then the genes of a presence table side by side."""

    def __init__(self, contents: Contents) -> None:
        self.loci, self.is_gene = contents.loci, contents.is_presence
        self.sequences = np.flatnonzero(~self.is_gene)
        self.bases = float(contents.lengths[self.sequences].sum())
        each_gene = max(self.bases, 1) * PRESENCE_SHARE / max(self.is_gene.sum(), 1)
        size = np.where(self.is_gene, each_gene, contents.lengths)
        closed = len(size) == 1 and self.loci.replicons[0].circular
        gap = 0 if closed else size.sum() * min(0.012, 0.15 / (len(self.sequences) + 1))
        after = gap * (~self.is_gene | (np.arange(len(size)) == len(size) - 1))
        self.per_base = 2 * np.pi / (size + after).sum()
        self.start = (np.cumsum(size + after) - size - after + gap / 2) * self.per_base
        self.end = self.start + size * self.per_base

    def angle(self, locus: int) -> float:
        replicon = self.loci.replicon[locus]
        if self.is_gene[replicon]:
            return (self.start[replicon] + self.end[replicon]) / 2
        return self.start[replicon] + self.loci.position[locus] * self.per_base


def point(angle: float | NDArray, radius: float) -> NDArray[np.float64]:
    return CENTRE + radius * np.stack([np.sin(angle), -np.cos(angle)], -1)


def draw_genome(contents: Contents) -> Drawing:
    drawing, ring = Drawing("Findings round the genome", WIDTH, HEIGHT), Ring(contents)
    findings, significant = contents.results["findings"], contents.summary["significant_findings"]
    shown = min(len(findings["q"]), int(np.clip(significant, FEWEST_CHORDS, MOST_CHORDS)))
    labelled = min(shown, max(significant, FEWEST_LABELLED))
    _add_labels(drawing, contents, ring, labelled)
    colours = [colour_of(contents, finding) for finding in range(shown)]
    colours[:labelled] = [LABELLED if colour == ORDINARY else colour for colour in colours[:labelled]]
    for finding in reversed(range(shown)):
        one, other = (point(ring.angle(locus), RADIUS - 4) for locus in ends_of(contents, finding))
        # Near ends get a shallow arc, which keeps clear of the long chords.
        pull = np.sqrt(np.hypot(*(one - other)) / (2 * RADIUS))
        control = CENTRE + ((one + other) / 2 - CENTRE) * (1 - pull)
        width = 0.7 + 3.3 * float(findings["score"][finding] / (findings["score"][0] or 1)) ** 2
        width = min(width, 0.8) if colours[finding] == ORDINARY else width
        drawing.add(
            Curve(np.array([one, control, other]), colours[finding], width, target_of(contents, finding))
        )
    _add_ring(drawing, contents, ring)
    legend = legend_of(contents, set(colours)) + [(LABELLED, "labelled, not significant")] * (
        LABELLED in colours
    )
    add_legend(drawing, 12, HEIGHT - 10, legend)
    drawing.add(Text(WIDTH - 12, HEIGHT - 10, f"Findings drawn: {shown:,}", 12, MUTED, "end"))
    return drawing


def _add_ring(drawing: Drawing, contents: Contents, ring: Ring) -> None:
    arcs = [(ring.start[n], ring.end[n], contents.loci.replicons[n].name) for n in ring.sequences.tolist()]
    if ring.is_gene.any():
        arcs.append((ring.start[ring.is_gene][0], ring.end[-1], "gene presence"))
    if len(arcs) > 2 * np.pi * RADIUS:
        arcs = [(ring.start[0], ring.end[-1], "")]
    step = round_step(max(ring.bases, 12), 12)
    unit = in_bases if contents.loci.has_positions else plain_number
    for number, (start, end, name) in enumerate(arcs):
        angles = np.linspace(start, end, 2 + int((end - start) * 24))
        drawing.add(Lines(point(angles, RADIUS)[None], (INK, BLUE)[number % 2], 7))
        if 1 < len(arcs) <= MOST_NAMED:
            _add_outside(
                drawing,
                start + min(0.02, (end - start) / 2),
                shortened(name, 110, 10),
                (INK, BLUE)[number % 2],
            )
        ticks = int((end - start) / ring.per_base / step + 0.7) if number < len(ring.sequences) else 0
        for tick in range(len(arcs) > 1, ticks):
            angle = start + tick * step * ring.per_base
            drawing.add(Lines(np.array([[point(angle, RADIUS), point(angle, RADIUS + 9)]]), INK))
            _add_outside(drawing, angle, unit(tick * step), MUTED)


def _add_outside(drawing: Drawing, angle: float, text: str, colour: str) -> None:
    x, y = point(angle, RADIUS + 15)
    anchor = "middle" if abs(np.sin(angle)) < 0.2 else "start" if angle < np.pi else "end"
    drawing.add(Text(x, y + 4 - 3 * np.cos(angle), text, 10, colour, anchor))


def _add_labels(drawing: Drawing, contents: Contents, ring: Ring, findings: int) -> None:
    """The best findings' ends, in a column on either side."""
    sides: tuple[dict, dict] = {}, {}
    for finding in range(findings):
        for locus in ends_of(contents, finding):
            angle, (title, detail) = ring.angle(locus), contents.describe(locus)
            side, gene = sides[int(angle > np.pi)], int(contents.results["places"]["gene"][locus])
            if len(side) < LABELS_A_SIDE:
                side.setdefault(gene if gene >= 0 else detail, (angle, title, detail))
    for side, sign in zip(sides, (1, -1), strict=True):
        labels = sorted(side.values(), key=lambda label: sign * label[0])
        wanted = np.array([point(label[0], RADIUS + 40)[1] for label in labels])
        heights = np.array([30 if label[2] else 18 for label in labels], int)
        for (angle, title, detail), y in zip(labels, _spread(wanted, heights), strict=True):
            across = np.sqrt(max(LABEL_RADIUS**2 - (y - CENTRE[1]) ** 2, 90**2))
            across = max(across, abs(np.sin(angle)) * (RADIUS + 24) + 14)
            x, anchor = CENTRE[0] + sign * across, "start" if sign > 0 else "end"
            leader = [point(angle, RADIUS), point(angle, RADIUS + 12), [x - sign * 4, y]]
            room = WIDTH / 2 - across
            drawing.add(Lines(np.array([leader]), ORDINARY, 0.8))
            drawing.add(Text(x, y + 4, shortened(title, room, 14), 13, INK, anchor, bold=True))
            if detail:
                drawing.add(Text(x, y + 17, shortened(detail, min(250, room), 11), 11, MUTED, anchor))


def _spread(wanted: NDArray, heights: NDArray) -> NDArray[np.float64]:
    """Rows near those wanted, in the same order, that leave each label its height."""
    stacked = offsets_of(heights)
    free = wanted - stacked[:-1]
    between = (np.maximum.accumulate(free) + np.minimum.accumulate(free[::-1])[::-1]) / 2
    return between.clip(16, HEIGHT - 28 - stacked[-1]) + stacked[:-1]
