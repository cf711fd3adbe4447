"""Direct information: the mutual information that a pair's own coupling accounts for."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from ccdca_hpc.model.potts import PottsModel
from ccdca_hpc.model.sites import Floats

TOLERANCE = 1e-5
MOST_STEPS = 500
LOWEST_EXPONENT = -300


def direct_information(model: PottsModel, single: Floats, site: int) -> Floats:
    """With each later site, in nats, and the same in any gauge (Morcos et al. 2011, PNAS 108:E1293):

    DI = Σ P ln(P / (p_i p_j))      P(a,b) = u(a) exp(J_ij(a,b)) v(b), with u and v such that the margins are p
    """
    sites, span = model.sites, model.sites.span(site)
    sizes = sites.sizes[site + 1 :]
    present = np.arange(sizes.max()) < sizes[:, None]
    index = (sites.starts[site + 1 :, None] + np.arange(sizes.max())) * present
    own, theirs = single[span], single[index] * present
    blocks = np.ascontiguousarray(
        model.couplings[span].take(np.where(present, index, index[:, :1]), 1).swapaxes(0, 1)
    )
    blocks -= blocks.max(axis=(1, 2), keepdims=True)
    odds = np.exp(blocks.clip(LOWEST_EXPONENT, out=blocks))
    left, right = _scale(odds, own, theirs)
    odds *= blocks
    mean_coupling = (left[:, None] @ odds @ right[..., None]).ravel()
    entropies = xlogy(own, own).sum() + xlogy(theirs, theirs).sum(1)
    return (mean_coupling + xlogy(own, left).sum(1) + xlogy(theirs, right).sum(1) - entropies).clip(0)


def _scale(odds: Floats, own: Floats, theirs: Floats) -> tuple[Floats, Floats]:
    """u and v of each pair, by Sinkhorn's iteration. Pairs leave once half of them are done."""
    left, right = np.tile(own, (len(odds), 1)), np.empty_like(theirs)
    active: NDArray = np.arange(len(odds))
    for _ in range(MOST_STEPS):
        before = left[active]
        right[active] = latest = theirs[active] / (before[:, None] @ odds)[:, 0]
        margin = (odds @ latest[..., None])[..., 0]
        left[active] = own / margin
        moving = np.abs(before * margin - own).max(1) > TOLERANCE
        if not moving.any():
            break
        if 2 * moving.sum() <= len(moving):
            active, odds = active[moving], odds[moving]
    return left, right
