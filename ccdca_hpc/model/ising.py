"""Spins ±1 as a Potts model, with −1 as state 0."""

import numpy as np

from ccdca_hpc.model.potts import PottsModel
from ccdca_hpc.model.sites import Floats, Sites

SPINS = np.array([-1.0, 1.0])


def ising_model(fields: Floats, couplings: Floats) -> PottsModel:
    """P(s) ∝ exp(Σ_i h_i s_i + Σ_{i<j} J_ij s_i s_j), from a symmetric J with an empty diagonal."""
    return PottsModel(
        Sites.uniform(len(fields), 2), np.kron(fields, SPINS), np.kron(couplings, np.outer(SPINS, SPINS))
    )


def spin_couplings(model: PottsModel) -> Floats:
    """J_ij of a model with two states at each site, from any gauge."""
    count = len(model.sites)
    return np.einsum("iajb,a,b->ij", model.couplings.reshape(count, 2, count, 2), SPINS, SPINS) / 4
