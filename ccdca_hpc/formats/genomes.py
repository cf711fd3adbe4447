"""Turns an input into chunks of genotypes, in bounded memory."""

import hashlib
import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.errors import InputError
from ccdca_hpc.formats.fasta import read_alignment
from ccdca_hpc.model.genotypes import Genotypes
from ccdca_hpc.model.loci import Loci, Replicon
from ccdca_hpc.model.planes import MAX_ALLELES, as_words, carriers_of, pack_bytes
from ccdca_hpc.model.ragged import spans
from ccdca_hpc.settings.input import Input

BASES = b"ACGT"
CHUNK_CALLS = 1 << 25


def source_name(given: Input) -> str:
    return "the array" if isinstance(given.source, np.ndarray) else str(given.source)


def fingerprint(given: Input) -> str:
    """SHA-256 over the content of the input and all that decides how it is read."""
    digest = hashlib.sha256(repr((given.genome_length, list(given.sample_names or ()))).encode())
    for part in (given.source, given.positions):
        if isinstance(part, str | Path):
            try:
                with Path(part).open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
            except OSError as error:
                raise InputError(f"{part}: {error.strerror}; check the path") from error
        elif part is not None:
            array = np.ascontiguousarray(part)
            digest.update(repr((array.shape, array.dtype.str)).encode())
            digest.update(array.data)
    return digest.hexdigest()


def read_genotypes(given: Input, scratch: Path) -> Iterator[Genotypes]:
    if isinstance(given.source, np.ndarray):
        return _from_array(given.source, given)
    return _from_fasta(Path(given.source), given, scratch)


def _from_fasta(path: Path, given: Input, scratch: Path) -> Iterator[Genotypes]:
    """FASTA runs by sample and the store by locus, so packed bits wait in a file in between."""
    names: list[str] = []
    records = read_alignment(path)
    with tempfile.TemporaryFile(dir=scratch) as spool:
        while group := list(itertools.islice(records, 8)):
            rows = np.stack([np.frombuffer(letters, np.uint8) for _, letters in group]) & ~np.uint8(32)
            if not names:
                loci = _loci(given, rows.shape[1])
            names += [name for name, _ in group]
            spool.write(np.concatenate([pack_bytes(rows == base) for base in BASES]).data)
        spool.flush()
        packed = np.memmap(spool, np.uint8, "r").reshape(-1, len(BASES), len(loci))
        for span in spans(len(loci), max(1, CHUNK_CALLS // len(names))):
            carriers = as_words(np.ascontiguousarray(packed[:, :, span]).T)
            yield Genotypes.haploid(np.array(names), loci.take(span), carriers, np.array(list("ACGT")))


def _from_array(calls: NDArray, given: Input) -> Iterator[Genotypes]:
    if calls.ndim != 2 or calls.size == 0 or calls.dtype.kind not in "biuSU":
        raise InputError(
            f"the array has shape {calls.shape} and type {calls.dtype}; give samples × loci integers or letters"
        )
    width = len(str(len(calls)))
    names = given.sample_names or [f"sample_{n + 1:0{width}}" for n in range(len(calls))]
    if not len(calls) == len(names) == len(set(names)):
        raise InputError(f"sample_names do not fit the array; give {len(calls)} distinct names")
    loci = _loci(given, calls.shape[1])
    for span in spans(len(loci), max(1, CHUNK_CALLS // len(calls))):
        part = calls[:, span]
        if part.dtype.kind in "SU":
            part = part.astype("S1").view(np.uint8) & ~np.uint8(32)
            symbols, labels = list(BASES), list(BASES.decode())
        else:
            symbols = list(range(max(0, int(part.max())) + 1)[: MAX_ALLELES + 1])
            labels = [str(symbol) for symbol in symbols]
        if len(symbols) > MAX_ALLELES:
            raise InputError(f"the array holds state {part.max()}; number states from 0 to {MAX_ALLELES - 1}")
        yield Genotypes.haploid(
            np.array(names), loci.take(span), carriers_of(part, symbols), np.array(labels)
        )


def _loci(given: Input, columns: int) -> Loci:
    length = given.genome_length
    if given.positions is None:
        where, position = source_name(given), np.arange(1, columns + 1)
    elif isinstance(given.positions, str | Path):
        where, position = str(given.positions), _read_positions(Path(given.positions))
    else:
        where, position = "positions", np.asarray(given.positions, np.int64)
    if len(position) != columns:
        raise InputError(f"{where}: {len(position):,} positions for {columns:,} columns; give one a column")
    if len(wrong := np.flatnonzero(np.diff(position, prepend=0) <= 0)):
        raise InputError(
            f"{where}, entry {wrong[0] + 1}: positions must rise from 1; correct {position[wrong[0]]}"
        )
    if length and position[-1] > length:
        raise InputError(
            f"{where}: position {position[-1]:,} is beyond the genome's end; correct --genome-length"
        )
    replicon = Replicon("chromosome", length, circular=length is not None)
    return Loci((replicon,), np.zeros(columns, np.int32), position, given.positions is not None)


def _read_positions(path: Path) -> NDArray[np.int64]:
    words = path.read_text("utf-8-sig", "replace").split()
    for number, word in enumerate(words, 1):
        if not word.isdecimal():
            raise InputError(f"{path}, entry {number}: {word[:20]!r} is not a position; give whole numbers")
    return np.array(words, np.int64)
