"""Gaps as a state of a family's model, or as missing calls."""

import numpy as np
from scipy.special import logit, logsumexp

from ccdca_hpc.model.family import Family
from ccdca_hpc.model.observations import MISSING, Observations
from ccdca_hpc.model.potts import PottsModel
from ccdca_hpc.model.sites import Floats, Sites

TYPICAL_SEQUENCES = 128


def observations_of(family: Family, weights: Floats, ignore_gaps: bool = False) -> Observations:
    states = np.where(family.codes == 0, MISSING, family.codes - 1) if ignore_gaps else family.codes
    return Observations.of(Sites.uniform(states.shape[1], len(family.symbols) - ignore_gaps), states, weights)


def with_gap_state(model: PottsModel, family: Family, weights: Floats) -> PottsModel:
    """A model of residues alone, extended so that it can draw and score whole aligned sequences.

    The gap couples to nothing, so the odds among residues stay as fitted. Its field makes it about as common
    as in the family: h_i(gap) = logit f_i(gap) + ⟨ln Σ_a exp(h_i(a) + Σ_j J_ij(a, x_j))⟩.
    """
    count, q = family.codes.shape[1], len(family.symbols)
    sites, fields, couplings = Sites.uniform(count, q), np.zeros((count, q)), np.zeros((count, q, count, q))
    fields[:, 1:] = model.fields.reshape(count, -1)
    couplings[:, 1:, :, 1:] = model.couplings.reshape(count, q - 1, count, q - 1)
    wider = PottsModel(sites, fields.ravel(), couplings.reshape(sites.total, sites.total))
    typical = np.random.default_rng(0).choice(len(weights), TYPICAL_SEQUENCES, p=weights / weights.sum())
    local = wider.local_fields(family.codes[typical]).reshape(-1, count, q)
    gaps = (weights @ (family.codes == 0) + 1 / q) / (weights.sum() + 1)
    wider.fields[sites.starts] = logit(gaps) + logsumexp(local[..., 1:], axis=2).mean(0)
    return wider
