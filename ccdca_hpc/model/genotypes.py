"""The calls of all samples at some loci, with each locus's place and alleles."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.loci import Loci
from ccdca_hpc.model.planes import Planes, encode
from ccdca_hpc.model.ragged import ragged_index


@dataclass(frozen=True)
class Genotypes:
    """`label` and `dosage` have an entry for each allele of each locus: see Planes.allele_offsets."""

    samples: NDArray[np.str_]
    loci: Loci
    planes: Planes
    labels: NDArray[np.str_]
    """The distinct spellings of alleles, such as A, C, G and T."""
    label: NDArray[np.int32]
    dosage: NDArray[np.uint8]
    """Copies of non-major alleles: 0 or 1 in a haploid, up to 2 in a diploid genotype."""

    def __len__(self) -> int:
        return len(self.loci)

    @classmethod
    def haploid(cls, samples: NDArray[np.str_], loci: Loci, carriers: NDArray, labels: NDArray) -> Self:
        """From the bits of [locus, label, word]."""
        planes, label = encode(carriers, len(samples))
        dosage = np.ones(len(label), np.uint8)
        dosage[planes.allele_offsets[:-1]] = 0
        return cls(samples, loci, planes, labels, label.astype(np.int32), dosage)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Parts must share their samples, replicons and labels."""
        loci = replace(
            parts[0].loci,
            replicon=np.concatenate([part.loci.replicon for part in parts]),
            position=np.concatenate([part.loci.position for part in parts]),
        )
        return replace(
            parts[0],
            loci=loci,
            planes=Planes.concatenate([part.planes for part in parts]),
            label=np.concatenate([part.label for part in parts]),
            dosage=np.concatenate([part.dosage for part in parts]),
        )

    def take(self, loci: NDArray) -> Self:
        alleles = ragged_index(self.planes.allele_offsets, loci)
        return replace(
            self,
            loci=self.loci.take(loci),
            planes=self.planes.take(loci),
            label=self.label[alleles],
            dosage=self.dosage[alleles],
        )

    def take_samples(self, samples: NDArray) -> Self:
        return replace(self, samples=self.samples[samples], planes=self.planes.take_samples(samples))

    def variable(self) -> Self:
        """Without the loci at which all calls agree."""
        return self.take(np.flatnonzero(self.planes.alleles > 1))
