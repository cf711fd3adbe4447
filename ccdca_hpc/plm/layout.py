"""Observations as the primal solver's kernels read them.

Sites go in groups of 32, one to a lane, so a softmax over states is vector arithmetic. State a of site i has
the row (i // 32 · q + a) · 32 + i % 32, and the rows after all those stand for each site's missing call.
A sample lists only the rows in which it differs from the consensus, which about halves the work.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.errors import InputError
from ccdca_hpc.kernels.genome import STRIP, padded
from ccdca_hpc.model.gauge import consensus_states
from ccdca_hpc.model.observations import MISSING, Observations
from ccdca_hpc.model.ragged import offsets_of, spans

BLOCK_SAMPLES = 2048
"""A panel of this many samples stays in the second-level cache."""
MOST_ROWS = 1 << 16
UNROLLED = 4


@dataclass(frozen=True)
class Lists:
    offsets: NDArray[np.int64]
    members: NDArray[np.uint16]

    @classmethod
    def of(cls, owners: NDArray, members: NDArray, count: int, filler: int) -> Self:
        """`owners` are sorted. Each list is filled up to a length that the kernel can unroll."""
        lengths = np.bincount(owners, minlength=count)
        offsets = offsets_of(lengths + -lengths % UNROLLED)
        filled = np.full(offsets[-1], filler, np.uint16)
        filled[np.arange(len(owners)) + (offsets - offsets_of(lengths))[owners]] = members
        return cls(offsets, filled)


@dataclass(frozen=True)
class SampleBlock:
    weights: NDArray[np.float32]
    calls: NDArray[np.int8]
    """[group, sample, lane]; −1 where missing."""
    rows_by_sample: Lists
    samples_by_row: Lists
    """Filled up with the sample BLOCK_SAMPLES, whose residual is 0."""


@dataclass(frozen=True)
class Layout:
    groups: int
    q: int
    rows: NDArray[np.int64]
    """The row of each state of the model."""
    site_of: NDArray[np.int64]
    """By row, those of missing calls included."""
    references: NDArray[np.int64]
    """By site, the row of its commonest state."""
    blocks: list[SampleBlock]

    @property
    def height(self) -> int:
        """The number of rows that couplings have."""
        return self.groups * self.q * STRIP

    def spread(self, values: NDArray, absent: float = 0) -> NDArray[np.float32]:
        """From a value for each state of the model to one for each row."""
        by_row = np.full(self.height, absent, np.float32)
        by_row[self.rows] = values
        return by_row

    @classmethod
    def of(cls, data: Observations) -> Self:
        sites, q = data.sites, int(data.sites.sizes.max())
        lanes = np.arange(padded(len(sites)))
        groups, height = len(lanes) // STRIP, len(lanes) * q
        if height + len(lanes) > MOST_ROWS:
            most = MOST_ROWS // (q + 1) // STRIP * STRIP
            raise InputError(
                f"{len(sites):,} sites of {q} states are over pseudolikelihood's limit of {most:,}; use fewer"
            )
        first_row = lanes // STRIP * q * STRIP + lanes % STRIP
        consensus = np.pad(consensus_states(sites, data.single), (0, len(lanes) - len(sites)))
        references = first_row + STRIP * consensus

        def block(span: slice) -> SampleBlock:
            states = data.states[span]
            sample, site = np.nonzero(states != consensus[: len(sites)])
            state = states[sample, site].astype(np.int64)
            row = np.where(state == MISSING, height + site, first_row[site] + STRIP * state).astype(np.uint16)
            by_row = np.argsort(row, kind="stable")
            calls = np.pad(states, ((0, 0), (0, len(lanes) - len(sites))), constant_values=MISSING)
            return SampleBlock(
                data.weights[span].astype(np.float32),
                calls.astype(np.int8).reshape(len(states), groups, STRIP).swapaxes(0, 1).copy(),
                Lists.of(sample, row, len(states), references[0]),
                Lists.of(row[by_row], sample[by_row], height + len(lanes), BLOCK_SAMPLES),
            )

        state_rows = first_row[sites.site_of] + STRIP * (np.arange(sites.total) - sites.starts[sites.site_of])
        site_of = np.concatenate([np.repeat(lanes.reshape(groups, STRIP), q, axis=0).ravel(), lanes])
        blocks = [block(span) for span in spans(len(data.states), BLOCK_SAMPLES)]
        return cls(groups, q, state_rows, site_of, references, blocks)
