"""An alignment runs by sample and the store by locus, so packed bases wait on disk in between."""

from collections.abc import Iterator
from typing import IO

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.kernels import bases, bitsets
from ccdca_hpc.model.planes import words_for
from ccdca_hpc.model.ragged import spans

ALLOWED = np.zeros(256, np.uint8)
ALLOWED[list(b"ACGTURYSWKMBDHVNXacgturyswkmbdhvnx-?*~")] = 1

PLANES, TILE_WORDS = 3, 16
TILE_COLUMNS = 64 * TILE_WORDS
GROUP_BYTES = 1 << 24
CHUNK_CALLS = 1 << 24


class Spool:
    """Samples are written in groups, tile by tile, so a range of columns is one read for each group.

    Only words that differ from the first sample's are written, which in a whole genome are few.
    """

    def __init__(self, file: IO[bytes], columns: int) -> None:
        self._file = file
        self._tiles = -(-columns // TILE_COLUMNS)
        group = max(1, min(1024, GROUP_BYTES // (8 * PLANES * TILE_WORDS * self._tiles)))
        self._group = np.empty((self._tiles, group, PLANES, TILE_WORDS), np.uint64)
        self._samples = 0
        self._first = np.empty((self._tiles, PLANES * TILE_WORDS), np.uint64)
        self._shrunk = np.empty(self._group.size + self._tiles * group, np.uint64)
        self._starts: list[NDArray[np.int64]] = []
        """By group: where each tile starts in the file, and where the last ends."""

    def add(self, letters: bytes) -> int:
        """Returns the index of the first letter that is no nucleotide code, or -1."""
        row = self._samples % self._group.shape[1]
        if row == 0 and self._samples:
            self._write_group()
        self._samples += 1
        return bases.pack(letters, ALLOWED, self._group, row)

    def variable_columns(self) -> Iterator[tuple[NDArray[np.int64], NDArray[np.uint64]]]:
        """Columns with two bases or more, and the carriers of A, C, G and T there."""
        for tiles in spans(self._tiles, max(1, CHUNK_CALLS // (TILE_COLUMNS * self._samples))):
            called, low, high = planes = self._read(tiles)
            varies = _in_any(low) & _in_any(low ^ called) | _in_any(high) & _in_any(high ^ called)
            columns = np.flatnonzero(np.unpackbits(varies.view(np.uint8), bitorder="little"))
            called, low, high = (_transposed(plane)[columns] for plane in planes)
            carriers = np.stack([called & ~(low | high), low & ~high, low & high, high & ~low], axis=1)
            yield columns + tiles.start * TILE_COLUMNS, carriers

    def _write_group(self) -> None:
        if not self._starts:
            self._first[:] = _rows(self._group)[:, 0]
        ends = np.zeros(self._tiles + 1, np.int64)
        bases.shrink(_rows(self._group), self._first, self._shrunk, ends[1:])
        self._starts.append(self._file.tell() + 8 * ends)
        self._file.write(self._shrunk[: ends[-1]].data)

    def _read(self, tiles: slice) -> NDArray[np.uint64]:
        """As [plane, sample, word]. The last group never left memory."""
        size = self._group.shape[1]
        planes = np.empty((PLANES, self._samples, tiles.stop - tiles.start, TILE_WORDS), np.uint64)
        for group, start in enumerate(range(0, self._samples, size)):
            part = self._group[tiles]
            if start + size < self._samples:
                begin, end = self._starts[group][[tiles.start, tiles.stop]]
                self._file.seek(begin)
                part = np.empty_like(part)
                bases.expand(
                    np.frombuffer(self._file.read(end - begin), np.uint64), self._first[tiles], _rows(part)
                )
            planes[:, start : start + size] = part[:, : self._samples - start].transpose(2, 1, 0, 3)
        return planes.reshape(PLANES, self._samples, -1)


def _rows(tiles: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return tiles.reshape(*tiles.shape[:2], -1)


def _in_any(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return np.bitwise_or.reduce(bits, axis=0)


def _transposed(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    transposed = np.empty((64 * bits.shape[1], words_for(len(bits))), np.uint64)
    bitsets.transpose(bits, transposed)
    return transposed
