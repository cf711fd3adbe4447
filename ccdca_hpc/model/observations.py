"""Weighted samples of a few thousand states at most: what every method of the DCA family is fitted to."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.errors import InputError
from ccdca_hpc.model.frequencies import Frequencies
from ccdca_hpc.model.planes import MISSING as MISSING
from ccdca_hpc.model.sites import Floats, Integers, Sites


@dataclass(frozen=True, eq=False)
class Observations:
    sites: Sites
    states: NDArray[np.uint8]
    """[sample, site]. A MISSING call is no state of the model, and says nothing about other sites."""
    weights: Floats

    @classmethod
    def of(cls, sites: Sites, states: Integers, weights: Floats | None = None) -> Self:
        states = np.asarray(states)
        weights = np.ones(len(states)) if weights is None else np.asarray(weights)
        if states.shape[1:] != (len(sites),) or weights.shape != states.shape[:1]:
            raise InputError(
                f"the states have shape {states.shape} and the weights {weights.shape}; "
                f"give samples × {len(sites):,} sites, and a weight for each sample"
            )
        if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
            raise InputError("the weights are negative, not finite or all zero; give positive ones")
        codes = states.astype(np.uint8)
        if (wrong := (codes != states) | (codes >= sites.sizes) & (codes != MISSING)).any():
            row, site = np.argwhere(wrong)[0]
            raise InputError(
                f"sample {row + 1}, site {site + 1}: {states[row, site]} is not a state; "
                f"number them from 0 to {sites.sizes[site] - 1}, with {MISSING} for a missing call"
            )
        return cls(sites, codes, weights)

    @property
    def effective_samples(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def counts(self) -> Floats:
        """The weight of each state."""
        return np.concatenate(
            [
                np.bincount(column, self.weights, size)[:size]
                for column, size in zip(self.states.T, self.sites.sizes.tolist(), strict=True)
            ]
        )

    @cached_property
    def single(self) -> Floats:
        """Frequencies among the called; uniform at a site with no call."""
        counts = self.counts + np.finfo(np.float32).tiny
        return counts / self.sites.sums(counts)[self.sites.site_of]

    def constant_sites(self) -> NDArray[np.bool_]:
        """Those at which fewer than two states are called."""
        return self.sites.sums(np.sign(self.counts)) < 2

    def frequencies(self) -> Frequencies:
        """As if each missing call were drawn from its site's frequencies, so that it correlates with nothing."""
        if not (self.states == MISSING).any():
            return Frequencies.of(self.sites, self.states, self.weights)
        sites, wider = self.sites, Sites(self.sites.sizes + 1)
        counted = Frequencies.of(wider, np.minimum(self.states, sites.sizes), self.weights).pair
        missing = wider.offsets[1:] - 1
        called, pair = np.delete(np.arange(wider.total), missing), np.empty((sites.total, sites.total))
        for site in range(len(sites)):
            span, rows = sites.span(site), counted[wider.span(site)]
            rows = rows[:-1] + self.single[span, None] * rows[-1]
            pair[span] = rows.take(called, 1) + rows.take(missing[sites.site_of], 1) * self.single
            pair[span, span] = np.diag(self.single[span])
        return Frequencies(sites, pair)
