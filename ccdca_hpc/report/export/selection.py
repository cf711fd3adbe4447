"""The rows to export, and names that other programs can take."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.errors import InputError
from ccdca_hpc.model.ragged import offsets_of
from ccdca_hpc.report.contents import Contents
from ccdca_hpc.settings.report import ExportSettings
from ccdca_hpc.store.results import Table

UNSAFE = re.compile(r"[^A-Za-z0-9_.]+")


class Selection:
    """The best findings with all their links, and the best gene pairs."""

    def __init__(self, contents: Contents, settings: ExportSettings) -> None:
        self.contents, results = contents, contents.results

        def best(name: str) -> NDArray[np.int64]:
            return np.flatnonzero(np.nan_to_num(results[name]["q"], nan=1) <= settings.max_q)[: settings.top]

        self.findings = _rows(results["findings"], best("findings"))
        if not len(self.findings["q"]):
            raise InputError(
                f"no finding has q up to {settings.max_q:g}, so there is nothing to export; raise --max-q"
            )
        self.links = _rows(results["links"], np.isin(results["links"]["finding"], self.findings["finding"]))
        self.gene_pairs = _rows(results["gene_pairs"], best("gene_pairs"))
        self.sequences = [replicon.name for replicon in contents.loci.replicons]
        """By replicon. The annotation's names come first, as other files of the reference will use them."""
        annotated = contents.summary["side_files"].get("annotation", {}).get("sequences", [])
        self.sequences[: len(annotated)] = annotated
        self.offsets = offsets_of(np.where(contents.is_presence, 1, contents.lengths))
        """Where each replicon starts when all lie end to end. A gene of a presence table takes one base."""

    def own_position(self, replicon: NDArray, position: NDArray) -> NDArray[np.int64]:
        return np.where(self.contents.is_presence[replicon], 1, position)

    def end_to_end(self, replicon: NDArray, position: NDArray) -> NDArray[np.int64]:
        return self.offsets[replicon] + self.own_position(replicon, position)


def _rows(table: Table, rows: NDArray) -> Table:
    return {column: values[rows] for column, values in table.items()}


def safe_names(names: Sequence[str], unsafe: re.Pattern[str] = UNSAFE) -> list[str]:
    """Distinct names with _ in the place of what a format gives a meaning."""
    taken, safe = set(names), []
    for name in names:
        if (plain := unsafe.sub("_", name)) != name:
            while plain in taken:
                plain += "_"
            taken.add(plain)
        safe.append(plain)
    return safe


def lines(columns: Iterable[NDArray | Sequence], separator: str) -> str:
    cells = [
        [f"{cell:.6g}" if isinstance(cell, float) else str(cell) for cell in np.asarray(column).tolist()]
        for column in columns
    ]
    return "".join(separator.join(row) + "\n" for row in zip(*cells, strict=True))
