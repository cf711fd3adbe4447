"""Which loci are worth analysing."""

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.planes import Planes

ROUNDING = 1e-9
"""Keeps a count that lies exactly on a limit, such as 7 of 100 at 0.07."""

CCPLM_MOST_MISSING = 500

Failures = dict[str, NDArray[np.bool_]]
"""For each reason to drop a locus, the loci that it applies to."""


def default_failures(planes: Planes, min_frequency: float, max_missing: float) -> Failures:
    """Shares are of all samples, called or not. Rare third alleles stay, as states of their own."""
    carriers, missing = planes.counts()
    second = np.sort(carriers, axis=1)[:, -2]
    return {
        f"more than {100 * max_missing:g}% of calls missing": missing
        > max_missing * planes.samples + ROUNDING,
        f"no second allele at {100 * min_frequency:g}%": second
        < max(1, min_frequency * planes.samples - ROUNDING),
    }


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
