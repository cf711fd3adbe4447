"""Tab-separated tables."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.atomic import atomic_path
from ccdca_hpc.model.loci import UNLINKED
from ccdca_hpc.model.ragged import spans
from ccdca_hpc.store.results import Table

ROWS_AT_ONCE = 50_000
SEPARATORS = str.maketrans("\t\r\n", "   ")


def write_table(path: Path, table: Table) -> None:
    with atomic_path(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        for rows in row_spans(table):
            file.write(
                table_text({name: column[rows] for name, column in table.items()}, header=not rows.start)
            )


def row_spans(table: Table) -> list[slice]:
    """At least one, for the header."""
    return spans(len(next(iter(table.values()))), ROWS_AT_ONCE) or [slice(0, 0)]


def table_text(table: Table, *, header: bool) -> str:
    """Flags become 0 and 1. NaN, and the distance between two sequences, become empty cells."""
    rows = map("\t".join, zip(*map(_cells, table.values()), strict=True))
    return "\n".join([*["\t".join(map(text_cell, table))] * header, *rows, ""])


def text_cell(text: str) -> str:
    """Users' text stays one cell, and no spreadsheet takes it for a formula or an open quotation."""
    text = text.translate(SEPARATORS)
    return f"'{text}" if len(text) > 1 and text.lstrip().startswith(tuple('=+-@"')) else text


def _cells(column: NDArray) -> list[str]:
    """Columns repeat their values, so each distinct one is formatted once."""
    if column.dtype.kind in "UO":
        texts = column.tolist()
        return list(map({text: text_cell(text) for text in set(texts)}.__getitem__, texts))
    distinct, index = np.unique(column, return_inverse=True)
    if column.dtype.kind == "f":
        cells = [f"{number:.7g}" if number == number else "" for number in distinct.tolist()]
    else:
        cells = [f"{number:d}" if number != UNLINKED else "" for number in distinct.tolist()]
    return np.array(cells, object)[index].tolist()
