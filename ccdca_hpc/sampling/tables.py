"""A model as look-up tables, from which one instruction reads the couplings of many chains.

A configuration is written in digits from 0 to 15. Small sites share a digit, and a site of more than
16 states takes several. The field on a state is then a sum with one table entry for each digit.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.kernels.genome import aligned
from ccdca_hpc.model.listing import Listing
from ccdca_hpc.model.sites import Floats, Integers

ENTRIES = 16


@dataclass(frozen=True, eq=False)
class Digits:
    listing: Listing
    digit_of: Integers  # each site's first digit
    places: Integers  # the place value of a site within its digit
    spelled: NDArray[np.int64]  # [site within a digit, digit, entry]: a listed state, or −1

    @classmethod
    def of(cls, listing: Listing) -> "Digits":
        sizes = listing.sites.sizes
        digit_of, places = np.zeros((2, len(sizes)), np.int64)
        filled: list[int] = []
        members: list[list[Integers]] = []
        entries, firsts = np.arange(ENTRIES), cls._firsts(listing)
        for site in np.argsort(-sizes, kind="stable"):
            size = int(sizes[site])
            digit = next((n for n, used in enumerate(filled) if used * size <= ENTRIES), len(filled))
            digit_of[site], places[site] = digit, filled[digit] if digit < len(filled) else 1
            for part, low in enumerate(range(0, size - 1, ENTRIES - 1)):
                if digit + part == len(filled):
                    filled.append(1)
                    members.append([])
                values = min(size - low, ENTRIES)
                state = entries // filled[digit + part] % values
                members[digit + part].append(np.where(state, firsts[site] + low + state - 1, -1))
                filled[digit + part] *= min(size, ENTRIES)
        spelled = np.full((max(map(len, members), default=1), max(len(members), 1), ENTRIES), -1)
        for digit, rows in enumerate(members):
            spelled[: len(rows), digit] = rows
        return cls(listing, digit_of, places, spelled)

    @staticmethod
    def _firsts(listing: Listing) -> Integers:
        return listing.sites.offsets - np.arange(len(listing.sites) + 1)

    @cached_property
    def firsts(self) -> Integers:
        """Where each site begins among the listed states, and their end."""
        return self._firsts(self.listing)

    def tables(self, parameters: Floats) -> NDArray[np.float32]:
        """[listed state, digit, entry]. The first digit also carries the state's own field."""
        count = self.listing.field_count
        rows, columns = (part[count:] for part in self.listing.listed_cells)
        couplings = np.zeros((count, count + 1), np.float32)
        couplings[rows, columns] = couplings[columns, rows] = parameters[count:]
        tables = aligned((count, *self.spelled.shape[1:]))
        tables[:] = couplings.take(self.spelled[0], axis=1)
        for states in self.spelled[1:]:
            shared = np.flatnonzero((states >= 0).any(axis=1))
            tables[:, shared] += couplings.take(states[shared], axis=1)
        tables[:, 0] += parameters[:count, None]
        return tables
