"""`ccdca run`: screen, compress, fit and score."""

from pathlib import Path

import numpy as np

from ccdca_hpc.pipeline.estimate import announce
from ccdca_hpc.pipeline.fitting import fit_loci
from ccdca_hpc.pipeline.importing import Source
from ccdca_hpc.pipeline.scoring import rank_links
from ccdca_hpc.pipeline.screening import choose_min_distance, screen_pairs
from ccdca_hpc.pipeline.start import genome_job
from ccdca_hpc.pipeline.tabulate import (
    cohort_summary,
    cohort_warnings,
    mi_column,
    pair_columns,
    screen_tables,
    write_outputs,
)
from ccdca_hpc.settings.analysis import Settings
from ccdca_hpc.settings.execution import Execution
from ccdca_hpc.store.results import Results


def run(
    source: Source, output: str | Path, settings: Settings | None = None, execution: Execution | None = None
) -> Results:
    """Rank the directly coupled pairs of loci, in the folder `output`. A second call resumes the first."""
    settings = settings or Settings()
    with genome_job("run", source, output, settings, execution) as (runner, cohort):
        announce(runner, cohort, settings)
        min_distance = choose_min_distance(cohort, settings)
        screened = screen_pairs(
            runner, cohort, settings, min_distance, settings.pairs_asked or settings.max_rows
        )
        tables = screen_tables(runner, cohort, settings, screened)
        kept = np.union1d(screened.pairs.first, screened.pairs.second) if settings.pairs_asked else None
        fitted = fit_loci(runner, cohort, settings, kept)
        links = rank_links(runner, cohort, fitted, min_distance, settings.max_rows)

        was_fitted = fitted.patterns.pattern_of >= 0
        converged = was_fitted & fitted.converged[fitted.patterns.pattern_of]
        tables["loci"] |= {"fitted": was_fitted, "converged": converged}
        tables["links"] = pair_columns(cohort.genotypes.loci, links) | {
            "score": links.value,
            "coupling": links.value,
            "mi": mi_column(runner, "mi of links", cohort, settings, links),
            "converged": converged[links.first] & converged[links.second],
        }
        summary = cohort_summary(cohort, min_distance) | {
            "compressed": kept is not None,
            "fitted_loci": int(was_fitted.sum()),
            "unconverged_loci": int((was_fitted & ~converged).sum()),
            "mean_iterations": float(fitted.iterations.mean()),
            "penalty": fitted.penalty,
        }
        warnings = cohort_warnings(cohort)
        if kept is not None:
            warnings.append(
                f"This is a compressed run: it fitted {len(kept):,} of {len(was_fitted):,} loci, "
                "and cannot find links of the others."
            )
        if summary["unconverged_loci"]:
            warnings.append(
                f"{summary['unconverged_loci']:,} loci did not converge, and their links have converged = 0; "
                "raise --max-iterations or --penalty."
            )
        results = Results(runner.provenance, summary, tables, warnings)
        runner.publish(lambda folder: write_outputs(folder, results, ["links", "correlations"]))
        return results
