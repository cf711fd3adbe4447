"""How `screen` and `run` begin."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from ccdca_hpc.pipeline.cohort import Cohort, open_store, prepare_cohort
from ccdca_hpc.pipeline.importing import (
    Source,
    as_input,
    given_store,
    input_fingerprint,
    refuse_replacing_input,
)
from ccdca_hpc.pipeline.memory import fit_in_memory
from ccdca_hpc.pipeline.screening import check_min_distance
from ccdca_hpc.runtime.folder import WORK
from ccdca_hpc.runtime.job import open_job
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.settings.analysis import ScreenSettings
from ccdca_hpc.settings.execution import Execution
from ccdca_hpc.store.results import FILE_NAME


@contextmanager
def genome_job(
    command: str, source: Source, output: str | Path, settings: ScreenSettings, execution: Execution | None
) -> Iterator[tuple[Runner, Cohort]]:
    given = as_input(source)

    def fingerprint() -> str:
        refuse_replacing_input(given, Path(output, FILE_NAME))
        if not given_store(given):
            refuse_replacing_input(given, Path(output, WORK, "genotypes.h5"))
        return input_fingerprint(given)

    with open_job(output, command, fingerprint, asdict(settings), execution) as runner:
        store = open_store(runner, given)
        runner.provenance["input"] = store.source
        fit_in_memory(runner, len(store.samples), store.loci, settings)
        cohort = prepare_cohort(runner, store, settings)
        check_min_distance(cohort, settings)
        yield runner, cohort
