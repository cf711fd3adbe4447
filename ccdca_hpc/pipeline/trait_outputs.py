"""The tables and plots of `ccdca traits`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ccdca_hpc.annotate.places import gene_of_loci, members, with_windows
from ccdca_hpc.model.annotation import CodingParts, Genes
from ccdca_hpc.model.loci import Loci
from ccdca_hpc.model.trait import Trait
from ccdca_hpc.pipeline.cohort import Cohort
from ccdca_hpc.pipeline.side_files import SideFiles
from ccdca_hpc.report.figures.manhattan import draw_manhattan
from ccdca_hpc.report.figures.svg import to_svg
from ccdca_hpc.report.tables import write_table
from ccdca_hpc.store.results import FILE_NAME, Results, Table, write_results
from ccdca_hpc.traits.effects import gene_scores
from ccdca_hpc.traits.fit import TraitFit
from ccdca_hpc.traits.validation import MEASURES, accuracy

NAMED_PEAKS = 5
USELESS_AUC, USELESS_R2 = 0.6, 0.05


@dataclass(frozen=True)
class Modelled:
    traits: list[Trait]
    fits: list[TraitFit]
    folds: list[NDArray[np.int64]]
    lineage: NDArray[np.int64]
    effects: NDArray[np.float32]
    scores: NDArray[np.float32]
    """Both [trait, locus]."""
    penalties: list[float]


def trait_results(
    provenance: dict[str, Any], cohort: Cohort, modelled: Modelled, side: SideFiles, max_rows: int
) -> Results:
    loci, numbers = cohort.genotypes.loci, np.empty((6, 0), np.int64)
    annotated = (
        Genes(**side.tables["genes"])
        if "genes" in side.tables
        else Genes(*numbers[:4], *np.empty((3, 0), str))
    )
    genes = with_windows(loci, annotated)
    coding = CodingParts(**side.tables["coding"]) if "coding" in side.tables else CodingParts(*numbers)
    names, held = (
        np.r_[genes.name, [""]][gene_of_loci(loci, genes, coding)],
        members(loci, genes.replicon, genes.start, genes.end),
    )
    each = range(len(modelled.traits))
    tables = {
        "accuracy": _accuracy(modelled),
        "genes": _joined(modelled, (_genes(loci, genes, held, modelled.scores[n], max_rows) for n in each)),
        "loci": _joined(modelled, (_loci(cohort, names, modelled, n, max_rows) for n in each)),
        "predictions": _joined(modelled, (_predictions(cohort.genotypes.samples, modelled, n) for n in each)),
    }
    summary = {
        "samples": len(modelled.lineage),
        "loci": len(loci),
        "dropped": cohort.dropped,
        "penalty": modelled.penalties[0],
    }
    warnings = [text for file in side.about.values() for text in file["warnings"]]
    measured = tables["accuracy"]
    for name in measured["trait"][~measured["converged"]].tolist():
        warnings.append(f"The fit of {name} did not converge; raise --max-iterations or --penalty.")
    for name in measured["trait"][(measured["auc"] < USELESS_AUC) | (measured["r2"] < USELESS_R2)].tolist():
        warnings.append(
            f"{name} is hardly predicted in unseen lineages, so its top loci may only mark lineages."
        )
    return Results(provenance, summary, tables, warnings)


def write_trait_files(folder: Path, results: Results, loci: Loci, modelled: Modelled) -> None:
    write_results(folder / FILE_NAME, results)
    for name, table in results.tables.items():
        write_table(folder / f"{name}.tsv", {key: column for key, column in table.items() if key != "index"})
    genes = results["genes"]
    for number, (trait, scores) in enumerate(zip(modelled.traits, modelled.scores, strict=True), 1):
        rows = np.flatnonzero(genes["trait"] == trait.name)[:NAMED_PEAKS]
        peaks = dict(zip(genes["index"][rows].tolist(), genes["gene"][rows].tolist(), strict=True))
        stem = f"manhattan_{number}_{re.sub(r'[^A-Za-z0-9]+', '_', trait.name)[:60]}"
        drawing = draw_manhattan(trait.name, loci, scores, peaks)
        (folder / f"{stem}.svg").write_text(to_svg(drawing), encoding="utf-8")


def _joined(modelled: Modelled, parts: Iterable[Table]) -> Table:
    """One table for each trait, as one."""
    tables = list(parts)
    rows = [len(next(iter(table.values()))) for table in tables]
    columns = {key: np.concatenate([table[key] for table in tables]) for key in tables[0]}
    return {"trait": np.repeat([trait.name for trait in modelled.traits], rows)} | columns


def _accuracy(modelled: Modelled) -> Table:
    traits = modelled.traits
    found = [accuracy(trait, fit.held_out) for trait, fit in zip(traits, modelled.fits, strict=True)]
    return {
        "trait": np.array([trait.name for trait in traits]),
        "class": np.array([trait.classes[1] if trait.classes else "" for trait in traits]),
        "samples": np.array([trait.known.sum() for trait in traits]),
        "lineages": np.array([len(np.unique(modelled.lineage[trait.known])) for trait in traits]),
        **{measure: np.array([own[measure] for own in found]) for measure in MEASURES},
        "penalty": np.array([modelled.penalties[fit.chosen] for fit in modelled.fits]),
        "converged": np.array([fit.converged for fit in modelled.fits]),
    }


def _genes(loci: Loci, genes: Genes, held: tuple[NDArray, NDArray], scores: NDArray, max_rows: int) -> Table:
    score, best = gene_scores(scores, *held, len(genes))
    order = np.argsort(-score, kind="stable")
    order = order[best[order] >= 0][:max_rows]
    return {
        "rank": np.arange(1, len(order) + 1),
        "gene": genes.name[order],
        "chrom": loci.names(best[order]),
        "start": genes.start[order],
        "end": genes.end[order],
        "score": score[order],
        "loci": np.bincount(held[1], minlength=len(genes))[order],
        "pos": loci.position[best[order]],
        "locus_tag": genes.locus_tag[order],
        "product": genes.product[order],
        "index": best[order],
    }


def _loci(cohort: Cohort, genes: NDArray[np.str_], modelled: Modelled, trait: int, max_rows: int) -> Table:
    genotypes, order = cohort.genotypes, np.argsort(-modelled.scores[trait], kind="stable")[:max_rows]
    major = genotypes.planes.allele_offsets[order]
    return {
        "rank": np.arange(1, len(order) + 1),
        "chrom": genotypes.loci.names(order),
        "pos": genotypes.loci.position[order],
        "score": modelled.scores[trait, order],
        "effect": modelled.effects[trait, order],
        "major": genotypes.labels[genotypes.label[major]],
        "minor": genotypes.labels[genotypes.label[major + 1]],
        "gene": genes[order],
    }


def _predictions(samples: NDArray[np.str_], modelled: Modelled, number: int) -> Table:
    trait, fit, order = modelled.traits[number], modelled.fits[number], np.argsort(samples)
    link = expit if trait.classes else np.asarray
    return {
        "sample": samples[order],
        "observed": trait.values[order],
        "predicted": link(fit.fitted[order]),
        "call": np.array(trait.classes or ("", ""))[(fit.fitted[order] > 0).astype(int)],
        "held_out": link(fit.held_out[order]),
        "lineage": modelled.lineage[order] + 1,
        "fold": np.where(trait.known, modelled.folds[number] + 1.0, np.nan)[order],
    }
