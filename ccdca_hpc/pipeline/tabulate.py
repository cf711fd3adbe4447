"""The tables and summary that `screen` and `run` share."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.loci import Loci
from ccdca_hpc.model.ragged import spans
from ccdca_hpc.pairs.lists import Pairs, patterns_of
from ccdca_hpc.pipeline.ancestry import Ancestry
from ccdca_hpc.pipeline.cohort import Cohort
from ccdca_hpc.pipeline.partial_screen import TASK_CALLS
from ccdca_hpc.pipeline.screening import Screened, exact_values, mutual_information
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.scoring.outliers import outlier_thresholds
from ccdca_hpc.settings.analysis import CCPLM, ScreenSettings
from ccdca_hpc.store.results import Results, Table


def pair_columns(loci: Loci, pairs: Pairs) -> Table:
    return {
        "chrom1": loci.names(pairs.first),
        "pos1": loci.position[pairs.first],
        "chrom2": loci.names(pairs.second),
        "pos2": loci.position[pairs.second],
        "distance": loci.distance(pairs.first, pairs.second),
        "index1": pairs.first,
        "index2": pairs.second,
    }


def in_mi_units(nats: NDArray, settings: ScreenSettings) -> NDArray:
    """The published method gives bits."""
    return nats / np.log(2) if settings.preset == CCPLM else nats


def mi_column(runner: Runner, name: str, cohort: Cohort, settings: ScreenSettings, pairs: Pairs) -> NDArray:
    distinct, inverse = patterns_of(pairs, cohort.patterns)
    return in_mi_units(
        exact_values(runner, name, mutual_information(cohort, settings), distinct)[inverse], settings
    )


@dataclass(frozen=True)
class Correlations:
    """What the screen adds to the results. Nothing else is made from it, so it can come last."""

    tables: dict[str, Table]
    """Whole ones, or more columns."""
    summary: dict[str, float]

    def added_to(self, results: Results) -> Results:
        joined = {name: results.tables.get(name, {}) | table for name, table in self.tables.items()}
        return replace(results, summary=results.summary | self.summary, tables=results.tables | joined)


def list_correlations(
    runner: Runner, cohort: Cohort, settings: ScreenSettings, screened: Screened
) -> Correlations:
    pairs = screened.pairs
    correlations = pair_columns(cohort.genotypes.loci, pairs)
    if settings.statistic == "mi":
        correlations["mi"] = in_mi_units(pairs.value, settings)
    else:
        correlations["mi"] = mi_column(runner, "mi of correlations", cohort, settings, pairs)
        correlations[settings.statistic] = pairs.value
    best = in_mi_units(screened.best, settings)
    values = correlations[settings.statistic]
    # Where few loci have a far partner, a sample of loci may hold none of them.
    outlier, extreme = outlier_thresholds(best if np.isfinite(best).any() else values)
    correlations |= {"direct": screened.direct, "outlier": values >= outlier, "extreme": values >= extreme}
    thresholds = {"outlier_threshold": outlier, "extreme_threshold": extreme}
    return Correlations(
        {"correlations": correlations, "loci": {f"best_{settings.statistic}": best}}, thresholds
    )


def cohort_results(runner: Runner, cohort: Cohort, ancestry: Ancestry, min_distance: int) -> Results:
    genotypes, histories = cohort.genotypes, ancestry.structure.histories
    parts = spans(len(genotypes), max(1, TASK_CALLS // len(genotypes.samples)))

    def describe_loci(task: int) -> Table:
        index = np.arange(parts[task].start, parts[task].stop)
        part = genotypes.take(index)
        (carriers, missing), first_allele = part.planes.counts(), part.planes.allele_offsets[:-1]
        return {
            "chrom": genotypes.loci.names(index),
            "replicon": part.loci.replicon,
            "pos": part.loci.position,
            "alleles": part.planes.alleles,
            "major": part.labels[part.label[first_allele]],
            "minor": part.labels[part.label[first_allele + 1]],
            "minor_frequency": (carriers[:, 1] / len(part.samples)).astype(np.float32),
            "missing": (missing / len(part.samples)).astype(np.float32),
            "changes": histories.changes[histories.row_of[index]],
        }

    def join_loci() -> Table:
        tables = list(described)
        return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}

    described = runner.map("describe loci", len(parts), describe_loci, after=["histories"])
    loci = runner.once("table of loci", join_loci, after=["describe loci"])
    decay = ancestry.linkage.decay
    tables: dict[str, Table] = {
        "loci": loci,
        "samples": {
            "name": genotypes.samples,
            "weight": cohort.population.weights,
            "lineage": ancestry.lineage + 1,
        }
        | asdict(ancestry.quality),
        "tree": {"linkage": cohort.population.tree},
        "decay": {"distance": decay.distance, "pairs": decay.pairs, "r2": decay.r2, "tree_r2": decay.tree_r2},
    }
    summary = cohort_summary(cohort, min_distance) | {
        "lineages": int(ancestry.lineage[-1]) + 1,
        "linkage_distance": ancestry.linkage.distance,
        "block_length": ancestry.linkage.block_length,
        "background_r2": decay.background_r2,
        "background_tree_r2": decay.background_tree_r2,
    }
    return Results(runner.provenance, summary, tables, [*cohort.warnings, *ancestry.warnings])


def cohort_summary(cohort: Cohort, min_distance: int) -> dict[str, Any]:
    genotypes = cohort.genotypes
    return {
        "samples": len(genotypes.samples),
        "effective_samples": float(cohort.population.weights.sum()),
        "loci": len(genotypes),
        "patterns": len(cohort.patterns),
        "dropped": cohort.dropped,
        "input_notes": cohort.notes,
        "replicons": [asdict(replicon) for replicon in genotypes.loci.replicons],
        "has_positions": genotypes.loci.has_positions,
        "min_distance": min_distance,
    }
