"""What the states of a Potts model stand for in the data."""

from dataclasses import dataclass

import numpy as np

from ccdca_hpc.model.sites import Floats, Integers


@dataclass(frozen=True, eq=False)
class Alphabet:
    """Maps the data's symbols to states, site by site. Symbols that share a state form the grouped state."""

    symbols: tuple[str, ...]
    state_of: Integers  # sites × symbols
    shares: Floats  # sites × symbols: the probability of a symbol, given its state

    @classmethod
    def plain(cls, symbols: "str | tuple[str, ...]", site_count: int) -> "Alphabet":
        """State a is symbol a at every site."""
        state_of = np.tile(np.arange(len(symbols)), (site_count, 1))
        return cls(tuple(symbols), state_of, np.ones(state_of.shape))

    def encode(self, codes: Integers) -> Integers:
        """Samples × sites of indices into `symbols`, as states."""
        return self.state_of.astype(np.uint8)[np.arange(codes.shape[1]), codes]

    def decode(self, states: Integers, rng: np.random.Generator) -> Integers:
        """States as indices into `symbols`. A grouped state becomes one of its symbols, drawn by share."""
        codes = np.empty(states.shape, dtype=np.uint8)
        for site, column in enumerate(states.T):
            for state in np.unique(column):
                rows = np.flatnonzero(column == state)
                members = np.flatnonzero(self.state_of[site] == state)
                shares = self.shares[site, members]
                codes[rows, site] = rng.choice(members, len(rows), p=shares / shares.sum())
        return codes
