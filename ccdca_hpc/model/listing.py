"""Parameters and frequencies as one vector, without the redundant ones of each site's state 0."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.alphabet import Alphabet
from ccdca_hpc.model.frequencies import Frequencies
from ccdca_hpc.model.gauge import reference_gauge
from ccdca_hpc.model.potts import PottsModel
from ccdca_hpc.model.ragged import offsets_of, ragged_index
from ccdca_hpc.model.sites import Floats, Integers, Sites


def parameter_counts(sizes: Integers) -> Integers:
    """The fields and couplings of sites with so many states, along the last axis."""
    listed = sizes - 1
    return listed.sum(axis=-1) + (listed.sum(axis=-1) ** 2 - (listed**2).sum(axis=-1)) // 2


@dataclass(frozen=True, eq=False)
class Listing:
    """The order of ACE's files: single states by site, then the blocks (1,2), (1,3), … row by row."""

    sites: Sites

    @cached_property
    def states(self) -> Integers:
        """The index of every state but the references."""
        return np.delete(np.arange(self.sites.total), self.sites.starts)

    @cached_property
    def firsts(self) -> NDArray[np.int64]:
        """Where each site begins in `states`, and their end."""
        return offsets_of(self.sites.sizes - 1)

    @property
    def field_count(self) -> int:
        return len(self.states)

    @cached_property
    def listed_cells(self) -> tuple[Integers, Integers]:
        """The two states of each entry, as positions in `states`. They are equal for a field."""
        listed, (i, j) = self.sites.sizes - 1, np.triu_indices(len(self.sites), 1)
        rows, partners = ragged_index(self.firsts, i), np.repeat(j, listed[i])
        first, second = np.repeat(rows, listed[partners]), ragged_index(self.firsts, partners)
        return np.r_[: self.field_count, first], np.r_[: self.field_count, second]

    @cached_property
    def cells(self) -> tuple[Integers, Integers]:
        """The row and column of each entry in a matrix over all states."""
        first, second = self.listed_cells
        return self.states[first], self.states[second]

    def __len__(self) -> int:
        return int(parameter_counts(self.sites.sizes))

    def line_lengths(self) -> Integers:
        """The number of entries of each site, and then of each pair."""
        listed = self.sites.sizes - 1
        return np.r_[listed, np.outer(listed, listed)[np.triu_indices(len(listed), 1)]]

    def take(self, matrix: Floats) -> Floats:
        return matrix[self.cells]

    def matrix(self, values: Floats) -> Floats:
        """Symmetric, with single states on the diagonal and zeros for the references."""
        matrix = np.zeros((self.sites.total, self.sites.total))
        matrix[self.cells] = matrix.T[self.cells] = values
        return matrix

    def parameters(self, model: PottsModel) -> Floats:
        model = reference_gauge(model, np.zeros(len(self.sites), int))
        np.fill_diagonal(model.couplings, model.fields)
        return self.take(model.couplings)

    def model(self, parameters: Floats, alphabet: Alphabet | None = None) -> PottsModel:
        couplings = self.matrix(parameters)
        fields = couplings.diagonal().copy()
        np.fill_diagonal(couplings, 0)
        return PottsModel(self.sites, fields, couplings, alphabet)

    def frequencies(self, values: Floats) -> Frequencies:
        """The references' frequencies follow from the others, because each table sums to its margins."""
        pair, starts = self.matrix(values), self.sites.starts
        single = pair.diagonal().copy()
        single[starts] = 1 - self.sites.sums(single)
        pair[starts] = single - self.sites.sums(pair)
        pair[np.ix_(starts, starts)] = 0
        pair[:, starts] = single[:, None] - self.sites.sums(pair, axis=1)
        return Frequencies(self.sites, pair)
