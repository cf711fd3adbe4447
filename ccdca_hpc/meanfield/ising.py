"""Corrections to mean field for sites with two states (Ricci-Tersenghi 2012, J Stat Mech P08015).

Each also gives the number of pairs for which its equation has no solution.
"""

import numpy as np

from ccdca_hpc.meanfield.potts import independent_pairs
from ccdca_hpc.model.frequencies import Frequencies
from ccdca_hpc.model.ising import ising_model
from ccdca_hpc.model.potts import PottsModel
from ccdca_hpc.model.sites import Floats

MARGIN = 0.999
"""The share of its possible range that a pair's covariance may take."""


def tap(frequencies: Frequencies, precision: Floats) -> tuple[PottsModel, int]:
    """For spins ±1 with means m: (C⁻¹)_ij = −J − 2 m_i m_j J², and
    h_i = atanh m_i − Σ_j J_ij m_j + m_i Σ_j J_ij² (1 − m_j²).

    Where the first has no real root, its discriminant is taken as 0.
    """
    means, inverse = 2 * frequencies.single[1::2] - 1, precision[1::2, 1::2] / 4
    np.fill_diagonal(inverse, 0)
    discriminant = 1 - 8 * np.outer(means, means) * inverse
    couplings = -2 * inverse / (1 + np.sqrt(discriminant.clip(0)))
    fields = np.arctanh(means) - couplings @ means + means * (couplings**2 @ (1 - means**2))
    return ising_model(fields, couplings), int((discriminant < 0).sum()) // 2


def bethe(frequencies: Frequencies, precision: Floats) -> tuple[PottsModel, int]:
    """Independent pairs, each with the covariance c that solves (C⁻¹)_ij = c / (c² − v_i v_j), v = p (1 − p).

    This is exact on a tree (Nguyen and Berg 2012, J Stat Mech P03004). A c that would make a frequency
    negative is moved inside its range.
    """
    single, inverse = frequencies.single, precision[1::2, 1::2].copy()
    np.fill_diagonal(inverse, 0)
    product = np.outer(single, single)
    variances = product[::2, ::2] * product[1::2, 1::2]
    covariance = -2 * inverse * variances / (1 + np.sqrt(1 + 4 * inverse**2 * variances))
    feasible = covariance.clip(
        -MARGIN * np.minimum(product[::2, ::2], product[1::2, 1::2]),
        MARGIN * np.minimum(product[::2, 1::2], product[1::2, ::2]),
    )
    pair = product + np.kron(feasible, [[1, -1], [-1, 1]])
    np.fill_diagonal(pair, single)
    unsolved = int((feasible != covariance).sum()) // 2
    return independent_pairs(Frequencies(frequencies.sites, pair)), unsolved
