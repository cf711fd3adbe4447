"""Large datasets pass chunk by chunk through ISA-L, which deflates several times faster than HDF5's zlib.

The chunks are what HDF5's own gzip and Fletcher32 filters write, so any HDF5 program reads them.
"""

import h5py
import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

CHECKSUM_BYTES = 4


def append_chunks(dataset: h5py.Dataset, rows: NDArray, *, last: bool) -> NDArray:
    """Writes whole chunks, and returns the rows that must wait for more."""
    start, size = len(dataset), dataset.chunks[0]
    count = len(rows) if last else len(rows) - len(rows) % size
    dataset.resize(start + count, axis=0)
    for offset in range(0, count, size):
        chunk = rows[offset : offset + size]
        if len(chunk) < size:
            chunk = np.pad(chunk, ((0, size - len(chunk)), (0, 0)))
        packed = isal_zlib.compress(chunk.data, 1)
        dataset.id.write_direct_chunk((start + offset, 0), packed + fletcher32(packed))
    return rows[count:]


def read_rows(dataset: h5py.Dataset, start: int, stop: int) -> NDArray:
    """Inflating verifies each chunk's Adler-32, and leaves the interpreter to other threads."""
    size, width = dataset.chunks
    rows = np.empty((stop - start, width), dataset.dtype)
    for first in range(start - start % size, stop, size):
        _, packed = dataset.id.read_direct_chunk((first, 0))
        try:
            content = isal_zlib.decompress(
                memoryview(packed)[:-CHECKSUM_BYTES], bufsize=size * rows.strides[0]
            )
        except isal_zlib.IsalError as error:  # type: ignore[misc]
            raise OSError(f"a chunk fails its checksum: {error}") from error
        chunk = np.frombuffer(content, rows.dtype).reshape(size, width)
        rows[max(0, first - start) : first + size - start] = chunk[max(0, start - first) : stop - first]
    return rows


def fletcher32(data: bytes) -> bytes:
    """HDF5's form: sums of big-endian 16-bit words, in which a multiple of 65,535 is 65,535 rather than 0."""
    words = np.frombuffer(data + b"\0" * (len(data) % 2), ">u2").astype(np.uint64)
    sums = int(words.sum()), int(words @ np.arange(len(words), 0, -1, dtype=np.uint64))
    return b"".join((total and (total - 1) % 65535 + 1).to_bytes(2, "little") for total in sums)
