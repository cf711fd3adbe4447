"""The report's figures. Each is drawn once, and then written as SVG or PNG."""

from collections.abc import Callable

from ccdca_hpc.report.contents import Contents
from ccdca_hpc.report.figures.alleles import draw_alleles
from ccdca_hpc.report.figures.decay import draw_decay
from ccdca_hpc.report.figures.distance import draw_distance
from ccdca_hpc.report.figures.drawing import Drawing
from ccdca_hpc.report.figures.genome import draw_genome
from ccdca_hpc.report.figures.network import draw_network
from ccdca_hpc.report.figures.svg import to_svg

FIGURES: dict[str, Callable[[Contents], Drawing]] = {
    "genome": draw_genome,
    "score_by_distance": draw_distance,
    "gene_network": draw_network,
    "linkage_decay": draw_decay,
    "alleles": draw_alleles,
}


class Figures:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._drawn: dict[str, Drawing] = {}

    def svg(self, name: str) -> str:
        return to_svg(self._drawing(name))

    def svg_file(self, name: str) -> bytes:
        return self.svg(name).encode()

    def png_file(self, name: str) -> bytes:
        from ccdca_hpc.report.figures.png import to_png

        return to_png(self._drawing(name))

    def _drawing(self, name: str) -> Drawing:
        if name not in self._drawn:
            self._drawn[name] = FIGURES[name](self._contents)
        return self._drawn[name]
