"""One number for each pair of sites, from a model's couplings."""

import numpy as np

from ccdca_hpc.model.gauge import zero_sum_gauge
from ccdca_hpc.model.potts import PottsModel
from ccdca_hpc.model.sites import Floats


def block_norms(model: PottsModel) -> Floats:
    """F_ij = √Σ_ab J_ij(a,b)², in the gauge that the model is in."""
    rows = (model.couplings[model.sites.span(site)] for site in range(len(model.sites)))
    return np.sqrt(model.sites.sums(np.array([np.einsum("ab,ab->b", own, own) for own in rows]), axis=1))


def frobenius_norms(model: PottsModel) -> Floats:
    """F_ij in the zero-sum gauge (Ekeberg et al. 2013), which is the same from any gauge."""
    return block_norms(zero_sum_gauge(model))


def average_product_correction(scores: Floats) -> Floats:
    """F_ij − F_i F_j / F, with means over the partners of a site and over all pairs (Dunn et al. 2008)."""
    site_means = (scores.sum(axis=1) - scores.diagonal()) / max(len(scores) - 1, 1)
    corrected = scores - np.outer(site_means, site_means) / (site_means.mean() or 1.0)
    np.fill_diagonal(corrected, 0)
    return corrected
