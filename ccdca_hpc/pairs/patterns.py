"""Equal columns are one pattern, and are computed once."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.kernels import bitsets
from ccdca_hpc.kernels.genome import STRIP
from ccdca_hpc.model.genotypes import Genotypes
from ccdca_hpc.model.loci import Loci
from ccdca_hpc.model.ragged import offsets_of, spans

BLOCK_CONTRASTS = 2048
SHAPES = 512
PLACE = np.dtype([("replicon", np.int64), ("position", np.int64), ("circumference", np.int64)])


def column_hashes(genotypes: Genotypes) -> NDArray[np.uint64]:
    """Equal for loci with the same calls and dosages. A million others collide once in 40 million data sets."""
    planes = genotypes.planes
    state = np.arange(len(genotypes.dosage)) - np.repeat(planes.allele_offsets[:-1], planes.alleles)
    terms = (genotypes.dosage + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15) ** (state + 1).astype(np.uint64)
    hashes = np.add.reduceat(terms, planes.allele_offsets[:-1])
    bitsets.hash_loci(planes.bits, planes.offsets, hashes)
    return hashes


@dataclass(frozen=True)
class Patterns:
    """Sorted by shape (alleles, and whether calls are missing), then by first locus."""

    offsets: NDArray[np.int64]
    members: NDArray[np.int32]
    """The loci of pattern p are members[offsets[p] : offsets[p + 1]], in order."""
    places: NDArray
    """Where each member lies."""
    pattern_of: NDArray[np.int32]
    """By locus; −1 for a locus left out."""
    blocks: list[slice]
    """Ranges of patterns of one shape. Two blocks make a tile."""

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def loci(self, patterns: slice | NDArray = slice(None)) -> NDArray[np.int32]:
        """The first locus of each pattern."""
        return self.members[self.offsets[:-1][patterns]]

    @classmethod
    def find(
        cls,
        genotypes: Genotypes,
        hashes: NDArray[np.uint64],
        among: NDArray[np.integer],
        ahead: NDArray[np.integer] | None = None,
        priority: NDArray[np.floating] | None = None,
    ) -> Self:
        """The patterns of some loci, which are given in order.

        The loci `ahead` have patterns and blocks of their own, before all others. Within a shape, loci of a
        higher `priority` come first.
        """
        planes, behind = genotypes.planes, np.zeros(len(genotypes), bool)
        if ahead is not None:
            behind[:], behind[ahead] = True, False
        _, first, inverse = np.unique(hashes[among] + behind[among], return_index=True, return_inverse=True)
        loci = among[first]
        shapes = 2 * planes.alleles[loci].astype(np.int64) + planes.has_missing[loci] + SHAPES * behind[loci]
        ranked = np.argsort(shapes * len(among) + first)
        if priority is not None:
            ranked = ranked[np.lexsort((-priority[loci[ranked]], shapes[ranked]))]
        pattern_of = np.full(len(genotypes), -1, np.int32)
        pattern_of[among] = np.argsort(ranked)[inverse]
        members = among[np.argsort(pattern_of[among], kind="stable")].astype(np.int32)

        blocks = []
        for shape, start, count in zip(
            *np.unique(shapes[ranked], return_index=True, return_counts=True), strict=True
        ):
            strips = max(1, BLOCK_CONTRASTS // STRIP // max(1, shape % SHAPES // 2 - 1))
            for span in spans(-(-int(count) // STRIP), int(strips)):
                blocks.append(
                    slice(int(start + STRIP * span.start), int(start + min(count, STRIP * span.stop)))
                )
        offsets = offsets_of(np.bincount(pattern_of[among]))
        return cls(offsets, members, _places(genotypes.loci.take(members)), pattern_of, blocks)


def _places(loci: Loci) -> NDArray:
    places = np.empty(len(loci), PLACE)
    places["replicon"], places["position"] = loci.replicon, loci.position
    places["circumference"] = loci.circumference[loci.replicon]
    return places
