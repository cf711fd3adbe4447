"""How `screen` and `run` end: label the results, and write them with their tables, figures and page."""

from pathlib import Path

import numpy as np

from ccdca_hpc.model.genotypes import Genotypes
from ccdca_hpc.pipeline.annotating import annotation_tables, with_annotation
from ccdca_hpc.pipeline.side_files import SideFiles, read_side_files
from ccdca_hpc.report.files import output_pieces, remove_outdated, write_files
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.settings.report import ReportSettings
from ccdca_hpc.store.results import FILE_NAME, Results, Table, write_results

CALL_BYTES = 1 << 22
"""Of calls kept for drawing: those of about 5,000 loci in 3,000 samples."""


def check_side_files(
    runner: Runner, genotypes: Genotypes, annotation: str | Path | None, settings: ReportSettings | None
) -> SideFiles:
    def read() -> SideFiles:
        first = genotypes.planes.allele_offsets[:-1]
        major, minor = (genotypes.labels[genotypes.label[allele]] for allele in (first, first + 1))
        return read_side_files(
            annotation,
            settings or ReportSettings(),
            genotypes.loci,
            (major, minor),
            genotypes.samples.tolist(),
        )

    return runner.lead(read)


def publish_results(runner: Runner, results: Results, genotypes: Genotypes, side: SideFiles) -> Results:
    def annotate() -> dict[str, Table]:
        added = annotation_tables(results, side)
        if "findings" in results.tables:
            added["calls"] = _calls(results.tables | added, genotypes)
        return added

    depends_on = [side.digest, results.provenance, results.warnings]
    final = with_annotation(results, side, runner.once("annotate", annotate, settings=depends_on))
    pieces = output_pieces(final)
    made = runner.map("report", len(pieces), lambda task: pieces[task].make())

    def write(folder: Path) -> None:
        write_results(folder / FILE_NAME, final)
        write_files(folder, zip((piece.name for piece in pieces), made, strict=True))
        if runner.execution.overwrite:  # the list of published files may have gone with the checkpoints
            remove_outdated(runner.folder.path, pieces)

    runner.publish(write)
    return final


def _calls(tables: dict[str, Table], genotypes: Genotypes) -> Table:
    """Of the loci that stand highest in any table."""
    unlisted = np.iinfo(np.int64).max
    rank, planes = np.full(len(genotypes), unlisted), genotypes.planes
    for name in ("findings", "gene_pairs", "links", "short_range"):
        for locus in (tables[name]["index1"], tables[name]["index2"]):
            np.minimum.at(rank, locus, np.arange(len(locus)))
    order = np.argsort(rank, kind="stable")
    size = np.cumsum(np.diff(planes.offsets)[order]) * planes.bits[0].nbytes
    locus = np.sort(order[(size <= CALL_BYTES) & (rank[order] < unlisted)])
    kept = genotypes.take(locus)
    return {
        "index": locus,
        "alleles": kept.planes.alleles,
        "has_missing": kept.planes.has_missing,
        "labels": kept.labels[kept.label],
        "bits": kept.planes.bits,
    }
