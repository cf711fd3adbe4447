"""Calls held as bit planes: one bit for each sample, for each state but the commonest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.kernels import bitsets, encoding
from ccdca_hpc.model.ragged import offsets_of, ragged_index

MISSING = 255
"""The state of a missing call in a dense matrix."""

MAX_ALLELES = 64


@dataclass(frozen=True)
class Planes:
    """A locus has a plane for each allele but allele 0, the major one, then one for missing calls if any."""

    samples: int
    bits: NDArray[np.uint64]
    """[plane, word]; sample n is bit n % 64 of word n // 64."""
    alleles: NDArray[np.uint8]
    has_missing: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.alleles)

    @cached_property
    def offsets(self) -> NDArray[np.int64]:
        """Locus i has the planes from offsets[i] up to offsets[i + 1]."""
        return offsets_of(self.alleles - 1 + self.has_missing)

    @cached_property
    def allele_offsets(self) -> NDArray[np.int64]:
        """The same for arrays with an entry for each allele of each locus."""
        return offsets_of(self.alleles)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(
            parts[0].samples,
            np.concatenate([part.bits for part in parts]),
            np.concatenate([part.alleles for part in parts]),
            np.concatenate([part.has_missing for part in parts]),
        )

    def take(self, loci: NDArray) -> Self:
        bits = self.bits[ragged_index(self.offsets, loci)]
        return replace(self, bits=bits, alleles=self.alleles[loci], has_missing=self.has_missing[loci])

    def with_bits(self, bits: NDArray[np.uint64], samples: int) -> Self:
        """The same states in other samples. Offsets that are known stay so."""
        planes = replace(self, samples=samples, bits=bits)
        vars(planes).update(vars(self) | vars(planes))
        return planes

    def take_samples(self, samples: NDArray) -> Self:
        """Reorder or drop samples. Every locus keeps its states, even those left without carriers."""
        slots = np.full(self.samples, -1, np.int32)
        slots[samples] = np.arange(len(samples))
        return self.with_bits(move_bits(self.bits, slots, len(samples)), len(samples))

    def counts(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Carriers as [locus, allele], padded with zeros to two alleles or more, and missing calls by locus."""
        carriers = np.zeros((len(self), self.alleles.max(initial=2)), np.int64)
        return carriers, encoding.count(self.bits, self.offsets, self.alleles, self.samples, carriers)

    def weigh(
        self, weights: NDArray[np.float64], first: NDArray | None = None, second: NDArray | None = None
    ) -> NDArray[np.float64]:
        """The weight of the samples in each plane, or in both planes of each given pair."""
        if first is None or second is None:
            first = second = np.arange(len(self.bits))
        # Integers add faster than floats in a chain, and give the same sum in any order.
        unit = 2.0 ** (np.ceil(np.log2(weights.sum())) - 61)
        sums = np.empty(first.size, np.int64)
        bitsets.weigh_common_bits(
            self.bits, first.ravel(), second.ravel(), (weights / unit).astype(np.int64), sums
        )
        return (sums * unit).reshape(first.shape)

    def states(self) -> NDArray[np.uint8]:
        """The dense [locus, sample] matrix of allele numbers, with MISSING for missing calls."""
        states = np.zeros((len(self), self.samples), np.uint8)
        bitsets.write_states(self.bits, self.offsets, self.alleles, MISSING, states)
        return states


def two_states(bits: NDArray[np.uint64], samples: int) -> Planes:
    return Planes(samples, bits, np.full(len(bits), 2, np.uint8), np.zeros(len(bits), bool))


def words_for(bits: int) -> int:
    return -(-bits // 64)


def move_bits(bits: NDArray[np.uint64], slots: NDArray[np.int32], width: int) -> NDArray[np.uint64]:
    """Rows of `width` bits in which bit n has gone to slots[n], or nowhere if that is negative."""
    moved = np.zeros((len(bits), words_for(width)), np.uint64)
    bitsets.move_bits(bits, slots, moved)
    return moved


def pack_bytes(carries: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Pack [sample, locus] to [sample // 8, locus]; many times faster than np.packbits along that axis."""
    packed = np.zeros((-(-len(carries) // 8), carries.shape[1]), np.uint8)
    for bit in range(8):
        rows = carries[bit::8].view(np.uint8)
        packed[: len(rows)] |= rows * np.uint8(1 << bit)
    return packed


def as_words(packed: NDArray[np.uint8]) -> NDArray[np.uint64]:
    """Bytes along the last axis, padded and viewed as words."""
    words = np.zeros((*packed.shape[:-1], words_for(8 * packed.shape[-1])), np.uint64)
    words.view(np.uint8)[..., : packed.shape[-1]] = packed
    return words


def encode(carriers: NDArray[np.uint64], samples: int) -> tuple[Planes, NDArray[np.uint8]]:
    """Planes from the bits of [locus, symbol, word], and the symbol of each allele of each locus.

    A sample that carries no symbol is missing. Equally common alleles keep the order of their symbols.
    """
    bits, alleles, has_missing, _, symbol = encoding.encode(*as_rows(carriers), samples)
    return Planes(samples, bits, alleles, has_missing), symbol


def as_rows(carriers: NDArray[np.uint64]) -> tuple[NDArray[np.uint64], NDArray[np.int64]]:
    """[locus, symbol, word] as [row, word], and the row at which each locus starts."""
    loci, symbols, words = carriers.shape
    return np.ascontiguousarray(carriers).reshape(loci * symbols, words), symbols * np.arange(loci + 1)


def carriers_of(states: NDArray[np.integer], symbols: Sequence[int] | NDArray) -> NDArray[np.uint64]:
    """The bits of [locus, symbol, word], from a [sample, locus] matrix."""
    return as_words(np.stack([pack_bytes(states == symbol) for symbol in symbols]).transpose(2, 0, 1))
