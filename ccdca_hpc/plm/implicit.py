"""The matrix of matches as a product with the genotypes, for samples too many to hold it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.kernels.genome import STRIP, aligned, kernels
from ccdca_hpc.model.planes import Planes
from ccdca_hpc.model.ragged import offsets_of, spans
from ccdca_hpc.pairs.runs import RUN, count_runs

SEGMENT = 2048
"""Samples whose prefix sums stay in the second-level cache."""
CHUNK_LOCI = 1024
CHUNKS_IN_FLOAT32 = 8
MOST_RUNS = 1 << 26


@dataclass(frozen=True)
class Chunk:
    runs: NDArray[np.uint16]
    """Starts and ends within their segment, by segment and then by plane."""
    offsets: NDArray[np.int64]
    planes: NDArray[np.int64]
    scales: NDArray[np.float32]

    @classmethod
    def of(cls, planes: Planes, scales: NDArray) -> Self:
        words, count = SEGMENT // 64, len(planes.bits)
        bits = np.pad(planes.bits, ((0, 0), (0, -planes.bits.shape[1] % words)))
        bits = np.ascontiguousarray(bits.reshape(count, -1, words).swapaxes(0, 1)).reshape(-1, words)
        offsets, rows = offsets_of(count_runs(bits)), len(bits)
        runs, levels = np.empty(offsets[-1], RUN), np.ones((rows, 1), np.float32)
        kernels.write_runs(
            bits, np.arange(rows), np.ones(rows, np.int64), levels, np.zeros(rows, np.float32), SEGMENT, runs
        )
        ends = np.stack([runs["start"], runs["end"]], 1).astype(np.uint16)
        return cls(ends, offsets, planes.offsets, scales.astype(np.float32))


@dataclass(frozen=True)
class ImplicitMatches:
    """Stands for K + constant · 11ᵀ in `vectors @ matrix`. A product costs two steps for each run of a plane."""

    samples: int
    chunks: list[Chunk]
    constant: float = 0.0

    __array_ufunc__ = None

    @classmethod
    def of(cls, planes: Planes, scales: NDArray) -> Self:
        """Each locus counts `scales` times."""
        loci = np.flatnonzero(scales)
        parts = (loci[span] for span in spans(len(loci), CHUNK_LOCI))
        return cls(planes.samples, [Chunk.of(planes.take(part), scales[part]) for part in parts])

    def plus(self, constant: float) -> Self:
        return replace(self, constant=self.constant + constant)

    def __rmatmul__(self, vectors: NDArray[np.float32]) -> NDArray[np.float32]:
        """Entries past the last sample are padding, and come out 0."""
        samples, segments, product = self.samples, -(-self.samples // SEGMENT), np.zeros_like(vectors)
        prefix, steps = (aligned((segments, SEGMENT + 1, STRIP)) for _ in range(2))
        sums = aligned((max(chunk.planes[-1] for chunk in self.chunks) + 1, STRIP))
        for start in range(0, len(vectors), STRIP):
            rows = vectors[start : start + STRIP, :samples]
            strip = np.zeros((segments * SEGMENT, STRIP), np.float32)
            strip[:samples, : len(rows)] = rows.T
            prefix[:, 0] = steps[:] = 0
            prefix[:, 1:] = strip.reshape(segments, SEGMENT, STRIP).cumsum(1, np.float64)
            shared, total = self.constant * strip.sum(0, np.float64), np.zeros(steps.shape)
            for number, chunk in enumerate(self.chunks, 1):
                sums[-1] = 0
                kernels.add_matches(
                    chunk.runs, chunk.offsets, chunk.planes, chunk.scales, prefix, sums, steps
                )
                shared += sums[-1]
                if number % CHUNKS_IN_FLOAT32 == 0 or number == len(self.chunks):
                    total += steps
                    steps[:] = 0
            by_sample = total.cumsum(1)[:, :-1].reshape(-1, STRIP) + shared
            product[start : start + STRIP, :samples] = by_sample[:samples, : len(rows)].T
        return product


def conditioning(runs: NDArray[np.int64], copies: NDArray[np.int64], fitted: NDArray[np.bool_]) -> NDArray:
    """How many times each pattern counts, given its runs and its number of loci.

    Past MOST_RUNS, evenly spaced patterns stand for the rest. Those that are fitted always count as themselves.
    """
    others = np.flatnonzero(~fitted)
    step = max(1, -(-int(runs[others].sum()) // MOST_RUNS))
    scales = np.where(fitted, copies, 0)
    scales[others[::step]] = step * copies[others[::step]]
    return scales
