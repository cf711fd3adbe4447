"""Bases as numbers: T, C, A and G are 0 to 3, the order of the genetic code's table."""

import re

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.loci import Loci

BASES = "TCAG"
UNKNOWN = 4
COMPLEMENT = np.array([2, 3, 0, 1, UNKNOWN], np.uint8)
NUMBER_OF = np.full(256, UNKNOWN, np.uint8)
NUMBER_OF[list(BASES.encode())] = range(4)

SNP_ALLELE = re.compile(r"[ACGT]([/|][ACGT])?")


def base_sets(major: NDArray[np.str_], minor: NDArray[np.str_]) -> NDArray[np.uint8]:
    """A bit for each base among a locus's two commonest alleles or genotypes; none unless both are SNPs'."""
    labels, index = np.unique(np.r_[major, minor], return_inverse=True)
    bits = [
        sum(1 << number for number, base in enumerate(BASES) if base in label)
        * bool(SNP_ALLELE.fullmatch(label))
        for label in labels.tolist()
    ]
    one, other = np.array(bits, np.uint8)[index].reshape(2, -1)
    return (one | other) * ((one > 0) & (other > 0))


def bases_around(loci: Loci, sequences: dict[int, bytes], reach: int) -> NDArray[np.uint8]:
    """[locus, 2 reach + 1] letters of the reference, with N where it has none. The loci may be in any order."""
    letters = np.full((len(loci), 2 * reach + 1), ord("N"), np.uint8)
    order = np.argsort(loci.replicon, kind="stable")
    bounds = np.searchsorted(loci.replicon[order], np.arange(len(loci.replicons) + 1))
    for replicon, sequence in sequences.items():
        rows, whole = order[bounds[replicon] : bounds[replicon + 1]], np.frombuffer(sequence, np.uint8)
        if loci.replicons[replicon].circular:
            padded = np.pad(whole, reach, "wrap")
        else:
            padded = np.pad(whole, reach, constant_values=ord("N"))
        letters[rows] = np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1)[
            loci.position[rows] - 1
        ]
    return letters
