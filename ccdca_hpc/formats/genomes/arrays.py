"""Genotypes from a samples × loci array."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.errors import InputError
from ccdca_hpc.formats.genomes.alignment import read_alignment
from ccdca_hpc.formats.genomes.calls import read_calls
from ccdca_hpc.formats.genomes.columns import Columns
from ccdca_hpc.formats.genomes.records import Records, batch_size
from ccdca_hpc.model.genotypes import Genotypes
from ccdca_hpc.model.limits import check_limit
from ccdca_hpc.model.planes import MISSING, carriers_of
from ccdca_hpc.model.ragged import spans
from ccdca_hpc.model.reading import Reading
from ccdca_hpc.settings.input import Input

CHUNK_CALLS = 1 << 25


def as_calls(values: NDArray) -> NDArray:
    """Whole floats become integers, and NaN and masked cells missing calls."""
    try:
        calls = np.asarray(values)
        calls = np.array(calls.tolist()) if calls.dtype.kind == "O" else calls
    except ValueError as error:
        raise InputError("the array's rows differ in length; give samples × loci") from error
    if not (calls.dtype.kind == "f" or np.ma.is_masked(values)):
        return calls
    missing = np.ma.getmaskarray(values)
    if calls.dtype.kind not in "biuf":
        return np.where(missing, "N", calls.astype(str))
    numbers = np.where(missing | np.isnan(calls), np.float32(-1), calls).clip(-1, 127)
    states = numbers.astype(np.int8)
    return states if np.array_equal(states, numbers) else calls


def read_array(calls: NDArray, given: Input, reading: Reading, scratch: Path) -> Iterator[Genotypes]:
    if calls.ndim != 2 or calls.size == 0 or calls.dtype.kind not in "biuSU":
        raise InputError(
            f"the array has shape {calls.shape} and type {calls.dtype}; give samples × loci whole numbers or letters"
        )
    names = [f"sample_{n + 1:0{len(str(len(calls)))}}" for n in range(len(calls))]
    names = names if given.sample_names is None else [str(name) for name in given.sample_names]
    if not len(calls) == len(names) == len(set(names)):
        raise InputError(f"sample_names do not fit the array; give {len(calls)} distinct names")
    if calls.dtype.kind in "SU":
        records = ((name.encode(), _letters(row)) for name, row in zip(names, calls, strict=True))
        return read_alignment(records, given, reading, scratch)
    columns, states = Columns(given, reading, calls.shape[1]), max(0, int(calls.max())) + 1
    check_limit("states", states, reading.source)
    if given.ploidy != 2:
        return _haploid(calls, np.array(names), columns, states)
    if states > 3:
        raise InputError(f"the array holds {states - 1}; give diploid genotypes as 0, 1 or 2 copies")
    return read_calls(names, _diploid(calls, columns), 2, reading)


def _letters(row: NDArray) -> bytes:
    codes = (
        np.ascontiguousarray(row).view(np.uint32 if row.dtype.kind == "U" else np.uint8).reshape(len(row), -1)
    )
    if codes[:, 1:].any():
        raise InputError("the array holds words; give one letter in each cell")
    return np.minimum(codes[:, 0], 255).astype(np.uint8).tobytes()


def _haploid(calls: NDArray, samples: NDArray[np.str_], columns: Columns, states: int) -> Iterator[Genotypes]:
    for span in spans(columns.count, max(1, CHUNK_CALLS // len(calls))):
        loci, carriers = (
            columns.loci(np.arange(span.start, span.stop)),
            carriers_of(calls[:, span], range(states)),
        )
        yield Genotypes.haploid(samples, loci, carriers, np.arange(states).astype(str))


def _diploid(calls: NDArray, columns: Columns) -> Iterator[Records]:
    for span in spans(columns.count, batch_size(len(calls))):
        loci, copies = columns.loci(np.arange(span.start, span.stop)), np.ascontiguousarray(calls[:, span].T)
        first, second = (np.where(copies < 0, np.uint8(MISSING), copies > least) for least in (0, 1))
        yield Records(
            loci.replicon, loci.position, np.zeros(len(loci), np.int32), first, second, [("0", "1")]
        )
