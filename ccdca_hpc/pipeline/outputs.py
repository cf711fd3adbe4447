"""How `screen` and `run` end: label the results, and write them with their tables, figures and page."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.genotypes import Genotypes
from ccdca_hpc.pipeline.annotating import Tables, annotation_steps, with_annotation
from ccdca_hpc.pipeline.side_files import SideFiles, read_side_files
from ccdca_hpc.pipeline.tabulate import Correlations
from ccdca_hpc.report.files import Piece, output_pieces, remove_outdated, write_files
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.settings.report import ReportSettings
from ccdca_hpc.store.hdf5 import Encoded, encode
from ccdca_hpc.store.results import FILE_NAME, Results, Table, datasets, write_results

CALL_BYTES = 1 << 22
"""Of calls kept for drawing: those of about 5,000 loci in 3,000 samples."""


def check_side_files(
    runner: Runner, genotypes: Genotypes, annotation: str | Path | None, settings: ReportSettings | None
) -> SideFiles:
    def alleles() -> tuple[NDArray[np.str_], NDArray[np.str_]]:
        first = genotypes.planes.allele_offsets[:-1]
        return genotypes.labels[genotypes.label[first]], genotypes.labels[genotypes.label[first + 1]]

    def read() -> SideFiles:
        return read_side_files(
            annotation,
            settings or ReportSettings(),
            genotypes.loci,
            alleles,
            genotypes.samples.tolist(),
        )

    return runner.lead(read)


def publish_results(
    runner: Runner,
    results: Results,
    genotypes: Genotypes,
    side: SideFiles,
    listing: Callable[[], Correlations],
) -> Results:
    steps = annotation_steps(results, side)

    def annotate(task: int) -> Tables:
        made = steps[task]()
        if "gene_pairs" in made:
            made["calls"] = _calls(results.tables | made, genotypes)
        return made

    depends_on = [side.digest, results.provenance, results.warnings]
    annotated = with_annotation(
        results, side, runner.map("annotate", len(steps), annotate, settings=depends_on)
    )
    pieces, encoded = _make_outputs(runner, "report", annotated, annotated.tables)
    added = listing()
    final = added.added_to(annotated)
    last_pieces, last_encoded = _make_outputs(runner, "report of correlations", final, added.tables)

    def write(folder: Path) -> None:
        write_files(folder, ((piece.name, piece.make()) for piece in pieces + last_pieces))
        write_results(folder / FILE_NAME, final, encoded | last_encoded)
        if runner.execution.overwrite:  # the list of published files may have gone with the checkpoints
            remove_outdated(runner.folder.path, pieces + last_pieces)

    runner.publish(write)
    return final


def _make_outputs(
    runner: Runner, name: str, results: Results, tables: Tables
) -> tuple[list[Piece], dict[str, Callable[[], Encoded]]]:
    """The pieces of files, and the datasets, of some of the tables. Each then only has to be loaded."""
    pieces, arrays = output_pieces(results, tables), datasets(tables)
    makers: list[Callable[[], Any]] = [piece.make for piece in pieces]
    makers += [partial(encode, values) for values in arrays.values()]
    made = runner.map(name, len(makers), lambda task: makers[task]())
    loaders = [partial(made.__getitem__, task) for task in range(len(made))]
    return (
        [Piece(piece.name, load) for piece, load in zip(pieces, loaders, strict=False)],
        dict(zip(arrays, loaders[len(pieces) :], strict=True)),
    )


def _calls(tables: Tables, genotypes: Genotypes) -> Table:
    """Of the loci that stand highest in any table."""
    unlisted = np.iinfo(np.int64).max
    rank, planes = np.full(len(genotypes), unlisted), genotypes.planes
    for name in ("findings", "gene_pairs", "links", "short_range"):
        for locus in (tables[name]["index1"], tables[name]["index2"]):
            np.minimum.at(rank, locus, np.arange(len(locus)))
    listed = np.flatnonzero(rank < unlisted)
    order = listed[np.argsort(rank[listed], kind="stable")]
    size = np.cumsum(np.diff(planes.offsets)[order]) * planes.bits[0].nbytes
    locus = np.sort(order[size <= CALL_BYTES])
    kept = genotypes.take(locus)
    return {
        "index": locus,
        "alleles": kept.planes.alleles,
        "has_missing": kept.planes.has_missing,
        "labels": kept.labels[kept.label],
        "bits": kept.planes.bits,
    }
