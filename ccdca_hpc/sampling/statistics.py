"""Statistics that a pairwise model was not fitted to, and so can test it."""

import numpy as np

from ccdca_hpc.model.sites import Floats, Integers, Sites

TRIPLE_STATES = 64


def varied_states(sites: Sites, single: Floats) -> Integers:
    """The states whose triples are compared: those of most variance, but never all the states of a site."""
    variances = single * (1 - single)
    for site in range(len(sites)):
        variances[sites.starts[site] + np.argmin(single[sites.span(site)])] = 0
    order = np.argsort(-variances, kind="stable")[:TRIPLE_STATES]
    return np.sort(order[variances[order] > 0])


def connected_triples(sites: Sites, states: Integers, weights: Floats, chosen: Integers) -> Floats:
    """c_abc = ⟨(x_a − p_a)(x_b − p_b)(x_c − p_c)⟩, for every three chosen states of different sites."""
    site, shares = sites.site_of[chosen], (weights / weights.sum()).astype(np.float32)
    centred = (states.T[site] == (chosen - sites.starts[site])[:, None]).astype(np.float32)
    centred -= (centred @ shares)[:, None]
    parts = [np.empty(0)]
    for first, row in zip(site, centred, strict=True):
        after = np.searchsorted(site, first, side="right")
        products = (centred[after:] * (row * shares)) @ centred[after:].T
        parts.append(products[site[after:, None] < site[after:]])
    return np.concatenate(parts)


def distance_distribution(states: Integers, weights: Floats, consensus: Integers) -> Floats:
    """P(k): the share of samples that differ from the consensus at k sites."""
    return np.bincount((states != consensus).sum(axis=1), weights / weights.sum(), len(consensus) + 1).astype(
        float
    )


def pearson(first: Floats, second: Floats) -> float | None:
    """None where it is undefined."""
    if len(first) < 2 or not (np.ptp(first) and np.ptp(second)):
        return None
    return float(np.corrcoef(first, second)[0, 1])
