"""What the tree gives before any pair is ranked: histories of loci, lineages, and the reach of linkage."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.pipeline.cohort import Cohort
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.runtime.stacking import stack_rows
from ccdca_hpc.scoring import linkage
from ccdca_hpc.scoring.fitness import SampleQuality, population_warnings, sample_warnings
from ccdca_hpc.scoring.history import Histories, joins_by_clade
from ccdca_hpc.scoring.lineages import lineages_of
from ccdca_hpc.scoring.score import Structure
from ccdca_hpc.settings.analysis import IDENTITY


@dataclass(frozen=True)
class Ancestry:
    structure: Structure
    linkage: linkage.Linkage
    lineage: NDArray[np.int64]
    """By sample."""
    quality: SampleQuality
    warnings: list[str]


def trace_ancestry(runner: Runner, cohort: Cohort, identity: float | None) -> Ancestry:
    """Later stages can name "histories" in their `after`."""
    genotypes, population, patterns = cohort.genotypes, cohort.population, cohort.patterns

    def trace(rows: slice) -> list[NDArray]:
        traced = Histories.trace(genotypes.take(patterns.loci(rows)), population.tree, population.weights)
        return [traced.carriers, traced.changes, traced.frequency, traced.tree_variance]

    shape = len(patterns), genotypes.planes.bits.shape[1]
    carriers, join_columns = stack_rows(runner, "trace loci", shape, trace, ["arrange"])
    children, *columns = runner.once(
        "histories", lambda: [joins_by_clade(population.tree), *join_columns()], after=["trace loci"]
    )
    histories = Histories(children, patterns.pattern_of, carriers, *columns)
    structure = Structure(histories, population.weights)
    sampled = runner.map(
        "sample linkage",
        linkage.SAMPLES,
        lambda task: linkage.sample_pairs(structure, genotypes.loci, task),
        after=["histories"],
    )

    def describe() -> tuple[linkage.Linkage, NDArray[np.int64], SampleQuality, list[str]]:
        lineage = lineages_of(
            population.tree, (1 - (IDENTITY if identity is None else identity)) * len(genotypes)
        )
        quality = SampleQuality.of(genotypes.planes, population)
        warnings = population_warnings(population.weights, lineage, histories.changes[histories.row_of])
        warnings += sample_warnings(genotypes.samples, quality)
        reach = linkage.estimate_linkage(np.vstack(list(sampled)), genotypes.loci)
        return reach, lineage, quality, warnings

    ancestry = Ancestry(structure, *runner.once("linkage", describe, after=["sample linkage"]))
    unit = "bp" if genotypes.loci.has_positions else "columns"
    runner.say(
        f"Linkage reaches {ancestry.linkage.distance:,} {unit}, in blocks of {ancestry.linkage.block_length:,}."
        if ancestry.linkage.distance
        else "Correlation does not decay with distance, so no loci count as linked."
    )
    return ancestry
