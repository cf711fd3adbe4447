"""`ccdca run`: screen, compress, fit and score."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ccdca_hpc.pipeline.ancestry import Ancestry, trace_ancestry
from ccdca_hpc.pipeline.cohort import Cohort
from ccdca_hpc.pipeline.estimate import announce
from ccdca_hpc.pipeline.findings import finding_table, judge_findings, link_table, short_range_table
from ccdca_hpc.pipeline.fitting import fit_loci
from ccdca_hpc.pipeline.importing import Source, as_input
from ccdca_hpc.pipeline.inference import Inferred, infer_links
from ccdca_hpc.pipeline.outputs import check_side_files, publish_results
from ccdca_hpc.pipeline.refining import refine_findings
from ccdca_hpc.pipeline.screening import Screens, choose_min_distance, compress, plan_screens, screen_pairs
from ccdca_hpc.pipeline.start import genome_job
from ccdca_hpc.pipeline.tabulate import cohort_results, list_correlations
from ccdca_hpc.pipeline.top_pairs import search_warnings
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.scoring.significance import FEWEST_FINDINGS
from ccdca_hpc.settings.analysis import Settings
from ccdca_hpc.settings.execution import Execution
from ccdca_hpc.settings.report import ReportSettings
from ccdca_hpc.store.results import Results


def run(
    source: Source,
    output: str | Path,
    settings: Settings | None = None,
    execution: Execution | None = None,
    report: ReportSettings | None = None,
) -> Results:
    """Rank the directly coupled pairs of loci, in the folder `output`. A second call resumes the first."""
    settings = settings or Settings()
    if settings.holds_couplings:
        # It loads SciPy, which is slow, and whose BLAS a job can only limit if it is there from the start.
        from ccdca_hpc.pipeline.methods import infer_by_method
    with genome_job("run", source, output, settings, execution) as (runner, cohort):
        side_files = check_side_files(runner, cohort.genotypes, as_input(source).annotation, report)
        tracing = runner.start(lambda: trace_ancestry(runner, cohort, settings.identity))
        planning = runner.start(lambda: _plan(runner, cohort, tracing.result(), settings))
        # No link depends on the listed correlations, so their screen can fill the cores that other stages leave.
        screening = runner.start(lambda: screen_pairs(runner, planning.result()))
        listing = runner.start(lambda: list_correlations(runner, cohort, settings, screening.result()))
        if settings.inexact_search or settings.holds_couplings:
            screening.result()  # it adds to the provenance; and a dense model has no memory to spare for it

        kept = (
            compress(runner, planning.result(), settings, screening.result) if settings.pairs_asked else None
        )
        fitted = None if settings.holds_couplings else fit_loci(runner, cohort, settings, kept)
        ancestry = tracing.result()
        min_distance = choose_min_distance(cohort, ancestry, settings)
        describing = runner.start(lambda: cohort_results(runner, cohort, ancestry, min_distance))
        short_range = runner.start(lambda: short_range_table(runner, cohort, ancestry, settings))
        if fitted:
            inferred = infer_links(runner, cohort, ancestry, settings, fitted, min_distance)
        else:
            inferred = infer_by_method(runner, cohort, ancestry, settings, kept, min_distance)

        results = describing.result()
        results.summary["compressed"] = kept is not None
        _add_links(runner, cohort, ancestry, settings, inferred, results)
        results.tables["short_range"] = short_range.result()
        refine_findings(runner, cohort.genotypes.loci, ancestry, settings, results)
        return publish_results(runner, results, cohort.genotypes, side_files, listing.result)


def _plan(runner: Runner, cohort: Cohort, ancestry: Ancestry, settings: Settings) -> Screens:
    screens = plan_screens(runner, cohort, ancestry, settings)
    announce(runner, cohort, ancestry, settings, screens)
    return screens


def _add_links(
    runner: Runner,
    cohort: Cohort,
    ancestry: Ancestry,
    settings: Settings,
    inferred: Inferred,
    results: Results,
) -> None:
    ranked, was_fitted, converged = inferred.ranked, inferred.fitted, inferred.converged
    judging = runner.start(lambda: judge_findings(runner, cohort.genotypes.loci, ancestry.linkage, ranked))
    links, judged = link_table(runner, cohort, settings, ranked), judging.result()
    links |= judged.link_columns()
    links["converged"] = converged[ranked.listed.first] & converged[ranked.listed.second]
    results["loci"].update(fitted=was_fitted, converged=converged)
    results.tables.update(
        links=links,
        findings=finding_table(runner, cohort, ancestry, links, judged),
        strong_pairs={
            "index1": ranked.strong.first,
            "index2": ranked.strong.second,
            "score": ranked.strong.value,
        },
    )
    results.summary.update(
        fitted_loci=int(was_fitted.sum()),
        unconverged_loci=int((was_fitted & ~converged).sum()),
        method=settings.method,
        **inferred.summary,
        score_floor=ranked.floor,
        calibrated=judged.calibrated,
    )
    results.warnings.extend(
        [*search_warnings(runner.provenance), *inferred.warnings, *_run_warnings(results.summary)]
    )


def _run_warnings(summary: dict[str, Any]) -> Iterator[str]:
    if summary["compressed"]:
        yield (
            f"This is a compressed run: it fitted {summary['fitted_loci']:,} of {summary['loci']:,} loci, "
            "and cannot find links of the others."
        )
    if summary["conditioned_loci"] < summary["loci"]:
        yield (
            f"Each locus was conditioned on {summary['conditioned_loci']:,} of {summary['loci']:,} loci, "
            "so a link may pass through one of the others."
        )
    if summary["unconverged_loci"]:
        yield (
            f"{summary['unconverged_loci']:,} loci did not converge, and their links have converged = 0; "
            "raise --max-iterations or --penalty."
        )
    if not summary["calibrated"]:
        yield (
            f"Fewer than {FEWEST_FINDINGS} distinct long-range findings are too few to show what chance gives, "
            "so every q is 1."
        )
