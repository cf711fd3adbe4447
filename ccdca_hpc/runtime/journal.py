"""Checkpoints. Each rank appends its finished tasks to one file, so a job makes as many files as ranks.

A record counts only if its checksum holds. So a task is saved whole or not at all, and damage costs only
the tasks that it touches.
"""

import dataclasses
import functools
import io
import mmap
import os
import pickle
import struct
import threading
import time
import uuid
import weakref
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from isal.isal_zlib import crc32
from numpy.typing import NDArray

from ccdca_hpc.kernels.mapping import map_over

SUFFIX = ".tasks"
MAGIC = b"\x89ccdca\r\n"
HEADER = struct.Struct("<8sI4x16sqqqd")  # magic, checksum; stage, task, parts, bytes that follow, seconds
CHECKED_FROM = 16
ALIGNMENT = 64
MAPPED_FROM = 1 << 20
"""Larger records are mapped rather than read, so that the ranks of a node share one copy."""
PAGE = 1 << 16
"""A multiple of every platform's page size."""
SYNC_SECONDS = 10
OPEN_FILES = 64

_mapped: weakref.WeakValueDictionary[int, mmap.mmap] = weakref.WeakValueDictionary()


class Record(NamedTuple):
    stage: bytes
    task: int
    file: str
    offset: int
    size: int
    seconds: float
    """The CPU time that the task took."""


class Place(NamedTuple):
    file: str
    offset: int
    size: int


class Paged(NamedTuple):
    """A result whose record ends with `pages`, at a multiple of PAGE in its file."""

    rest: Any
    pages: NDArray


class Journal:
    def __init__(self, folder: Path) -> None:
        self.name = f"{uuid.uuid4().hex[:16]}{SUFFIX}"
        self._path = folder / self.name
        self._lock = threading.Lock()
        self._file: io.BufferedWriter | None = None
        self._closed = self.streaming = False
        self._synced = time.monotonic()

    def append(self, stage: bytes, task: int, result: Any, seconds: float = 0.0) -> Record:
        if self.streaming:
            _release_pages()
        buffers: list[pickle.PickleBuffer] = []
        parts = [memoryview(pickle.dumps(result, 5, buffer_callback=buffers.append))]
        parts += [buffer.raw() for buffer in buffers]
        body: list[memoryview | bytes] = []
        for part in (memoryview(struct.pack(f"<{len(parts)}q", *map(len, parts))), *parts):
            body += [part, bytes(-len(part) % ALIGNMENT)]
        size = sum(map(len, body))
        fields = stage, task, len(parts), size, seconds
        checksum = crc32(HEADER.pack(MAGIC, 0, *fields)[CHECKED_FROM:])
        for piece in body:
            checksum = crc32(piece, checksum)
        with self._lock:
            if self._closed:
                raise ValueError("the job has ended")
            try:
                self._file = self._file or self._path.open("xb")
                if isinstance(result, Paged):  # `scan` passes over the gap as it does over damage
                    self._file.write(bytes(-(self._file.tell() + HEADER.size + size) % PAGE))
                offset = self._file.tell()
                self._file.writelines([HEADER.pack(MAGIC, checksum, *fields), *body])
                self._file.flush()
                if time.monotonic() > self._synced + SYNC_SECONDS:
                    self.sync()
            except OSError as error:
                error.filename = str(self._path)
                raise
        return Record(stage, task, self.name, offset, HEADER.size + size, seconds)

    def sync(self) -> None:
        """Make the records survive a crash of the node, and visible to other nodes."""
        if self._file:
            os.fsync(self._file.fileno())
        self._synced = time.monotonic()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._file:
                self._file.raw.close()  # every whole record was flushed; the rest of a failed one is useless


def _release_pages() -> None:
    for reference in _mapped.valuerefs():
        if (mapped := reference()) is not None:
            mapped.madvise(mmap.MADV_DONTNEED)


