"""BCF 2, as the VCF specification lays it out. cyvcf2 takes several times as long over each call."""

import itertools
import re
import struct
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.errors import InputError
from ccdca_hpc.formats import streams
from ccdca_hpc.formats.genomes.records import FAILED, WITHOUT_GENOTYPES, Records, name_replicons
from ccdca_hpc.formats.genomes.vcf_header import parse_header
from ccdca_hpc.model.limits import check_limit
from ccdca_hpc.model.reading import Reading
from ccdca_hpc.settings.input import Input

BCF_START = b"BCF\x02"
FIXED = struct.Struct("<ii8x2xH3xB")
"""Sequence, position from 0, alleles and FORMAT fields."""
WIDTHS = {0: 0, 1: 1, 2: 2, 3: 4, 5: 4, 7: 1}
"""Bytes in a value, by its type."""
INTEGERS = {1: "i1", 2: "<i2", 3: "<i4"}

Record = tuple[str, int, tuple[bytes, ...], NDArray]
"""Sequence, position, alleles, and [sample, copy] of 2 × (allele + 1) + phase; negative beyond a call's end."""


def read_bcf(given: Input, reading: Reading) -> tuple[list[str], Iterator[Records]]:
    stream = streams.Exactly(reading.source)
    text = stream.read(int.from_bytes(stream.read(9)[5:], "little")).rstrip(b"\0")
    header = parse_header(text, reading.source)
    reading.declared = header.lengths
    records = _records(stream, text, len(header.samples), given, reading)
    return header.samples, _batches(records, len(header.samples), given, reading)


def _numbered(text: bytes, kinds: bytes, known: dict[bytes, int]) -> dict[bytes, int]:
    """Records refer to the header's names by IDX, or else by their order."""
    for line in re.findall(rb"^##(?:%s)=(<.*)" % kinds, text, re.MULTILINE):
        if name := re.search(rb"[<,]ID=([^,>]+)", line):
            index = re.search(rb",IDX=(\d{1,9})>", line)
            known.setdefault(name[1], int(index[1]) if index else len(known))
    return known


def _records(
    stream: streams.Exactly, text: bytes, samples: int, given: Input, reading: Reading
) -> Iterator[Record]:
    sequences = {
        n: streams.to_text(name, reading.source) for name, n in _numbered(text, b"contig", {}).items()
    }
    genotype_key = _numbered(text, b"FILTER|INFO|FORMAT", {b"PASS": 0}).get(b"GT")
    number = 0
    while not stream.at_end():
        number += 1
        shared, individual = struct.unpack("<II", stream.read(8))
        record = stream.read(shared + individual)
        try:
            sequence, position, allele_count, fields = FIXED.unpack_from(record)
            check_limit("states", allele_count, reading.source)
            values, end = [], FIXED.size
            for _ in range(allele_count + 2):  # ID, the alleles and FILTER
                kind, count, start = _typed(record, end)
                end = start + count * WIDTHS[kind]
                values.append(record[start:end])
            if any(values[-1]) and not given.keep_filtered:
                reading.leave_out(1, FAILED)
            elif (calls := _field(record, shared, fields, genotype_key, samples)) is None:
                reading.leave_out(1, WITHOUT_GENOTYPES)
            else:
                yield sequences[sequence], position + 1, tuple(values[1:-1]) or (b"N",), calls
        except (struct.error, LookupError, TypeError, ValueError) as error:
            raise InputError(f"{reading.source}, record {number}: damaged; copy the file again") from error


def _typed(record: bytes, at: int) -> tuple[int, int, int]:
    """The type, count and start of a vector. A count of 15 stands for the integer that follows."""
    kind, count = record[at] & 15, record[at] >> 4
    return (kind, count, at + 1) if count < 15 else (kind, *_integer(record, at + 1))


def _integer(record: bytes, at: int) -> tuple[int, int]:
    end = at + 1 + WIDTHS[record[at] & 15]
    return int.from_bytes(record[at + 1 : end], "little"), end


def _field(record: bytes, at: int, fields: int, wanted: int | None, samples: int) -> NDArray | None:
    for _ in range(fields):
        key, at = _integer(record, at)
        kind, count, at = _typed(record, at)
        if key == wanted and count:
            return np.ndarray((samples, count), INTEGERS[kind], record, at)
        at += samples * count * WIDTHS[kind]
    return None


def _batches(records: Iterator[Record], samples: int, given: Input, reading: Reading) -> Iterator[Records]:
    sequences: dict[str, int] = {}
    while True:
        batch, rows = Records.empty(samples), 0
        first, second = np.empty((2, len(batch), samples), np.int16)
        spellings: dict[tuple[bytes, ...], int] = {}
        for sequence, position, alleles, calls in itertools.islice(records, len(batch)):
            batch.replicon[rows] = sequences.setdefault(sequence, len(sequences))
            batch.spelling[rows] = spellings.setdefault(alleles, len(spellings))
            if calls.shape[1] > 2:
                calls = _as_diploid(calls, given, f"{reading.source}, {sequence}:{position}")
            batch.position[rows], first[rows], second[rows] = position, calls[:, 0], calls[:, -1]
            rows += 1
        if not rows:
            return
        np.copyto(second[:rows], first[:rows], where=second[:rows] < 0)
        for coded, numbers in ((first, batch.first), (second, batch.second)):
            numbers[:rows] = (np.maximum(coded[:rows], 0) >> 1) - 1  # -1 becomes MISSING
        name_replicons(sequences, reading)
        spelled = [tuple(streams.to_text(one, reading.source).upper() for one in some) for some in spellings]
        yield replace(batch.take(slice(rows)), spellings=spelled)


def _as_diploid(calls: NDArray, given: Input, place: str) -> NDArray:
    """Keeps the lowest allele and the highest, which tell whether a call is missing or mixed."""
    ploidy = (calls >= 0).sum(1)
    calls = np.where(calls < 0, calls[:, :1], calls) >> 1
    low, high = calls.min(1), calls.max(1)
    if given.ploidy != 1 and (mixed := (ploidy > 2) & (low > 0) & (low < high)).any():
        raise InputError(
            f"{place}: a call of {ploidy[mixed][0]} alleles, but only haploids and diploids are modelled; "
            "give --ploidy 1 to read mixed calls as missing"
        )
    return 2 * np.column_stack([low, high])
