"""`ccdca simulate store`: a population streamed into a store, so that its size is not bound by memory."""

import hashlib
from dataclasses import asdict
from pathlib import Path

from ccdca_hpc.model.reading import Reading
from ccdca_hpc.report.tables import write_table
from ccdca_hpc.runtime.job import open_job
from ccdca_hpc.settings.execution import Execution
from ccdca_hpc.settings.simulate import LargePopulation
from ccdca_hpc.simulate.streamed import StreamedPopulation
from ccdca_hpc.store.genotypes import write_store
from ccdca_hpc.store.results import Table
from ccdca_hpc.version import VERSION

STORE_NAME = "genotypes.h5"


def simulate_store(system: LargePopulation, output: str | Path, execution: Execution | None = None) -> Table:
    """Write a store and its planted pairs to the folder `output`, and return the pairs."""
    population = StreamedPopulation.plan(
        system.samples, system.sites, system.pairs, system.seed, diploid=system.diploid
    )
    pos1, pos2 = population.loci.position[population.planted].T
    planted, fingerprint = (
        {"pos1": pos1, "pos2": pos2},
        hashlib.sha256(f"{VERSION} {system}".encode()).hexdigest(),
    )

    def write(folder: Path) -> None:
        reading = Reading(
            "a simulation", "simulated", 1 + system.diploid, replicons=list(population.loci.replicons)
        )
        write_store(folder / STORE_NAME, population.chunks(), reading, fingerprint)
        write_table(folder / "couplings.tsv", planted)

    with open_job(output, "simulate", lambda: fingerprint, asdict(system), execution) as runner:
        runner.publish(write)
    return planted
