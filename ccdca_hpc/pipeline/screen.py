"""`ccdca screen`."""

from pathlib import Path

from ccdca_hpc.pipeline.importing import Source
from ccdca_hpc.pipeline.screening import choose_min_distance, screen_pairs
from ccdca_hpc.pipeline.start import genome_job
from ccdca_hpc.pipeline.tabulate import cohort_summary, cohort_warnings, screen_tables, write_outputs
from ccdca_hpc.settings.analysis import DEFAULT_ROWS, ScreenSettings
from ccdca_hpc.settings.execution import Execution
from ccdca_hpc.store.results import Results


def screen_loci(
    source: Source,
    output: str | Path,
    settings: ScreenSettings | None = None,
    execution: Execution | None = None,
) -> Results:
    """List the most correlated long-range pairs of loci, in the folder `output`."""
    settings = settings or ScreenSettings()
    with genome_job("screen", source, output, settings, execution) as (runner, cohort):
        min_distance = choose_min_distance(cohort, settings)
        screened = screen_pairs(runner, cohort, settings, min_distance, settings.pairs_asked or DEFAULT_ROWS)
        tables = screen_tables(runner, cohort, settings, screened)
        results = Results(
            runner.provenance, cohort_summary(cohort, min_distance), tables, cohort_warnings(cohort)
        )
        runner.publish(lambda folder: write_outputs(folder, results, ["correlations"]))
        return results
