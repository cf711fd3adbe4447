"""What is fitted: frequencies, how well they are known, and the penalty."""

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ccdca_hpc.model.frequencies import Frequencies
from ccdca_hpc.model.gauge import zero_sum_gauge
from ccdca_hpc.model.listing import Listing
from ccdca_hpc.model.sites import Floats, Sites

FIELD_SHARE = 0.01


@dataclass(frozen=True)
class Penalty:
    """0.01 γ Σ h² + γ Σ K² + γ0 Σ [J ≠ 0], where K is J, or J in the zero-sum gauge.

    Eqs. 12 to 14 of the supplement to Barton et al. 2016.
    """

    couplings: float
    gauge_invariant: bool = False
    sparsity: float = 0.0

    @property
    def fields(self) -> float:
        return FIELD_SHARE * self.couplings

    def gradient(self, listing: Listing, parameters: Floats) -> Floats:
        """Of the quadratic terms."""
        penalised = parameters
        if self.gauge_invariant:
            penalised = listing.take(zero_sum_gauge(listing.model(parameters)).couplings)
        fields = listing.field_count
        return 2 * np.r_[self.fields * parameters[:fields], self.couplings * penalised[fields:]]

    def add_curvature(self, listing: Listing, hessian: Floats) -> None:
        """Adds the second derivatives of the quadratic terms."""
        sizes, start = listing.sites.sizes, listing.field_count
        hessian[np.diag_indices(start)] += 2 * self.fields
        for first, second in itertools.combinations(sizes, 2):
            block = np.kron(*(np.eye(size - 1) - self.gauge_invariant / size for size in (first, second)))
            hessian[start : start + len(block), start : start + len(block)] += 2 * self.couplings * block
            start += len(block)


@dataclass(frozen=True, eq=False)
class Problem:
    frequencies: Frequencies
    samples: float  # B, the effective number of samples behind the frequencies
    penalty: Penalty

    @property
    def sites(self) -> Sites:
        return self.frequencies.sites

    @cached_property
    def listing(self) -> Listing:
        return Listing(self.sites)

    @cached_property
    def listed(self) -> Floats:
        return self.listing.take(self.frequencies.pair)
