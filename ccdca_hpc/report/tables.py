"""Tab-separated tables."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.atomic import atomic_path
from ccdca_hpc.model.loci import UNLINKED
from ccdca_hpc.store.results import Table

ROWS_AT_ONCE = 50_000
SEPARATORS = str.maketrans("\t\r\n", "   ")


def write_table(path: Path, table: Table) -> None:
    """Flags become 0 and 1. NaN, and the distance between two sequences, become empty cells."""
    with atomic_path(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        file.write("\t".join(map(text_cell, table)) + "\n")
        for start in range(0, len(next(iter(table.values()))), ROWS_AT_ONCE):
            columns = [_cells(column[start : start + ROWS_AT_ONCE]) for column in table.values()]
            file.write("\n".join(map("\t".join, zip(*columns, strict=True))) + "\n")


def text_cell(text: str) -> str:
    """Users' text stays one cell, and no spreadsheet takes it for a formula or an open quotation."""
    text = text.translate(SEPARATORS)
    return f"'{text}" if len(text) > 1 and text.lstrip().startswith(tuple('=+-@"')) else text


def _cells(column: NDArray) -> list[str]:
    """Columns repeat their values, so each distinct one is formatted once."""
    distinct, index = np.unique(column, return_inverse=True)
    if column.dtype.kind == "U":
        cells = [text_cell(text) for text in distinct.tolist()]
    elif column.dtype.kind == "f":
        cells = [f"{number:.7g}" if number == number else "" for number in distinct.tolist()]
    else:
        cells = [f"{number:d}" if number != UNLINKED else "" for number in distinct.tolist()]
    return np.array(cells, object)[index].tolist()
