"""`ccdca screen`."""

from pathlib import Path

from ccdca_hpc.pipeline.ancestry import trace_ancestry
from ccdca_hpc.pipeline.importing import Source, as_input
from ccdca_hpc.pipeline.outputs import check_side_files, publish_results
from ccdca_hpc.pipeline.screening import plan_screens, screen_pairs
from ccdca_hpc.pipeline.start import genome_job
from ccdca_hpc.pipeline.tabulate import cohort_results, list_correlations
from ccdca_hpc.pipeline.top_pairs import search_warnings
from ccdca_hpc.settings.analysis import ScreenSettings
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
        side_files = check_side_files(runner, cohort.genotypes, as_input(source).annotation, None)
        ancestry = trace_ancestry(runner, cohort, settings.identity)
        screens = plan_screens(runner, cohort, ancestry, settings)
        listing = list_correlations(runner, cohort, settings, screen_pairs(runner, screens))
        results = cohort_results(runner, cohort, ancestry, screens.min_distance)
        results.warnings.extend(search_warnings(runner.provenance))
        return publish_results(runner, results, cohort.genotypes, side_files, lambda: listing)
