"""Batches of 64 seeded heat-bath chains. A batch is one task."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.kernels.dispatch import simd
from ccdca_hpc.kernels.genome import aligned
from ccdca_hpc.model.sites import Floats, Integers, Sites
from ccdca_hpc.sampling.tables import Digits

CHAINS = 64
FEWEST_BATCHES, MOST_BATCHES = 8, 64
RECORDS_IN_A_VECTOR = 8
RECORDS_AT_ONCE = 256
LOOK_UPS_PER_BATCH = 2e9

Planes = NDArray[np.uint64]
"""[listed state, record], with a bit for each chain."""


@dataclass(frozen=True, eq=False)
class Sampler:
    digits: Digits
    tables: NDArray[np.float32]

    @classmethod
    def of(cls, digits: Digits, parameters: Floats) -> "Sampler":
        return cls(digits, digits.tables(parameters))

    @property
    def sites(self) -> Sites:
        return self.digits.listing.sites

    def batch_count(self, sweeps: float) -> int:
        """Enough batches to estimate the noise from, and more where the work is worth spreading."""
        look_ups = sweeps * self.tables.shape[0] * self.tables.shape[1]
        return FEWEST_BATCHES * int(np.clip(look_ups / LOOK_UPS_PER_BATCH, FEWEST_BATCHES, MOST_BATCHES) // 8)


def independent_states(sites: Sites, single: Floats, seed: Sequence[int]) -> Integers:
    """Sites × chains, with each site drawn by itself."""
    chances = np.random.default_rng([*seed, 1]).random((len(sites), CHAINS))
    below = np.cumsum(single) - single
    below -= below[sites.starts][sites.site_of]
    return (np.add.reduceat(chances[sites.site_of] >= below[:, None], sites.starts) - 1).astype(np.uint8)


class Batch:
    def __init__(self, sampler: Sampler, start: Integers, seed: Sequence[int]) -> None:
        self._kernels = simd("gibbs")
        self._sampler = sampler
        self._states, self._generators = aligned(start.shape), aligned((4, CHAINS), np.uint32)
        self._states[:] = start
        self._generators[:] = np.random.default_rng([*seed, 2]).integers(1, 2**32, (4, CHAINS))
        self._digits = aligned((sampler.tables.shape[1] + 1, CHAINS))[:-1]

    @property
    def states(self) -> Integers:
        return self._states.astype(np.uint8)

    def record(self, records: int, spacing: int) -> Planes:
        digits, tables = self._sampler.digits, self._sampler.tables
        planes = aligned((len(tables), records), np.uint64)
        layout = digits.firsts, digits.digit_of, digits.places
        self._kernels.run_chains(
            tables, *layout, self._digits, self._states, self._generators, spacing, planes
        )
        return planes

    def burn_in(self, sweeps: int) -> None:
        self.record(1, sweeps)

    def _pieces(self, records: int, spacing: int) -> Iterator[Planes]:
        for start in range(0, records, RECORDS_AT_ONCE):
            yield self.record(min(RECORDS_AT_ONCE, records - start), spacing)

    def counts(self, records: int, spacing: int) -> Integers:
        """How often each entry of the listing occurs. `records` is a multiple of RECORDS_IN_A_VECTOR."""
        listing = self._sampler.digits.listing
        counts = np.zeros(len(listing), np.int64)
        for planes in self._pieces(records, spacing):
            self._kernels.count_pairs(planes.view(np.uint32), *listing.listed_cells, counts)
        return counts.astype(np.min_scalar_type(records * CHAINS))

    def moments(self, records: int, spacing: int) -> Floats:
        """How often two entries of the listing occur together, as a share of the samples."""
        first, second = self._sampler.digits.listing.listed_cells
        rows, columns = map(np.ascontiguousarray, np.triu_indices(len(first)))
        counts = np.zeros(len(rows), np.int64)
        for planes in self._pieces(records, spacing):
            self._kernels.count_pairs((planes[first] & planes[second]).view(np.uint32), rows, columns, counts)
        moments = np.empty((len(first), len(first)))
        moments[rows, columns] = moments[columns, rows] = counts / (records * CHAINS)
        return moments

    def samples(self, records: int, spacing: int) -> Integers:
        """[record, chain, site]."""
        samples = np.empty((records, CHAINS, len(self._states)), np.uint8)
        for record in range(records):
            self.burn_in(spacing)
            samples[record] = self._states.T
        return samples
