"""The genes of a reference genome, and its sequence where that is known."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.loci import Replicon


@dataclass(frozen=True)
class Genes:
    """1-based and inclusive. A gene whose start exceeds its end spans the origin."""

    replicon: NDArray[np.int64]
    start: NDArray[np.int64]
    end: NDArray[np.int64]
    strand: NDArray[np.int64]
    """1, -1, or 0 where unknown."""
    name: NDArray[np.str_]
    """The gene's symbol, or else its locus tag."""
    locus_tag: NDArray[np.str_]
    product: NDArray[np.str_]

    def __len__(self) -> int:
        return len(self.start)


@dataclass(frozen=True)
class CodingParts:
    """The unbroken stretches of each protein's code. They too may span the origin."""

    gene: NDArray[np.int64]
    start: NDArray[np.int64]
    end: NDArray[np.int64]
    bases: NDArray[np.int64]
    before: NDArray[np.int64]
    """Bases of the protein's code that are read before this part; negative if it opens within a codon."""
    genetic_code: NDArray[np.int64]
    """NCBI's number of the translation table."""


@dataclass(frozen=True)
class Annotation:
    source: str
    replicons: tuple[Replicon, ...]
    genes: Genes
    coding: CodingParts
    sequences: dict[int, bytes] = field(default_factory=dict)
    """Upper case, by replicon."""
    circular: dict[str, bool] = field(default_factory=dict)
    """By name, where the file states it."""
    aliases: dict[str, int] = field(default_factory=dict)
    """Further names of replicons."""

    def moved(self, replicons: tuple[Replicon, ...], target: NDArray, shift: NDArray) -> Self:
        """With replicon r lying on replicons[target[r]] from base shift[r] + 1, or dropped if target[r] < 0."""
        genes, coding = self.genes, self.coding
        kept, by = target[genes.replicon] >= 0, shift[genes.replicon]
        genes = replace(genes, replicon=target[genes.replicon], start=genes.start + by, end=genes.end + by)
        coding = replace(
            coding,
            gene=np.cumsum(kept)[coding.gene] - 1,
            start=coding.start + by[coding.gene],
            end=coding.end + by[coding.gene],
        )
        pieces: dict[int, list[bytes]] = {}
        for old in np.flatnonzero(target >= 0).tolist():
            pieces.setdefault(int(target[old]), []).append(self.sequences.get(old, b""))
        return replace(
            self,
            replicons=replicons,
            genes=Genes(*(column[kept] for column in vars(genes).values())),
            coding=CodingParts(*(column[kept[self.coding.gene]] for column in vars(coding).values())),
            sequences={new: b"".join(parts) for new, parts in pieces.items() if all(parts)},
            aliases={},
        )
