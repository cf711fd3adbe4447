"""From chunks of filtered loci to one set of genotypes. No rank ever joins their bits."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.genotypes import Genotypes
from ccdca_hpc.model.planes import two_states, words_for
from ccdca_hpc.model.ragged import offsets_of
from ccdca_hpc.pairs.patterns import Patterns, column_hashes
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.runtime.stacking import stack_rows


@dataclass(frozen=True)
class Catalogue:
    """What does not depend on the order of the samples."""

    genotypes: Genotypes
    """Without their bits."""
    patterns: Patterns
    chunk_offsets: NDArray[np.int64]
    """The plane at which each chunk starts."""


def catalogue_loci(runner: Runner, chunks: int, chunk: Callable[[int], Genotypes]) -> Catalogue:
    def hash_chunk(task: int) -> tuple[Genotypes, NDArray[np.uint64], int]:
        genotypes = chunk(task)
        bare = replace(genotypes, planes=replace(genotypes.planes, bits=genotypes.planes.bits[:0]))
        return bare, column_hashes(genotypes), len(genotypes.planes.bits)

    def join() -> Catalogue:
        parts, hashes, planes = zip(*hashed, strict=True)
        genotypes = Genotypes.concatenate(parts)
        # Saved with them, or each rank would work out its own.
        _ = genotypes.planes.offsets, genotypes.planes.allele_offsets, genotypes.loci.widest_distance
        return Catalogue(
            genotypes, Patterns.find(genotypes, np.concatenate(hashes)), offsets_of(np.array(planes))
        )

    hashed = runner.map("hash loci", chunks, hash_chunk)
    return runner.once("patterns", join)


def arrange_samples(
    runner: Runner, catalogue: Catalogue, chunk: Callable[[int], Genotypes], names: NDArray, order: NDArray
) -> Genotypes:
    """All loci, with the samples in the `order` of their tree."""
    genotypes, offsets = catalogue.genotypes, catalogue.chunk_offsets

    def arrange(rows: slice) -> list[NDArray]:
        parts = []
        for number in np.flatnonzero((offsets[:-1] < rows.stop) & (rows.start < offsets[1:])).tolist():
            planes, start = chunk(number).planes, offsets[number]
            bits = planes.bits[max(0, rows.start - start) : rows.stop - start]
            parts.append(two_states(bits, planes.samples).take_samples(order).bits)
        return [np.concatenate(parts)]

    shape = int(offsets[-1]), words_for(len(order))
    bits, _ = stack_rows(runner, "arrange", shape, arrange, ["tree", "patterns"])
    return replace(genotypes, samples=names[order], planes=genotypes.planes.with_bits(bits, len(order)))
