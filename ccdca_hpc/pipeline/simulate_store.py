"""Simulates a population straight into a store, so that its size is not bound by memory."""

import hashlib
from pathlib import Path

from ccdca_hpc.errors import InputError
from ccdca_hpc.model.reading import Reading
from ccdca_hpc.simulate.streamed import StreamedPopulation
from ccdca_hpc.store.genotypes import write_store
from ccdca_hpc.store.results import Table
from ccdca_hpc.version import VERSION


def simulate_store(
    output: str | Path, samples: int, loci: int, pairs: int, seed: int, *, diploid: bool = False
) -> Table:
    """Bacteria, or diploids with an exome's allele frequencies. Returns the strong pairs that were planted."""
    if 4 * pairs > loci:
        raise InputError(f"{pairs:,} pairs need at least {4 * pairs:,} loci; raise --loci or lower --pairs")
    population = StreamedPopulation.plan(samples, loci, pairs, seed, diploid=diploid)
    reading = Reading("a simulation", "simulated", 1 + diploid, replicons=list(population.loci.replicons))
    fingerprint = hashlib.sha256(repr((VERSION, samples, loci, pairs, seed, diploid)).encode()).hexdigest()
    write_store(Path(output), population.chunks(), reading, fingerprint)
    pos1, pos2 = population.loci.position[population.planted].T
    return {"pos1": pos1, "pos2": pos2}
