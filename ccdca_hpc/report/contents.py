"""The tables of a run's results as the objects that they were made from, and the words for its loci."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.annotation import Genes
from ccdca_hpc.model.loci import Loci, Replicon
from ccdca_hpc.model.phylogeny import Phylogeny
from ccdca_hpc.model.planes import Planes
from ccdca_hpc.store.results import Results

FLAGS = ("shared_missing", "paralogues", "hub")


def loci_of(results: Results) -> Loci:
    replicons = tuple(Replicon(**replicon) for replicon in results.summary["replicons"])
    loci = results["loci"]
    return Loci(replicons, loci["replicon"], loci["pos"], results.summary["has_positions"])


class Contents:
    def __init__(self, results: Results) -> None:
        self.results, self.summary = results, results.summary
        self.loci, self.genes = loci_of(results), Genes(**results["genes"])
        self.annotated: int = self.summary["side_files"].get("annotation", {}).get("genes", 0)
        """The first so many of `genes` come from the annotation."""

    @cached_property
    def is_presence(self) -> NDArray[np.bool_]:
        """By replicon: whether it is a gene of a presence table."""
        return np.array([replicon.is_gene for replicon in self.loci.replicons])

    @cached_property
    def is_window(self) -> NDArray[np.bool_]:
        return (np.arange(len(self.genes)) >= self.annotated) & ~self.is_presence[self.genes.replicon]

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        """By replicon. An unknown length is taken to reach the last locus or gene."""
        reach = self.loci.last_positions()
        np.maximum.at(reach, self.genes.replicon, np.maximum(self.genes.start, self.genes.end))
        return np.maximum(reach, [replicon.length or 1 for replicon in self.loci.replicons])

    @cached_property
    def tree(self) -> Phylogeny:
        given = self.results.tables.get("given_tree")
        return Phylogeny(**given) if given else Phylogeny.from_linkage(self.results["tree"]["linkage"])

    @cached_property
    def calls(self) -> Planes:
        """Of the loci in results["calls"]["index"]."""
        calls = self.results["calls"]
        return Planes(self.summary["samples"], calls["bits"], calls["alleles"], calls["has_missing"])

    @cached_property
    def metadata(self) -> dict[str, NDArray[np.str_]]:
        if not (table := self.results.tables.get("metadata")):
            return {}
        return dict(
            zip(table["headings"].tolist(), table["cells"].reshape(len(table["headings"]), -1), strict=True)
        )

    @cached_property
    def flagged(self) -> NDArray[np.bool_]:
        """By finding: whether it may be an artefact."""
        return np.logical_or.reduce([self.results["findings"][flag] for flag in FLAGS])

    @cached_property
    def gene_titles(self) -> list[str]:
        """Short names, for figures and the page."""
        titles, genes = self.genes.name.tolist(), self.genes
        for window in np.flatnonzero(self.is_window).tolist():
            start, end = genes.start[window], genes.end[window]
            titles[window] = self._place(genes.replicon[window], start) + (f"–{end:,}" if end > start else "")
        return titles

    def describe(self, locus: int) -> tuple[str, str]:
        """A short title, and a line to go under it."""
        gene, *flanks = (int(self.results["places"][column][locus]) for column in ("gene", "left", "right"))
        if gene >= 0 and not self.is_window[gene]:
            return self.gene_titles[gene], str(self.genes.product[gene])
        beside = ", ".join(self.gene_titles[flank] for flank in dict.fromkeys(flanks) if flank >= 0)
        return self._place(self.loci.replicon[locus], self.loci.position[locus]), beside and f"near {beside}"

    def _place(self, replicon: int, position: int) -> str:
        return (
            f"{self.loci.replicons[replicon].name}:{position:,}" if self._sequences > 1 else f"{position:,}"
        )

    @cached_property
    def _sequences(self) -> int:
        return int((~self.is_presence).sum())
