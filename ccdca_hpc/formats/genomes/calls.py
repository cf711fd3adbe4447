"""From records to genotypes, haploid or diploid."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.errors import InputError
from ccdca_hpc.formats.genomes.ordering import one_per_position
from ccdca_hpc.formats.genomes.records import Records, short_label
from ccdca_hpc.model.carriers import Bits, any_symbol, count_bits, label_order, labelled, pack_rows
from ccdca_hpc.model.genotypes import Genotypes
from ccdca_hpc.model.loci import Loci
from ccdca_hpc.model.planes import words_for
from ccdca_hpc.model.reading import Reading

SURVEYED_BATCHES = 32
"""How far to read on, after a heterozygous call, to measure their share."""


class Calls:
    """A batch as bits of [record, symbol, word]. Symbols are the known alleles, in the order of their labels."""

    def __init__(self, records: Records) -> None:
        self.records = records
        self.symbols = [
            sorted(set(alleles) - records.unknown, key=label_order) for alleles in records.spellings
        ]
        self._symbol_of = np.full((len(self.symbols), max(map(len, records.spellings))), -1)
        for row, (alleles, known) in enumerate(zip(records.spellings, self.symbols, strict=True)):
            self._symbol_of[row, : len(alleles)] = [
                known.index(one) if one in known else -1 for one in alleles
            ]
        self.first = self._carriers(records.first)
        self.second = (
            self.first if np.array_equal(records.first, records.second) else self._carriers(records.second)
        )
        self.called = any_symbol(self.first) & any_symbol(self.second)
        self.homozygous = self.first & self.second

    def _carriers(self, calls: NDArray[np.uint8]) -> Bits:
        symbol_of = self._symbol_of[self.records.spelling]
        carriers = np.zeros((len(calls), max(0, symbol_of.max()) + 1, words_for(calls.shape[1])), np.uint64)
        for allele, symbol in enumerate(symbol_of.T):
            rows = np.flatnonzero(symbol >= 0)
            part = calls if len(rows) == len(calls) else calls[rows]
            carriers[rows, symbol[rows]] |= pack_rows(part == allele)
        return carriers

    def tally(self) -> NDArray[np.int64]:
        """Heterozygous calls, all calls, and records."""
        called = count_bits(self.called).sum()
        return np.array([called - count_bits(self.homozygous).sum(), called, len(self.records)])

    def haploid(self, samples: NDArray[np.str_], loci: Loci) -> Genotypes:
        labels, label_of = _label_table([[short_label(allele) for allele in known] for known in self.symbols])
        return labelled(samples, loci, self.homozygous, labels, label_of[self.records.spelling], 1)

    def diploid(self, samples: NDArray[np.str_], loci: Loci) -> Genotypes:
        """Three states, by the copies of alleles other than the commonest."""
        called = self.called[:, None]
        major = np.argmax(count_bits(self.first & called) + count_bits(self.second & called), axis=1)
        one, other = (bits[np.arange(len(major)), major] for bits in (self.first, self.second))
        carriers = np.stack([one & other, one ^ other, ~(one | other)], axis=1) & called
        width = self.first.shape[1]
        kinds, kind = np.unique(self.records.spelling * width + major, return_inverse=True)
        labels, label_of = _label_table(
            [_genotype_labels(self.symbols[n // width], n % width) for n in kinds]
        )
        return labelled(samples, loci, carriers, labels, label_of[kind], 2)


def read_calls(
    names: list[str], batches: Iterable[Records], ploidy: int | None, reading: Reading
) -> Iterator[Genotypes]:
    samples, tally = np.array(names), np.zeros(3, np.int64)
    stream = map(Calls, one_per_position(batches, reading))
    for calls in stream:
        tally += calls.tally()
        if tally[0] and ploidy is None:
            tally += sum(later.tally() for later in itertools.islice(stream, SURVEYED_BATCHES))
            raise InputError(
                f"{reading.source}: {_share(tally)} in the first {tally[2]:,} records are heterozygous; give "
                "--ploidy 1 to read them as missing (bacteria), or --ploidy 2 to read genotypes as three states"
            )
        loci = Loci(tuple(reading.replicons), calls.records.replicon, calls.records.position)
        yield calls.diploid(samples, loci) if ploidy == 2 else calls.haploid(samples, loci)
    if ploidy == 1 and tally[0]:
        reading.notes.append(f"{_share(tally)} are heterozygous, and were read as missing")


def _share(tally: NDArray[np.int64]) -> str:
    return f"{tally[0]:,} of {tally[1]:,} calls ({100 * tally[0] / tally[1]:.3g}%)"


def _genotype_labels(alleles: list[str], major: int) -> list[str]:
    common = short_label("".join(alleles[major : major + 1]))
    rare = short_label(",".join(alleles[:major] + alleles[major + 1 :]))
    return [f"{common}/{common}", "/".join(sorted([common, rare], key=label_order)), f"{rare}/{rare}"]


def _label_table(lists: list[list[str]]) -> tuple[NDArray[np.str_], NDArray[np.int32]]:
    """The distinct labels, and each list as indices into them."""
    numbers: dict[str, int] = {}
    table = np.zeros((len(lists), max(1, *map(len, lists))), np.int32)
    for row, labels in enumerate(lists):
        table[row, : len(labels)] = [numbers.setdefault(label, len(numbers)) for label in labels]
    return np.array(list(numbers) or [""]), table