def scan(path: Path, *, verify: bool = True) -> Iterator[Record]:
    """The whole records of a journal. Without `verify`, only their headers are read."""
    end, offset = path.stat().st_size, 0
    with path.open("rb") as file:
        while offset + HEADER.size <= end:
            file.seek(offset)
            header = file.read(HEADER.size)
            magic, checksum, stage, task, _, size, seconds = HEADER.unpack(header)
            whole = magic == MAGIC and 0 <= size <= end - offset - HEADER.size
            if whole and verify:
                found = crc32(header[CHECKED_FROM:])
                for start in range(0, size, MAPPED_FROM):
                    found = crc32(file.read(min(MAPPED_FROM, size - start)), found)
                whole = found == checksum
            if whole:
                yield Record(stage, task, path.name, offset, HEADER.size + size, seconds)
                offset += HEADER.size + size
            else:
                offset += ALIGNMENT
                file.seek(offset)
                ahead = file.read(PAGE)
                offset += (ahead + MAGIC).find(MAGIC) // ALIGNMENT * ALIGNMENT


class Reader:
    """Keeps files open, since a network file system makes each opening a round trip.

    Another node's later records may not show in an open file, so a reader is for records that exist when it is made.
    """

    def __init__(self, folder: Path) -> None:
        self._open = functools.lru_cache(OPEN_FILES)(lambda name: _OpenFile(folder / name))

    def load(self, record: Place | Record) -> Any:
        """A task's result. Its arrays are read-only."""
        file = self._open(record.file)
        if record.size < MAPPED_FROM:
            return _unpack(memoryview(os.pread(file.number, record.size, record.offset)))
        lead = record.offset % mmap.ALLOCATIONGRANULARITY
        mapped = mmap.mmap(file.number, lead + record.size, prot=mmap.PROT_READ, offset=record.offset - lead)
        _mapped[id(mapped)] = mapped
        return _unpack(memoryview(mapped)[lead:])

    def map_ends(self, records: Sequence[Place], lengths: Sequence[int]) -> memoryview:
        """The pages of `Paged` results, as one stretch of memory."""
        mapped = mmap.mmap(-1, sum(lengths), mmap.MAP_PRIVATE, mmap.PROT_READ)
        _mapped[id(mapped)] = mapped
        rest = whole = memoryview(mapped)
        for record, length in zip(records, lengths, strict=True):
            file = self._open(record.file)
            map_over(rest[:length], file.number, record.offset + record.size - length)
            rest = rest[length:]
        return whole


class _OpenFile:
    """Closed when no thread uses it any more."""

    def __init__(self, path: Path) -> None:
        self.number = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self.number)


def _unpack(data: memoryview) -> Any:
    count = HEADER.unpack_from(data)[4]
    parts, start = [], HEADER.size
    for length in (8 * count, *struct.unpack_from(f"<{count}q", data, HEADER.size)):
        parts.append(data[start : start + length])
        start += length + -length % ALIGNMENT
    return _DataUnpickler(io.BytesIO(parts[1]), buffers=parts[2:]).load()


class _DataUnpickler(pickle.Unpickler):
    """Builds arrays and our own records and nothing else, so a folder from elsewhere cannot run code."""

    PLAIN = frozenset(
        {
            ("builtins", "slice"),
            ("builtins", "range"),
            ("numpy", "dtype"),
            ("numpy", "ndarray"),
            ("numpy._core.numeric", "_frombuffer"),
            ("numpy._core.multiarray", "_reconstruct"),
            ("numpy._core.multiarray", "scalar"),
        }
    )

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) in self.PLAIN:
            return super().find_class(module, name)
        if module.startswith("ccdca_hpc.") and "__main__" not in module and "." not in name:
            found = super().find_class(module, name)
            if isinstance(found, type) and (dataclasses.is_dataclass(found) or issubclass(found, tuple)):
                return found
        raise pickle.UnpicklingError(f"a task's result may not hold {module}.{name}")
