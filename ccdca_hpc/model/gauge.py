"""Gauges: different fields and couplings for one and the same distribution."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ccdca_hpc.errors import InputError
from ccdca_hpc.model.alphabet import Alphabet
from ccdca_hpc.model.potts import PottsModel
from ccdca_hpc.model.sites import Floats, Integers, Sites

GAP = "-"


def centred_gauge(model: PottsModel, weights: Floats) -> PottsModel:
    """The gauge in which Σ_a w_i(a) h_i(a) = Σ_a w_i(a) J_ij(a, b) = 0, where each site's w sums to 1.

    J'_ij(a,b) = J_ij(a,b) − J_ij(w,b) − J_ij(a,w) + J_ij(w,w)
    h'_i(a) = h_i(a) − h_i(w) + Σ_j [J_ij(a,w) − J_ij(w,w)]

    This is Eq. 2 of the supplement to Barton et al. 2016, with a w-average in place of the gauge state.
    """
    sites = model.sites
    fields = model.fields + model.couplings @ weights
    fields -= sites.sums(weights * fields)[sites.site_of]
    couplings = model.couplings.copy()
    for view in (couplings, couplings.T):
        for site in range(len(sites)):
            span = sites.span(site)
            view[span] -= weights[span] @ view[span]
    return replace(model, fields=fields, couplings=couplings)


def zero_sum_gauge(model: PottsModel) -> PottsModel:
    """Every row and column of a block sums to zero, which minimises its Frobenius norm."""
    return centred_gauge(model, 1 / model.sites.sizes[model.sites.site_of])


def reference_gauge(model: PottsModel, references: ArrayLike) -> PottsModel:
    """The fields and couplings of one given state at each site are zero."""
    return centred_gauge(model, model.sites.one_hot(np.asarray(references)[None])[0].astype(np.float64))


def consensus_states(sites: Sites, single: Floats) -> Integers:
    return np.array([np.argmax(single[sites.span(site)]) for site in range(len(sites))])


def gap_states(alphabet: Alphabet) -> Integers:
    if GAP not in alphabet.symbols:
        raise InputError(f"the gap gauge needs the symbol {GAP!r}, which the data lack; choose another gauge")
    return alphabet.state_of[:, alphabet.symbols.index(GAP)]


def grouped_states(sites: Sites, single: Floats, alphabet: Alphabet) -> Integers:
    """At each site, the state that holds several symbols, or else the rarest one."""
    members = [
        np.bincount(row, minlength=size) for row, size in zip(alphabet.state_of, sites.sizes, strict=True)
    ]
    return consensus_states(sites, np.concatenate(members) - single / 2)
