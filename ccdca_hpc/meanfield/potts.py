"""Closed forms for any number of states."""

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.frequencies import Frequencies
from ccdca_hpc.model.potts import PottsModel
from ccdca_hpc.model.sites import Floats, Sites

RAREST = 1e-12
"""Keeps the logarithm of an unseen state or pair finite."""


def naive_mean_field(sites: Sites, single: Floats, precision: NDArray[np.floating]) -> PottsModel:
    """J = −C⁻¹ and h_i(a) = ln p_i(a) − Σ_j≠i Σ_b J_ij(a,b) p_j(b) (Morcos et al. 2011, PNAS 108:E1293)."""
    couplings = _between_sites(sites, np.negative(precision, dtype=np.float64))
    return PottsModel(sites, np.log(single) - couplings @ single, couplings)


def gaussian(sites: Sites, single: Floats, precision: NDArray[np.floating]) -> PottsModel:
    """exp(−½ (x − p)ᵀ C⁻¹ (x − p)) on one-hot x: J = −C⁻¹ and h = C⁻¹ p − ½ diag C⁻¹.

    Eqs. 20 and 21 of the supplement to Barton et al. 2016, the first with its missing minus sign.
    """
    negated = np.negative(precision, dtype=np.float64)
    fields = negated.diagonal() / 2 - negated @ single
    return PottsModel(sites, fields, _between_sites(sites, negated))


def independent_pairs(frequencies: Frequencies) -> PottsModel:
    """P(x) ∝ Π_i p_i Π_{i<j} p_ij / (p_i p_j). A pair's direct information in it is its mutual information."""
    fields = np.log(np.maximum(frequencies.single, RAREST))
    couplings = np.log(np.maximum(frequencies.pair, RAREST**2))
    couplings -= fields
    couplings -= fields[:, None]
    return PottsModel(frequencies.sites, fields, _between_sites(frequencies.sites, couplings))


def _between_sites(sites: Sites, matrix: Floats) -> Floats:
    for site in range(len(sites)):
        matrix[sites.span(site), sites.span(site)] = 0
    return matrix
