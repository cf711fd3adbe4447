"""PLINK 1's .bed, with its .bim and .fam."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ccdca_hpc.errors import InputError
from ccdca_hpc.formats import streams
from ccdca_hpc.formats.genomes.records import Records, batch_size, name_replicons
from ccdca_hpc.model.planes import MISSING
from ccdca_hpc.model.reading import Reading
from ccdca_hpc.settings.input import Input

PLINK_START = b"\x6c\x1b"
BY_VARIANT = PLINK_START + b"\x01"
MISFIT = "its size does not fit its .bim and .fam; give three files of one set, or copy a truncated one again"
UNKNOWN_ALLELES = frozenset("0N*.")
"""Other letters and digits are alleles here: arrays report A and B, I and D, or 1 and 2."""

# A byte holds four calls: both alleles A1, missing, one of each, or both A2, which is the reference.
_CODES = np.arange(256)[:, None] >> np.arange(0, 8, 2) & 3
FIRST, SECOND = (
    np.array(of, np.uint8)[_CODES].view(np.uint32)[:, 0] for of in ([1, MISSING, 0, 0], [1, MISSING, 1, 0])
)


def bed_of(source: str | Path) -> str:
    """Users name a set of files by their common prefix, or by any of the three."""
    prefix = re.sub(r"\.(bim|fam)$", "", str(source))
    is_bed = (prefix != str(source) or not Path(source).exists()) and Path(f"{prefix}.bed").is_file()
    return f"{prefix}.bed" if is_bed else str(source)


def companions(bed: str) -> list[Path]:
    """The .bim and .fam, which may be compressed."""
    prefix = re.sub(r"\.bed(\.\w+)?$", "", bed, flags=re.IGNORECASE)
    found = []
    for kind in ("bim", "fam"):
        paths = [Path(f"{prefix}.{kind}{suffix}") for suffix in ("", ".gz", ".bz2", ".xz", ".zst")]
        if not (existing := [path for path in paths if path.exists()]):
            raise InputError(
                f"{bed}: PLINK's {paths[0].name} is not beside it; keep the three files together"
            )
        found.append(existing[0])
    return found


def read_plink(given: Input, reading: Reading) -> tuple[list[str], Iterator[Records]]:
    if not streams.read_start(reading.source).startswith(BY_VARIANT):
        raise InputError(
            f"{reading.source}: not a .bed in order of variants; convert it by `plink2 --make-bed`"
        )
    bim, fam = companions(reading.source)
    people = [words[:2] for _, words in _lines(fam)]
    samples = [individual for _, individual in people]
    if len(set(samples)) < len(samples):
        samples = ["_".join(person) for person in people]
    return samples, _batches(bim, len(samples), reading)


def _lines(path: Path) -> Iterator[tuple[int, list[str]]]:
    for number, line in streams.numbered_lines(path):
        text = streams.to_text(line, path).strip()
        if len(words := text.split()) != 6 and len(words := text.split("\t")) != 6:
            raise InputError(f"{path}, line {number}: not the 6 fields that PLINK writes; correct the line")
        yield number, words


def _batches(bim: Path, samples: int, reading: Reading) -> Iterator[Records]:
    variants, bed, row_bytes = _lines(bim), streams.Exactly(reading.source, MISFIT), -(-samples // 4)
    bed.read(len(BY_VARIANT))
    sequences: dict[str, int] = {}
    while lines := list(itertools.islice(variants, batch_size(samples))):
        packed = np.frombuffer(bed.read(len(lines) * row_bytes), np.uint8).reshape(len(lines), -1)
        spellings: dict[tuple[str, ...], int] = {}
        table = np.empty((3, len(lines)), np.int64)
        for row, (number, (sequence, _, _, position, minor, major)) in enumerate(lines):
            if not re.fullmatch(r"-?\d{1,16}", position, re.ASCII):
                raise InputError(f"{bim}, line {number}: {position[:20]!r} is not a position; correct it")
            placed = sequence != "0"  # chromosome 0 holds the unplaced variants
            table[:, row] = (
                sequences.setdefault(sequence, len(sequences)) if placed else 0,
                int(position) if placed else 0,
                spellings.setdefault((major.upper(), minor.upper()), len(spellings)),
            )
        name_replicons(sequences, reading)
        first, second = (calls.take(packed).view(np.uint8)[:, :samples] for calls in (FIRST, SECOND))
        replicon, spelling = table[[0, 2]].astype(np.int32)
        yield Records(replicon, table[1], spelling, first, second, list(spellings), UNKNOWN_ALLELES)
    if not bed.at_end():
        raise InputError(f"{reading.source}: {MISFIT}")
