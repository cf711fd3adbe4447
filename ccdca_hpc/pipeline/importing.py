"""From an input to a genotype store."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.errors import InputError
from ccdca_hpc.formats.genomes.arrays import as_calls, read_array
from ccdca_hpc.formats.genomes.detect import read_file, refuse_options
from ccdca_hpc.formats.genomes.fingerprint import declared_lengths, fingerprint, source_digest
from ccdca_hpc.formats.genomes.plink import bed_of
from ccdca_hpc.formats.genomes.refine import refine
from ccdca_hpc.formats.genomes.replicons import annotation_effect
from ccdca_hpc.model.genotypes import Genotypes
from ccdca_hpc.model.reading import Reading
from ccdca_hpc.settings.input import Input
from ccdca_hpc.store.genotypes import Store, write_store
from ccdca_hpc.store.hdf5 import is_hdf5

Source = Input | Store | str | Path | NDArray


def as_input(source: Source) -> Input:
    origin = source.source if isinstance(source, Input) else source
    if not isinstance(origin, str | Path):
        origin = origin.path if isinstance(origin, Store) else as_calls(origin)
    return replace(source, source=origin) if isinstance(source, Input) else Input(origin)


def given_store(given: Input) -> Store | None:
    """The input itself, if it is a store that no option changes. Otherwise `convert` makes one."""
    store = None if given.options_given().keys() - {"annotation"} else _source_store(given)
    return store if store and annotation_effect(given, _circles(store)) is None else None


def input_fingerprint(given: Input) -> str:
    if store := given_store(given):
        return store.fingerprint
    if store := _source_store(given):
        return fingerprint(store.fingerprint.encode(), given, annotation_effect(given, _circles(store)))
    digest = source_digest(given)  # first, as it keeps a pipe's content
    return fingerprint(digest, given, annotation_effect(given, declared_lengths(given)))


def import_genotypes(source: Source, output: str | Path, *, overwrite: bool = False) -> Store:
    """Stream genotypes into a store, which `run` and `screen` then read without parsing."""
    given, output = as_input(source), Path(output)
    if given_store(given):
        raise InputError(f"{given.source}: already a store; give it to `ccdca run` as it is")
    if output.is_dir():
        raise InputError(
            f"{output}: is a folder; give -o the name of a file, such as {output / 'genotypes.h5'}"
        )
    refuse_replacing_input(given, output)
    digest = input_fingerprint(given)
    if output.exists() and not overwrite:
        if is_hdf5(output) and (store := Store.open(output)).fingerprint == digest:
            return store
        raise InputError(
            f"{output}: exists, and is not a store of this input; choose another name, or --overwrite"
        )
    return convert(given, output, digest)


def refuse_replacing_input(given: Input, output: Path) -> None:
    for path in (given.source, *given.options_given().values()):
        if isinstance(path, str | Path) and output.exists() and Path(path).exists() and output.samefile(path):
            raise InputError(f"{output}: is also an input, and would be replaced; give -o another name")


def convert(given: Input, output: Path, fingerprint: str) -> Store:
    output.parent.mkdir(parents=True, exist_ok=True)
    reading, chunks = _start_reading(given, output.parent)
    write_store(output, refine(chunks, given, reading), reading, fingerprint)
    return Store.open(output)


def _source_store(given: Input) -> Store | None:
    is_store = isinstance(given.source, str | Path) and is_hdf5(Path(given.source))
    return Store.open(Path(str(given.source))) if is_store else None


def _circles(store: Store) -> set[int] | None:
    """Their lengths, if the store knows that of every sequence."""
    if any(not (part.length or part.is_gene) for part in store.replicons):
        return None
    return {part.length for part in store.replicons if part.length and part.circular}


def _start_reading(given: Input, scratch: Path) -> tuple[Reading, Iterator[Genotypes]]:
    if store := _source_store(given):
        reading = store.reading()
        fixed = ["positions", "keep_filtered", *(["ploidy"] if given.ploidy != store.ploidy else [])]
        refuse_options(given, fixed, reading)
        return reading, store.chunks()
    if isinstance(given.source, str | Path):
        reading = Reading(bed_of(given.source), ploidy=given.ploidy or 1)
        return reading, read_file(given, reading, scratch)
    reading = Reading("the array", ploidy=given.ploidy or 1)
    return reading, read_array(np.asarray(given.source), given, reading, scratch)
