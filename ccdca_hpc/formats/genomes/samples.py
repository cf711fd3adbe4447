"""Which samples to keep, and their weights."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.errors import InputError
from ccdca_hpc.formats.names import listed, mismatch
from ccdca_hpc.formats.sample_table import read_sample_table
from ccdca_hpc.model.carriers import with_samples
from ccdca_hpc.model.genotypes import Genotypes
from ccdca_hpc.model.reading import Reading
from ccdca_hpc.settings.input import Input

REFERENCE = "Reference"
"""snippy-core adds this row to its alignments, but not to its VCF."""


def choose_samples(chunks: Iterator[Genotypes], given: Input, reading: Reading) -> Iterator[Genotypes]:
    if (first := next(chunks, None)) is None:
        return
    rows = _chosen(first.samples, given, reading)
    if isinstance(given.weights, str | Path):
        reading.weights = _read_weights(given.weights, first.samples, rows, reading)
    elif given.weights is not None:
        reading.weights = np.asarray(given.weights, np.float64)
        if reading.weights.shape != first.samples.shape or not np.all(_usable(reading.weights)):
            raise InputError(f"weights do not fit the input; give {len(first.samples):,} positive numbers")
    if reading.weights is not None:
        reading.weights = reading.weights[rows]
    for chunk in itertools.chain([first], chunks):
        yield chunk if len(rows) == len(chunk.samples) else with_samples(chunk, rows, reading.ploidy)


def _chosen(samples: NDArray[np.str_], given: Input, reading: Reading) -> NDArray[np.int64]:
    kept = np.ones(len(samples), bool)
    if given.keep_samples:
        kept = _listed(given.keep_samples, samples, reading)
        reading.notes.append(f"{np.sum(~kept):,} samples are not in {given.keep_samples}, and were left out")
    elif reading.format not in ("array", "store") and REFERENCE in samples:
        kept = samples != REFERENCE
        reading.notes.append(
            f"the row {REFERENCE!r} is not a sample, and was left out; --keep-samples can keep it"
        )
    if given.exclude_samples:
        excluded = kept & _listed(given.exclude_samples, samples, reading)
        reading.notes.append(f"{excluded.sum():,} samples are in {given.exclude_samples}, and were left out")
        kept &= ~excluded
    if kept.sum() < 2:
        raise InputError(f"{reading.source}: too few samples ({kept.sum()}); give an alignment of several")
    return np.flatnonzero(kept)


def _listed(path: str | Path, samples: NDArray[np.str_], reading: Reading) -> NDArray[np.bool_]:
    table = read_sample_table(path, samples)
    reading.warnings += mismatch(path, [], table.unknown)
    return table.lines > 0


def _read_weights(path: str | Path, samples: NDArray[np.str_], rows: NDArray, reading: Reading) -> NDArray:
    table = read_sample_table(path, samples)
    numeric = [heading for heading in table.columns if table.is_numeric(heading)]
    headed = [heading for heading in table.columns if "weight" in heading.casefold()]
    headings = headed or (numeric if len(table.columns) > 1 else list(table.columns))
    if len(headings) != 1:
        raise InputError(f"{path}: unclear which column has the weights; give two columns, sample and weight")
    weights = table.numbers(headings[0])
    if len(wrong := rows[~_usable(weights[rows])]):
        strangers = f" (it names {listed(table.unknown)}, which match no sample)" if table.unknown else ""
        raise InputError(
            f"{path}: no positive weight for {listed(samples[wrong].tolist())}{strangers}; "
            "add one, or leave those out with --exclude-samples"
        )
    reading.warnings += mismatch(path, [], table.unknown)
    return weights


def _usable(weights: NDArray) -> NDArray[np.bool_]:
    return np.isfinite(weights) & (weights > 0)
