"""Which loci are worth analysing."""

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.genotypes import Genotypes
from ccdca_hpc.model.planes import Planes
from ccdca_hpc.settings.analysis import COMMON_FREQUENCY, Filters

ROUNDING = 1e-9
"""Keeps a count that lies exactly on a limit, such as 7 of 100 at 0.07."""

CCPLM_MOST_MISSING = 500

Failures = dict[str, NDArray[np.bool_]]
"""For each reason to drop a locus, the loci that it applies to."""


def second_alleles(genotypes: Genotypes, ploidy: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """By locus, the copies of the second commonest allele, and the missing calls."""
    carriers, missing = genotypes.planes.counts()
    if ploidy == 1:
        return np.sort(carriers, axis=1)[:, -2], missing
    states = genotypes.planes.allele_offsets[:-1, None] + np.arange(carriers.shape[1])
    copies = (carriers * genotypes.dosage.take(states, mode="clip")).sum(1)
    return np.minimum(copies, 2 * carriers.sum(1) - copies), missing


def default_failures(genotypes: Genotypes, ploidy: int, rules: Filters) -> Failures:
    """Shares are of all samples, called or not. Rare third alleles stay, as states of their own."""
    (second, missing), samples = second_alleles(genotypes, ploidy), len(genotypes.samples)
    frequency, count = rules.least_frequency(ploidy), rules.least_count(ploidy)
    least = frequency * ploidy * samples - ROUNDING
    rare = (
        f"no second allele in {count:,} copies"
        if count > max(1, least)
        else f"no second allele at {100 * frequency:g}%"
    )
    return {
        f"more than {100 * rules.max_missing:g}% of calls missing": missing
        > rules.max_missing * samples + ROUNDING,
        rare: second < max(count, least),
    }


def is_common(genotypes: Genotypes, ploidy: int) -> NDArray[np.bool_]:
    """Nearly all samples match at a rare variant, so only common ones tell how alike two samples are."""
    return (
        second_alleles(genotypes, ploidy)[0] >= COMMON_FREQUENCY * ploidy * len(genotypes.samples) - ROUNDING
    )


def ccplm_failures(planes: Planes, min_frequency: float) -> Failures:
    """The filter of Gao, Zhou and Aurell 2018, Phys Rev E 98:032407. Its frequency is among the calls."""
    carriers, missing = planes.counts()
    minor = carriers[:, :2].min(1)
    return {
        f"more than {CCPLM_MOST_MISSING} calls missing": missing > CCPLM_MOST_MISSING,
        "more than two alleles": planes.alleles > 2,
        f"minor allele under {100 * min_frequency:g}%": minor
        < np.maximum(1, min_frequency * carriers.sum(1) - ROUNDING),
    }


def survivors(failures: Failures) -> tuple[NDArray[np.int64], dict[str, int]]:
    """The loci kept, and how many were dropped for each reason. A locus counts under its first reason."""
    dropped, counts = np.zeros_like(next(iter(failures.values()))), {}
    for reason, fails in failures.items():
        counts[reason] = int((fails & ~dropped).sum())
        dropped |= fails
    return np.flatnonzero(~dropped), counts
