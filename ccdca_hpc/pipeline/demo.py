"""`ccdca demo`."""

from pathlib import Path

import numpy as np

from ccdca_hpc.pipeline.run import run
from ccdca_hpc.settings.execution import Execution
from ccdca_hpc.settings.input import Input
from ccdca_hpc.simulate.population import GENOME_LENGTH, simulate_population
from ccdca_hpc.simulate.recovery import planted_ranks
from ccdca_hpc.store.results import Table

SAMPLES, LOCI, PAIRS, SEED = 1000, 10_000, 20, 1


def demo(output: str | Path, execution: Execution | None = None) -> Table:
    """Simulate a population and analyse it. Returns the planted pairs, each with its rank, or 0 if missed."""
    population = simulate_population(SAMPLES, LOCI, PAIRS, SEED)
    given = Input(population.letters, positions=population.positions, genome_length=GENOME_LENGTH)
    links = run(given, output, execution=execution)["links"]
    ranks = planted_ranks(np.stack([links["pos1"], links["pos2"]], 1), population.planted)
    order = np.lexsort((ranks, ranks == 0))
    pos1, pos2 = population.planted[order].T
    return {"pos1": pos1, "pos2": pos2, "strength": population.strength[order], "rank": ranks[order]}
