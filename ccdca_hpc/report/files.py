"""The files that accompany results.h5, as pieces that can be made in any order and on any rank."""

import itertools
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ccdca_hpc.atomic import atomic_path
from ccdca_hpc.errors import InputError
from ccdca_hpc.report.contents import Contents
from ccdca_hpc.report.labels import Labels
from ccdca_hpc.report.tables import row_spans, table_text
from ccdca_hpc.store.results import FILE_NAME, Results, table_names

TEXT_TABLES = (
    "links",
    "findings",
    "gene_pairs",
    "short_range",
    "correlations",
    "ace_couplings",
    "ace_clusters",
)


@dataclass(frozen=True)
class Piece:
    """Consecutive pieces of one name make one file."""

    name: str
    make: Callable[[], bytes]


def output_pieces(results: Results, tables: Container[str]) -> list[Piece]:
    """Of the named tables. The page and figures go with the findings."""
    contents = Contents(results)
    labels = Labels(contents)

    def text(name: str, rows: slice) -> bytes:
        return table_text(labels.table(name, rows), header=rows.start == 0)

    pieces = _page_pieces(contents) if "findings" in tables else []
    for name in TEXT_TABLES:
        if name in tables:
            pieces += [Piece(f"{name}.tsv", partial(text, name, rows)) for rows in row_spans(results[name])]
    return pieces


def _page_pieces(contents: Contents) -> list[Piece]:
    from ccdca_hpc.report.figures import FIGURES, Figures  # `screen` is spared these imports
    from ccdca_hpc.report.webpage import page_data, page_markup

    figures = Figures(contents)
    pieces = [
        Piece("report.html", partial(page_markup, contents, figures)),
        Piece("report.html", partial(page_data, contents)),
    ]
    for name in FIGURES:
        pieces.append(Piece(f"figures/{name}.svg", partial(figures.svg_file, name)))
        pieces.append(Piece(f"figures/{name}.png", partial(figures.png_file, name)))
    return pieces


def remove_outdated(folder: Path, pieces: list[Piece]) -> None:
    """Remove the files that go with the results in `folder`, and that no piece will replace."""
    from ccdca_hpc.report.figures import FIGURES

    with suppress(InputError):  # no results, so nothing there is known to be ours
        tables = table_names(folder / FILE_NAME)
        names = {f"{name}.tsv" for name in TEXT_TABLES if name in tables}
        if "findings" in tables:
            names |= {
                "report.html",
                *(f"figures/{name}.{kind}" for name in FIGURES for kind in ("svg", "png")),
            }
        for name in names - {piece.name for piece in pieces}:
            (folder / name).unlink(missing_ok=True)


def write_files(folder: Path, pieces: Iterable[tuple[str, bytes]]) -> None:
    for name, parts in itertools.groupby(pieces, lambda piece: piece[0]):
        (folder / name).parent.mkdir(exist_ok=True)
        with atomic_path(folder / name) as path, path.open("wb") as file:
            file.writelines(content for _, content in parts)
