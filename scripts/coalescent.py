"""A population from msprime, with gene conversion, in which some pairs of loci evolve together."""

import msprime
import numpy as np
import tskit
from numpy.typing import NDArray

from ccdca_hpc.simulate.population import GENOME_LENGTH, SimulatedPopulation

SAMPLES = 600
TRACT_LENGTH = 5000
CONVERSION_RATE = 2e-4
MUTATION_RATE = 5e-4
"""Both for each base and coalescent unit of time."""
PAIRS = 40
LEAST_DISTANCE = 50_000


def coalescent_population(seed: int, *, null: bool = False) -> SimulatedPopulation:
    """Twice as many pairs change as fast without interacting, so that speed gives no pair away."""
    rng = np.random.default_rng(seed)
    trees = msprime.sim_ancestry(
        SAMPLES, ploidy=1, population_size=1, sequence_length=GENOME_LENGTH, random_seed=seed,
        gene_conversion_rate=CONVERSION_RATE, gene_conversion_tract_length=TRACT_LENGTH,
    )  # fmt: skip
    trees = msprime.sim_mutations(trees, MUTATION_RATE, model="binary", random_seed=seed)
    calls, positions = trees.genotype_matrix().T, trees.sites_position.astype(np.int64) + 1

    pairs = np.sort(rng.choice(len(positions), (6 * PAIRS, 2), replace=False), axis=1)
    along = np.diff(positions[pairs]).ravel()
    pairs = pairs[np.minimum(along, GENOME_LENGTH - along) > LEAST_DISTANCE][: 3 * PAIRS]
    strengths = np.r_[rng.uniform(1, 4, PAIRS), np.zeros(2 * PAIRS)] * (not null)
    for pair, strength in zip(pairs, strengths, strict=True):
        rate = np.exp(rng.uniform(np.log(3), np.log(30)))
        calls[:, pair] = evolve_pair(rng, trees.at(positions[pair[0]] - 1), rate, strength)
    letters = np.array([b"A", b"C"])[calls]
    return SimulatedPopulation(letters, positions, positions[pairs[strengths > 0]], strengths[strengths > 0])


def evolve_pair(rng: np.random.Generator, tree: tskit.Tree, rate: float, strength: float) -> NDArray:
    """Each locus is redrawn at `rate` along the branches, and then equals the other with odds e^strength."""
    states = {tree.root: [0, 0]}
    for node in tree.preorder()[1:]:
        states[node] = state = list(states[tree.parent(node)])
        for locus in rng.integers(2, size=rng.poisson(2 * rate * tree.branch_length(node))):
            state[locus] = state[1 - locus] ^ int(rng.random() < 1 / (1 + np.exp(strength)))
    return np.array([states[sample] for sample in range(SAMPLES)])
