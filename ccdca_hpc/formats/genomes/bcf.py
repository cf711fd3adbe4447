"""BCF, through htslib."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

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
NO_ALLELE = -2
"""Pads a call that has fewer alleles than others in its record; -1 is a missing allele."""


def read_bcf(given: Input, reading: Reading) -> tuple[list[str], Iterator[Records]]:
    items = _header_then_records(reading.source)
    header = parse_header(next(items).encode(), reading.source)
    reading.declared = header.lengths
    return header.samples, _batches(_usable(items, given, reading), len(header.samples), given, reading)


def _header_then_records(path: str) -> Iterator[Any]:
    from cyvcf2.cyvcf2 import VCF, set_htslib_log_level  # slow to load, and only this format needs it

    set_htslib_log_level(0)
    with streams.open_raw(path) as raw:
        try:
            # By descriptor, a pipe's copy is found too, and no name is taken for a URL.
            file = VCF(f"/dev/fd/{raw.fileno()}")
            yield file.raw_header
            for record in file:
                calls = record.genotype.array()[:, :-1] if "GT" in record.FORMAT else None
                yield record.CHROM, record.POS, (record.REF, *record.ALT), record.FILTER, calls
        except Exception as error:  # cyvcf2 raises the base class
            raise InputError(f"{path}: truncated or damaged ({error}); copy the file again") from error


def _usable(records: Iterator[Any], given: Input, reading: Reading) -> Iterator[Any]:
    for sequence, position, alleles, failed, calls in records:
        if failed and not given.keep_filtered:
            reading.leave_out(1, FAILED)
        elif calls is None:
            reading.leave_out(1, WITHOUT_GENOTYPES)
        else:
            yield sequence, position, alleles, calls


def _batches(records: Iterator[Any], samples: int, given: Input, reading: Reading) -> Iterator[Records]:
    sequences: dict[str, int] = {}
    while True:
        batch, rows = Records.empty(samples), 0
        spellings: dict[tuple[str, ...], int] = {}
        for row, (sequence, position, alleles, calls) in enumerate(itertools.islice(records, len(batch))):
            batch.replicon[row] = sequences.setdefault(sequence, len(sequences))
            batch.spelling[row] = spellings.setdefault(alleles, len(spellings))
            batch.position[row], batch.first[row] = position, calls[:, 0]
            if calls.shape[1] > 2:
                calls = _as_diploid(calls, given, f"{reading.source}, {sequence}:{position}")
            batch.second[row] = calls[:, -1]
            rows += 1
        if not rows:
            return
        check_limit("states", max(map(len, spellings)), reading.source)
        batch = batch.take(slice(rows))
        np.copyto(batch.second, batch.first, where=batch.second == NO_ALLELE % 256)
        name_replicons(sequences, reading)
        yield replace(batch, spellings=[tuple(allele.upper() for allele in alleles) for alleles in spellings])


def _as_diploid(calls: NDArray, given: Input, place: str) -> NDArray:
    """Keeps the first allele, and one that differs from it."""
    first, ploidy = calls[:, :1], (calls != NO_ALLELE).sum(1)
    calls = np.where(calls == NO_ALLELE, first, calls)
    low, high = calls.min(1), calls.max(1)
    if given.ploidy != 1 and (mixed := (ploidy > 2) & (low >= 0) & (low < high)).any():
        raise InputError(
            f"{place}: a call of {ploidy[mixed][0]} alleles, but only haploids and diploids are modelled; "
            "give --ploidy 1 to read mixed calls as missing"
        )
    return np.column_stack([first, np.where(low == first[:, 0], high, low)])
