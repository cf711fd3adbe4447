"""Frequencies of states at one site and at two."""

from dataclasses import dataclass

import numpy as np

from ccdca_hpc.model.potts import SAMPLES_AT_ONCE
from ccdca_hpc.model.sites import Floats, Integers, Sites


@dataclass(frozen=True, eq=False)
class Frequencies:
    sites: Sites
    pair: Floats  # states × states. A site's own block is diagonal, and holds its single frequencies.

    @classmethod
    def of(cls, sites: Sites, states: Integers, weights: Floats | None = None) -> "Frequencies":
        """From samples × sites of states."""
        weights = np.ones(len(states)) if weights is None else weights
        pair = np.zeros((sites.total, sites.total))
        for start in range(0, len(states), SAMPLES_AT_ONCE):
            batch = slice(start, start + SAMPLES_AT_ONCE)
            coded = sites.one_hot(states[batch])
            coded *= np.sqrt(weights[batch, None])
            # NumPy recognises this form and computes only one triangle.
            pair += coded.T @ coded
        return cls(sites, pair / weights.sum())

    @property
    def single(self) -> Floats:
        return self.pair.diagonal()

    def connected(self) -> Floats:
        """The covariance matrix, c_ij(a,b) = p_ij(a,b) − p_i(a) p_j(b)."""
        return self.pair - np.outer(self.single, self.single)

    def with_pseudocount(self, share: float) -> "Frequencies":
        """Mixes in the uniform distribution: (1 − α) p_i + α/q_i, and (1 − α) p_ij + α/(q_i q_j)."""
        single = 1 / self.sites.sizes[self.sites.site_of]
        uniform = np.outer(single, single)
        uniform[self.sites.same_site()] = 0
        np.fill_diagonal(uniform, single)
        return Frequencies(self.sites, (1 - share) * self.pair + share * uniform)

    def restricted_to(self, chosen: Integers) -> "Frequencies":
        indices = self.sites.indices(chosen)
        return Frequencies(Sites(self.sites.sizes[chosen]), self.pair[np.ix_(indices, indices)])
