"""`ccdca traits`: model traits on all loci, and rank the loci and genes behind each."""

import functools
from dataclasses import asdict, fields
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.errors import InputError
from ccdca_hpc.formats import streams
from ccdca_hpc.formats.sample_table import read_sample_table
from ccdca_hpc.formats.traits import choose_traits
from ccdca_hpc.model.ragged import spans
from ccdca_hpc.model.trait import Trait
from ccdca_hpc.pipeline.cohort import Cohort, open_store, prepare_cohort
from ccdca_hpc.pipeline.fitting import PENALTY_PER_LOCUS, sample_matches
from ccdca_hpc.pipeline.importing import Source, as_input, input_fingerprint
from ccdca_hpc.pipeline.memory import fit_in_memory
from ccdca_hpc.pipeline.outputs import check_side_files
from ccdca_hpc.pipeline.trait_outputs import Modelled, trait_results, write_trait_files
from ccdca_hpc.plm.dual import DualProblem
from ccdca_hpc.runtime.job import open_job
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.scoring.lineages import lineages_of
from ccdca_hpc.settings.analysis import IDENTITY, Filters, Settings
from ccdca_hpc.settings.execution import Execution
from ccdca_hpc.settings.traits import TraitSettings
from ccdca_hpc.store.results import Results
from ccdca_hpc.traits.effects import locus_effects
from ccdca_hpc.traits.fit import fit_trait
from ccdca_hpc.traits.validation import assign_folds

SHARES = (1, 0.1, 0.01)
"""Of the penalty of `run`. The strongest ranks loci most steadily, but weaker ones often predict better."""
FREE_INTERCEPT = 1000
"""Weakens the penalty on the intercept, which must follow the share of cases."""
TASK_CALLS = 1 << 22


def model_traits(
    source: Source,
    table: str | Path,
    output: str | Path,
    settings: TraitSettings | None = None,
    execution: Execution | None = None,
) -> Results:
    """Fit P(trait | genome) for columns of `table`, in the folder `output`. Samples without a value are predicted."""
    settings, given = settings or TraitSettings(), as_input(source)
    filters = Settings(**{field.name: getattr(settings, field.name) for field in fields(Filters)})

    def fingerprint() -> str:
        return input_fingerprint(given) + streams.digest(table).hex()

    with open_job(output, "traits", fingerprint, asdict(settings), execution) as runner:
        store = open_store(runner, given)
        runner.provenance["input"] = store.source
        runner.lead(
            functools.partial(_read_traits, table, store.samples, settings)
        )  # fails before any long stage
        fit_in_memory(runner, len(store.samples), store.loci, filters)
        cohort = prepare_cohort(runner, store, filters)
        traits, lineage, warnings = runner.lead(
            lambda: _read_traits(table, cohort.genotypes.samples, settings)
        )
        side_files = check_side_files(runner, cohort.genotypes, given.annotation, None)
        lineage = _clades(cohort, settings.folds) if lineage is None else lineage
        modelled = _fit(runner, cohort, traits, lineage, settings)
        results = trait_results(runner.provenance, cohort, modelled, side_files, settings.max_rows)
        results.warnings[:0] = [*cohort.warnings, *warnings]
        runner.publish(lambda folder: write_trait_files(folder, results, cohort.genotypes.loci, modelled))
        return results


def _read_traits(
    path: str | Path, samples: NDArray[np.str_], settings: TraitSettings
) -> tuple[list[Trait], NDArray[np.int64] | None, list[str]]:
    table = read_sample_table(path, samples)
    heading = table.heading(settings.lineages) if settings.lineages else None
    traits, skipped = choose_traits(table, settings.traits, heading)
    lineage = None
    if heading:
        cells = np.array([cell.casefold() for cell in table.columns[heading]])
        if len(lacking := samples[(cells == "") & np.any([trait.known for trait in traits], axis=0)]):
            raise InputError(
                f"{path}, column {heading!r}: {str(lacking[0])!r} has a trait but no lineage; "
                "fill it in, or leave out --lineages"
            )
        lineage = np.unique(cells, return_inverse=True)[1]
    return traits, lineage, [*table.warnings(), *skipped]


def _clades(cohort: Cohort, folds: int) -> NDArray[np.int64]:
    """Lineages of the tree, which is cut lower if that would give fewer than two for each fold."""
    tree = cohort.population.tree
    enough = np.sort(tree[:, 2])[-min(2 * folds, len(tree))]
    return lineages_of(tree, min((1 - IDENTITY) * len(cohort.genotypes), float(enough)))


def _fit(
    runner: Runner, cohort: Cohort, traits: list[Trait], lineage: NDArray[np.int64], settings: TraitSettings
) -> Modelled:
    planes, folds = cohort.genotypes.planes, [assign_folds(lineage, t.known, settings.folds) for t in traits]
    for trait, fold in zip(traits, folds, strict=True):
        if fold.max() < 2:
            raise InputError(
                f"{trait.name}: its values come from fewer than three lineages, so it cannot be cross-validated; "
                "give finer --lineages"
            )
    penalties = (
        [settings.penalty] if settings.penalty else [PENALTY_PER_LOCUS * len(planes) * s for s in SHARES]
    )
    matches, _, after = sample_matches(runner, cohort, cohort.patterns, False, "arrange")

    def prepare(task: int) -> DualProblem:
        penalty = penalties[task]
        return DualProblem.prepare(matches(), np.ones(planes.samples), penalty / FREE_INTERCEPT, penalty / 2)

    problems = list(runner.map("precondition", len(penalties), prepare, settings=penalties, after=[after]))
    fits = list(
        runner.map(
            "fit",
            len(traits),
            lambda task: fit_trait(problems, traits[task], folds[task], settings.max_iterations),
            settings=[traits, folds, settings.max_iterations],
        )
    )
    alpha, parts = (
        np.array([fit.alpha for fit in fits]),
        spans(len(planes), max(1, TASK_CALLS // planes.samples)),
    )
    found = runner.map(
        "effects",
        len(parts),
        lambda task: locus_effects(planes.take(np.arange(parts[task].start, parts[task].stop)), alpha),
    )
    effects, scores = map(np.hstack, zip(*found, strict=True))
    return Modelled(traits, fits, folds, lineage, effects, scores, penalties)
