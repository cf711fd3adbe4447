"""A bacterial population with planted epistatic pairs.

Lineages of very unequal size grow by descent from mosaic founders. Each birth imports tracts of DNA from
other isolates and mutates a few loci. Imports at planted loci are accepted or rejected by an epistatic
fitness, so their neighbours hitch-hike. Twice as many neutral hot spots recombine as often, so homoplasy
alone gives no pair away. Missing calls come in runs.
"""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

GENOME_LENGTH = 2_221_315
PLANTED_APART = 50_000
GAP = 3


@dataclass(frozen=True)
class SimulatedPopulation:
    letters: NDArray[np.bytes_]
    """[sample, locus], of A, C, G, T and N."""
    positions: NDArray[np.int64]
    """On a circle of GENOME_LENGTH."""
    planted: NDArray[np.int64]
    """[pair, 2] positions."""
    strength: NDArray[np.float64]


def simulate_population(
    samples: int, loci: int, pairs: int, seed: int, *, null: bool = False
) -> SimulatedPopulation:
    """With `null`, every hot spot stays but none interacts."""
    rng = np.random.default_rng(seed)
    positions = np.sort(rng.choice(GENOME_LENGTH, loci, replace=False)) + 1
    hot_spots = _plant(rng, positions, 3 * pairs)
    strength = np.concatenate([rng.uniform(0.5, 3.0, pairs), np.zeros(2 * pairs)]) * (not null)
    genomes = _grow(rng, samples, positions, hot_spots, strength)
    _degrade(rng, genomes)

    letters = rng.permuted(np.tile(np.frombuffer(b"ACGT", np.uint8), (loci, 1)), axis=1)
    letters[:, GAP] = ord("N")
    starts = 4 * np.arange(loci)
    for row in genomes:
        row[:] = letters.take(starts + row)
    return SimulatedPopulation(
        genomes.view("S1"), positions, positions[hot_spots[strength > 0]], strength[strength > 0]
    )


def founders(rng: Generator, count: int, positions: NDArray) -> NDArray[np.uint8]:
    """Mosaics of local pools of haplotypes, with a 1/f spectrum of allele frequencies."""
    loci = len(positions)
    frequency = 0.015 * (0.5 / 0.015) ** rng.random(loci)
    genomes = np.empty((count, loci), np.uint8)
    edges = np.unique(np.searchsorted(positions, np.arange(0, GENOME_LENGTH + 1500, 1500)))
    for start, end in itertools.pairwise(edges):
        pool = rng.random((24, end - start)) < frequency[start:end]
        genomes[:, start:end] = pool[rng.choice(24, count, p=rng.dirichlet(np.ones(24)))]
    genomes ^= rng.random((count, loci), np.float32) < frequency * 0.25
    return genomes


def _plant(rng: Generator, positions: NDArray, pairs: int) -> NDArray[np.int64]:
    """Disjoint pairs of loci that lie far apart."""
    chosen: list[tuple[int, int]] = []
    free = list(rng.permutation(len(positions)))
    while len(chosen) < pairs:
        i, j = sorted((free.pop(), free.pop()))
        gap = positions[j] - positions[i]
        if min(gap, GENOME_LENGTH - gap) > PLANTED_APART:
            chosen.append((i, j))
    return np.array(chosen, np.int64).reshape(-1, 2)


def _grow(
    rng: Generator, samples: int, positions: NDArray, hot_spots: NDArray, strength: NDArray
) -> NDArray[np.uint8]:
    loci, lineages = len(positions), max(8, samples // 25)
    genomes = np.empty((lineages + samples, loci), np.uint8)
    genomes[:lineages] = founders(rng, lineages, positions)
    for (i, j), coupling in zip(hot_spots, strength, strict=True):
        genomes[:lineages, i] = rng.random(lineages) < 0.4
        discordant = rng.random(lineages) < 1 / (1 + np.exp(coupling))
        genomes[:lineages, j] = genomes[:lineages, i] ^ discordant

    places = positions.astype(np.float64)  # or every search would convert them

    def tract(centre: float, mean_length: float) -> slice:
        left, right = rng.exponential(mean_length / 2, 2)
        return slice(*places.searchsorted([centre - left, centre + right + 1]))

    activity = np.exp(rng.uniform(np.log(0.05), np.log(0.4), len(hot_spots)))
    tract_length = np.exp(rng.uniform(np.log(300), np.log(3000), len(hot_spots)))
    success = np.concatenate([rng.lognormal(1.5, 1.0, lineages), np.ones(samples)])
    for born in range(lineages, lineages + samples):
        child = genomes[born]
        child[:] = genomes[rng.choice(born, p=success[:born] / success[:born].sum())]
        for _ in range(rng.poisson(8 * rng.exponential())):
            span = tract(float(rng.integers(GENOME_LENGTH)), 6000)
            child[span] = genomes[rng.integers(born), span]
        child[rng.integers(loci, size=rng.poisson(loci / 4000))] ^= 1
        for k in np.flatnonzero(rng.random(len(hot_spots)) < activity):
            for locus, partner in rng.permutation([hot_spots[k], hot_spots[k][::-1]]):
                donor = genomes[rng.integers(born)]
                gain = int(donor[locus] == child[partner]) - int(child[locus] == child[partner])
                if rng.random() < np.exp(strength[k] * gain):
                    span = tract(positions[locus], tract_length[k])
                    child[span] = donor[span]
    return genomes[lineages:]


def _degrade(rng: Generator, genomes: NDArray[np.uint8]) -> None:
    """Add third alleles, runs of missing calls shared by many isolates, and private runs."""
    samples, loci = genomes.shape
    for locus in rng.choice(loci, loci // 30, replace=False):
        genomes[rng.integers(samples, size=1 + samples // 150), locus] = 2
    for start in rng.integers(loci, size=loci // 400):
        genomes[rng.random(samples) < 0.12 * rng.random(), start : start + rng.integers(5, 80)] = GAP
    for row in genomes:
        for start in rng.integers(loci, size=1 + loci // 1500):
            row[start : start + rng.integers(1, 10)] = GAP
