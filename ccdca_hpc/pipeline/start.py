"""How `screen` and `run` begin."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from ccdca_hpc.pipeline.cohort import Cohort, open_store, prepare_cohort
from ccdca_hpc.pipeline.importing import Source, as_input, input_fingerprint
from ccdca_hpc.pipeline.memory import fit_in_memory
from ccdca_hpc.runtime.job import open_job
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.settings.analysis import ScreenSettings
from ccdca_hpc.settings.execution import Execution


@contextmanager
def genome_job(
    command: str, source: Source, output: str | Path, settings: ScreenSettings, execution: Execution | None
) -> Iterator[tuple[Runner, Cohort]]:
    given = as_input(source)
    with open_job(output, command, lambda: input_fingerprint(given), asdict(settings), execution) as runner:
        store = open_store(runner, given)
        runner.provenance["input"] = store.source
        fit_in_memory(runner, len(store.samples), store.loci, settings)
        yield runner, prepare_cohort(runner, store, settings)
