"""Whether the variants bear out a reference. A related genome can have the right length, or none given."""

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.annotate.bases import NUMBER_OF, UNKNOWN
from ccdca_hpc.annotate.codons import Frames
from ccdca_hpc.model.loci import Loci

FEWEST_SNPS = 20
LEAST_AGREEMENT = 0.8
"""The right reference has one of the two commonest alleles at nearly all SNPs, and a wrong one at half."""

FEWEST_CODING_SNPS = 1000
CHANCE = 1 / 3
RHYTHM = (0.4, 0.9)
"""Below this range there is no rhythm to test by; above it, positions lie on a grid."""


def allele_conflict(letters: NDArray[np.uint8], alleles: NDArray[np.uint8]) -> str | None:
    """`letters` holds the reference's base at each locus, and `alleles` the locus's base set."""
    base = NUMBER_OF[letters]
    agrees = ((alleles >> base) & 1)[(base < UNKNOWN) & (alleles > 0)]
    if len(agrees) >= FEWEST_SNPS and agrees.mean() < LEAST_AGREEMENT:
        return f"its base is neither of the two commonest alleles at {1 - agrees.mean():.0%} of the SNPs"
    return None


def frame_conflict(loci: Loci, frames: Frames) -> str | None:
    """Real SNPs favour one place in the codon, so neighbours tend to lie a multiple of three apart.

    If they do, the right genes must show about as strong a preference for one place.
    """
    gaps = np.diff(loci.position[frames.locus])
    # The same SNPs must give both figures: in a clone, only those of imported stretches have a rhythm.
    near = np.flatnonzero((gaps >= 2) & (gaps <= 100))
    if len(near) < FEWEST_CODING_SNPS:
        return None
    rhythm = np.mean(gaps[near] % 3 == 0)
    preference = np.sum((np.bincount(frames.place[near]) / len(near)) ** 2)
    if RHYTHM[0] < rhythm < RHYTHM[1] and preference - CHANCE < (rhythm - CHANCE) / 3:
        return "the SNPs follow a rhythm of codons, but not the reading frames of its genes"
    return None
