"""Reads and checks the annotation, reference, tree and metadata, before any long stage needs to be paid for."""

import hashlib
import pickle
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.annotate.agreement import allele_conflict, frame_conflict
from ccdca_hpc.annotate.bases import base_sets, bases_around
from ccdca_hpc.annotate.codons import CODON_REACH, reading_frames
from ccdca_hpc.annotate.places import gene_of_loci
from ccdca_hpc.errors import InputError
from ccdca_hpc.formats.annotation import read_annotation, read_reference
from ccdca_hpc.formats.annotation.placing import REMEDY, place_annotation
from ccdca_hpc.formats.names import listed
from ccdca_hpc.formats.newick import read_tree
from ccdca_hpc.formats.sample_table import read_sample_table
from ccdca_hpc.model.annotation import Annotation
from ccdca_hpc.model.loci import Loci
from ccdca_hpc.settings.report import ReportSettings
from ccdca_hpc.store.results import Table

MOST_METADATA_COLUMNS = 200
LONGEST_CELL = 200


@dataclass
class SideFiles:
    max_q: float | None = None
    tables: dict[str, Table] = field(default_factory=dict)
    about: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By option: the file's name, its warnings, and what else the results need of it."""
    sequences: dict[int, bytes] = field(default_factory=dict)
    digest: str = ""

    def note(self, option: str, path: str | Path, warnings: list[str], **more: Any) -> None:
        self.about[option] = {"file": Path(path).name, "warnings": warnings, **more}


def read_side_files(
    annotation: str | Path | None,
    settings: ReportSettings,
    loci: Loci,
    alleles: Callable[[], tuple[NDArray[np.str_], NDArray[np.str_]]],
    samples: list[str],
) -> SideFiles:
    """`alleles` gives each locus's major and minor allele."""
    side = SideFiles(settings.max_q)
    if annotation:
        placed = _place(read_annotation(annotation), loci)
        _add_genes(side, placed, loci)
        if placed.sequences:
            _add_sequence(side, placed, loci, base_sets(*alleles()))
        lengths = zip(loci.replicons, placed.replicons, strict=True)
        loci = replace(loci, replicons=tuple(replace(ours, length=theirs.length) for ours, theirs in lengths))
    if settings.reference:
        _add_sequence(side, _place(read_reference(settings.reference), loci), loci, base_sets(*alleles()))
    if settings.tree:
        tree, warnings = read_tree(settings.tree, samples)
        side.tables["given_tree"] = vars(tree)
        side.note("tree", settings.tree, warnings)
    if settings.metadata:
        _add_metadata(side, settings.metadata, samples)
    side.digest = hashlib.sha256(pickle.dumps(side)).hexdigest()
    return side


def _place(annotation: Annotation, loci: Loci) -> Annotation:
    if not loci.has_positions:
        raise InputError(f"{annotation.source}: the loci have no place in a genome; give their --positions")
    return place_annotation(annotation, loci.replicons, loci.last_positions().tolist())


def _add_genes(side: SideFiles, placed: Annotation, loci: Loci) -> None:
    genes, coding = placed.genes, placed.coding
    _refuse(
        placed, frame_conflict(loci, reading_frames(loci, genes, coding, gene_of_loci(loci, genes, coding)))
    )
    bare = [loci.replicons[index] for index in np.setdiff1d(loci.replicon, genes.replicon).tolist()]
    names = [replicon.name for replicon in bare if not replicon.is_gene]
    warnings = [f"{placed.source}: has no genes on {listed(names)}, where windows stand in."] if names else []
    side.tables |= {"genes": vars(genes), "coding": vars(coding)}
    sequences = [replicon.name for replicon in placed.replicons if not replicon.is_gene]
    side.note("annotation", placed.source, warnings, genes=len(genes), sequences=sequences)


def _add_sequence(side: SideFiles, placed: Annotation, loci: Loci, alleles: NDArray[np.uint8]) -> None:
    context = bases_around(loci, placed.sequences, CODON_REACH)
    _refuse(placed, allele_conflict(context[:, CODON_REACH], alleles))
    side.tables["reference"], side.sequences = {"context": context}, placed.sequences
    side.note("reference", placed.source, [])


def _refuse(placed: Annotation, conflict: str | None) -> None:
    if conflict:
        raise InputError(f"{placed.source}: {conflict}; {REMEDY}, and check that positions count from 1")


def _add_metadata(side: SideFiles, path: str | Path, samples: list[str]) -> None:
    table = read_sample_table(path, samples)
    if not 0 < len(table.columns) <= MOST_METADATA_COLUMNS:
        raise InputError(
            f"{path}: has {len(table.columns):,} columns beside the names; give 1 to {MOST_METADATA_COLUMNS}"
        )
    side.tables["metadata"] = {
        "headings": np.array(list(table.columns)),
        "cells": np.array([cell[:LONGEST_CELL] for column in table.columns.values() for cell in column]),
    }
    side.note("metadata", path, table.warnings())
