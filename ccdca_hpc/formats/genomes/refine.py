"""What the side files do to the chunks of any reader."""

from collections.abc import Iterator
from pathlib import Path

from ccdca_hpc.errors import InputError
from ccdca_hpc.formats.genomes.masks import apply_mask
from ccdca_hpc.formats.genomes.presence import read_presence
from ccdca_hpc.formats.genomes.replicons import settle_replicons
from ccdca_hpc.formats.genomes.samples import choose_samples
from ccdca_hpc.model.genotypes import Genotypes
from ccdca_hpc.model.reading import Reading
from ccdca_hpc.settings.input import Input


def refine(chunks: Iterator[Genotypes], given: Input, reading: Reading) -> Iterator[Genotypes]:
    """`reading` is complete once the chunks are exhausted."""
    chunks = choose_samples(settle_replicons(chunks, given, reading), given, reading)
    if given.mask:
        chunks = apply_mask(chunks, given.mask, reading)
    return _join_genes(chunks, given.genes, reading) if given.genes else chunks


def _join_genes(chunks: Iterator[Genotypes], path: str | Path, reading: Reading) -> Iterator[Genotypes]:
    if reading.ploidy == 2:
        raise InputError(
            f"{path}: gene presence is haploid, and cannot join diploid genotypes; leave out --genes"
        )
    samples = None
    for chunk in chunks:
        samples = chunk.samples
        yield chunk
    yield from read_presence(path, reading, samples)
