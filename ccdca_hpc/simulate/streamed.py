"""Populations of any size, made a window of loci at a time, with strongly correlated pairs planted.

A planted locus copies an earlier one, or its opposite, in all but a few samples.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ccdca_hpc.model.carriers import Bits, labelled, pack_rows
from ccdca_hpc.model.genotypes import Genotypes
from ccdca_hpc.model.loci import Loci, Replicon
from ccdca_hpc.model.planes import carriers_of
from ccdca_hpc.model.ragged import offsets_of, spans
from ccdca_hpc.simulate.population import GAP, founders

BASES_PER_LOCUS = 22
WINDOW_CALLS = 1 << 27
WINDOW_LOCI = 32_768
PLANTED_ERRORS = (0.005, 0.05)
"""The least and the greatest share of carriers in which a planted pair disagrees, each way."""

IMPORTS_PER_LOCUS = 8e-5
TRACT_LOCI = 270
MUTATIONS_PER_LOCUS = 2.5e-4

RARE_EXPONENT = 1.85
NEUTRAL_SHARE = 0.02
"""With these, over half of variants are singletons and 99% lie under 1% (Lek et al. 2016, Nature 536:285)."""
EXOME_MISSING = 0.01
FEWEST_PLANTED_COPIES = 20

States = NDArray[np.uint8]
"""[sample, locus], with GAP for a missing call."""


@dataclass(frozen=True)
class StreamedPopulation:
    samples: int
    loci: Loci
    planted: NDArray[np.int64]
    """[pair, 2] loci, at least a tenth of the genome apart."""
    diploid: bool
    seed: int

    @classmethod
    def plan(cls, samples: int, loci: int, pairs: int, seed: int, *, diploid: bool = False) -> Self:
        """At most a quarter as many pairs as loci."""
        rng = np.random.default_rng(seed)
        position = BASES_PER_LOCUS * np.arange(loci) + rng.integers(1, BASES_PER_LOCUS + 1, loci)
        genome = Replicon("1", BASES_PER_LOCUS * loci, circular=not diploid)
        ends = [start + rng.choice(2 * loci // 5, pairs, replace=False) for start in (0, loci // 2)]
        places = Loci((genome,), np.zeros(loci, np.int32), position)
        return cls(samples, places, np.stack(ends, 1), diploid, seed)

    def chunks(self) -> Iterator[Genotypes]:
        rng = np.random.default_rng([self.seed, 1])
        draw = _exome(rng, self.samples) if self.diploid else _bacteria(rng, self.samples)
        names = np.char.add("s", np.char.zfill(np.arange(self.samples).astype(str), len(str(self.samples))))
        labels = np.array(["A/A", "A/C", "C/C"] if self.diploid else ["A", "C", "G"])
        waiting: dict[int, Bits] = {}
        for span in spans(len(self.loci), max(1, min(WINDOW_LOCI, WINDOW_CALLS // self.samples))):
            inside = (span.start <= self.planted) & (self.planted < span.stop)
            loci, sources = self.loci.take(span), self.planted[inside[:, 0], 0] - span.start
            carriers, called = draw(loci.position, sources)
            for source, copy in zip(sources, self.planted[inside[:, 0], 1].tolist(), strict=True):
                waiting[copy] = _copied(rng, carriers[source], self.samples, self.diploid)
            for copy in self.planted[inside[:, 1], 1].tolist():
                carriers[copy - span.start] = waiting.pop(copy)
            symbols = np.tile(np.arange(GAP), (len(loci), 1))
            yield labelled(names, loci, carriers & called[:, None], labels, symbols, 1 + self.diploid)


Draw = Callable[[NDArray[np.int64], NDArray[np.int64]], tuple[Bits, Bits]]
"""From positions, and the loci that will be copied, to the bits of [locus, symbol] and of calls that are made."""


def _copied(rng: Generator, carriers: Bits, samples: int, diploid: bool) -> Bits:
    bits = np.unpackbits(carriers.view(np.uint8), axis=1, count=samples, bitorder="little")
    states = bits[1] + 2 * bits[2]
    held, free = np.flatnonzero(states), np.flatnonzero(states == 0)
    errors = rng.binomial(min(len(held), len(free)), rng.uniform(*PLANTED_ERRORS))
    lost, gained = rng.choice(held, errors, replace=False), rng.choice(free, errors, replace=False)
    states[gained], states[lost] = states[lost], 0
    if not diploid and rng.random() < 0.5:
        states = (states == 0).astype(np.uint8)
    return pack_rows(states == np.arange(GAP)[:, None])


def _bacteria(rng: Generator, samples: int) -> Draw:
    """The descent, imports, mutations and gaps of simulate.population, without its epistasis."""
    lineages = max(8, samples // 25)
    success = np.cumsum(np.r_[rng.lognormal(1.5, 1.0, lineages), np.ones(samples)])
    parents = success.searchsorted(rng.random(samples) * success[lineages - 1 : -1]).tolist()
    activity = rng.exponential(size=samples)

    def draw(positions: NDArray[np.int64], sources: NDArray[np.int64]) -> tuple[Bits, Bits]:
        loci = len(positions)
        genomes: States = np.empty((lineages + samples, loci), np.uint8)
        genomes[:lineages] = founders(rng, lineages, positions - positions[0])
        genomes[:lineages, sources] = rng.random((lineages, len(sources))) < rng.uniform(
            0.2, 0.5, len(sources)
        )

        imports = rng.poisson(IMPORTS_PER_LOCUS * loci * activity)
        donors = rng.integers(lineages + np.repeat(np.arange(samples), imports))
        reach = rng.exponential(TRACT_LOCI / 2, (2, len(donors))) * [[-1], [1]]
        tracts = iter(
            np.c_[donors, (rng.integers(loci, size=len(donors)) + reach).clip(0).T].astype(int).tolist()
        )
        mutations = offsets_of(rng.poisson(MUTATIONS_PER_LOCUS * loci, samples))
        mutated = rng.integers(loci, size=mutations[-1])
        for sample, child in enumerate(genomes[lineages:]):
            child[:] = genomes[parents[sample]]
            for _ in range(imports[sample]):
                donor, start, end = next(tracts)
                child[start:end] = genomes[donor, start:end]
            child[mutated[mutations[sample] : mutations[sample + 1]]] ^= 1

        genomes, third = genomes[lineages:], rng.choice(loci, loci // 30, replace=False)
        genomes[rng.integers(samples, size=(1 + samples // 150, len(third))), third] = 2
        return carriers_of(genomes, range(GAP)), ~_gaps(rng, samples, loci)

    return draw


def _gaps(rng: Generator, samples: int, loci: int) -> Bits:
    """Runs of missing calls: some shared by many samples, and many private."""
    count = samples * loci // 1500
    lengths = rng.integers(1, 10, count)
    start = np.repeat(rng.integers(loci, size=count) - offsets_of(lengths)[:-1], lengths)
    locus = (start + np.arange(len(start))) % loci
    gaps = _scattered(locus, np.repeat(rng.integers(samples, size=count), lengths), loci, samples)
    for first in rng.integers(loci, size=loci // 400):
        gaps[first : first + rng.integers(5, 80)] |= pack_rows(rng.random((1, samples)) < 0.12 * rng.random())
    return gaps


def _exome(rng: Generator, samples: int) -> Draw:
    """Unrelated people and unlinked variants, in Hardy–Weinberg proportions."""

    def draw(positions: NDArray[np.int64], sources: NDArray[np.int64]) -> tuple[Bits, Bits]:
        loci, most = len(positions), 0.6 * samples
        neutral = rng.random(loci) < NEUTRAL_SHARE
        copies = np.where(neutral, most ** rng.random(loci), rng.zipf(RARE_EXPONENT, loci).clip(max=most))
        fewest = min(FEWEST_PLANTED_COPIES, most)
        copies[sources] = fewest * (most / fewest) ** rng.random(len(sources))
        locus = np.repeat(np.arange(loci), copies.astype(int))
        sample, side = np.divmod(rng.integers(2 * samples, size=len(locus)), 2)
        one, other = (_scattered(locus[side == n], sample[side == n], loci, samples) for n in (0, 1))

        locus = np.repeat(np.arange(loci), rng.poisson(rng.exponential(EXOME_MISSING * samples, loci)))
        gaps = _scattered(locus, rng.integers(samples, size=len(locus)), loci, samples)
        everyone = pack_rows(np.ones((1, samples), bool))
        return np.stack([everyone & ~(one | other), one ^ other, one & other], 1), ~gaps

    return draw


def _scattered(locus: NDArray, sample: NDArray, loci: int, samples: int) -> Bits:
    bits = np.zeros((loci, -(-samples // 64)), np.uint64)
    np.bitwise_or.at(
        bits.reshape(-1),
        locus * bits.shape[1] + (sample >> 6),
        np.uint64(1) << (sample & 63).astype(np.uint64),
    )
    return bits
