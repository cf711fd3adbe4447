"""Model systems on which inference is tested."""

import numpy as np
from numpy.random import Generator

from ccdca_hpc.model.ising import ising_model
from ccdca_hpc.model.potts import PottsModel
from ccdca_hpc.model.sites import Floats, Sites

FIELD_VARIANCE, COUPLING_VARIANCE = 5.0, 1.0


def sherrington_kirkpatrick(sites: int, beta: float, rng: Generator) -> PottsModel:
    """Spins without fields, and J_ij ~ N(0, β / L) for every pair. From β = 1 on it is a glass."""
    return _spin_glass(sites, rng.normal(0, np.sqrt(beta / sites), sites * (sites - 1) // 2))


def power_law(sites: int, beta: float, exponent: float, rng: Generator) -> PottsModel:
    """Random signs, and sizes with P(x) ~ x^−α above a least size (Gao, Zhou and Aurell 2018, PRE 98:032407).

    Their variance may be unbounded, so the draw itself is scaled to the mean square β / L.
    """
    pairs = sites * (sites - 1) // 2
    sizes = 1 + rng.pareto(exponent - 1, pairs)
    return _spin_glass(sites, rng.choice([-1, 1], pairs) * sizes * np.sqrt(beta / sites / np.mean(sizes**2)))


def erdos_renyi(sites: int, states: int, density: float, rng: Generator) -> PottsModel:
    """Each pair interacts with probability `density`; h ~ N(0, 5) and J ~ N(0, 1).

    ER05 of Barton et al. 2016 is 50 sites, 21 states and a density of 0.05.
    """
    layout = Sites.uniform(sites, states)
    couplings = np.zeros((layout.total, layout.total))
    for i, j in np.argwhere(np.triu(rng.random((sites, sites)) < density, 1)):
        block = rng.normal(0, np.sqrt(COUPLING_VARIANCE), (states, states))
        couplings[layout.span(i), layout.span(j)], couplings[layout.span(j), layout.span(i)] = block, block.T
    return PottsModel(layout, rng.normal(0, np.sqrt(FIELD_VARIANCE), layout.total), couplings)


def _spin_glass(sites: int, values: Floats) -> PottsModel:
    couplings = np.zeros((sites, sites))
    couplings[np.triu_indices(sites, 1)] = values
    return ising_model(np.zeros(sites), couplings + couplings.T)
