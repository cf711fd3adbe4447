"""From an input to a genotype store."""

from pathlib import Path

from numpy.typing import NDArray

from ccdca_hpc.errors import InputError
from ccdca_hpc.formats import genomes
from ccdca_hpc.settings.input import Input
from ccdca_hpc.settings.option import flag
from ccdca_hpc.store.genotypes import Store, write_store
from ccdca_hpc.store.hdf5 import is_hdf5

Source = Input | str | Path | NDArray


def as_input(source: Source) -> Input:
    return source if isinstance(source, Input) else Input(source)


def given_store(given: Input) -> Store | None:
    """The input itself, if it is a store."""
    if not (isinstance(given.source, str | Path) and is_hdf5(Path(given.source))):
        return None
    for field, _ in given.declared():
        if getattr(given, field.name) is not field.default:
            raise InputError(
                f"{given.source}: a store fixes {flag(field.name)}; give it to `ccdca import` only"
            )
    return Store.open(Path(given.source))


def input_fingerprint(given: Input) -> str:
    store = given_store(given)
    return store.fingerprint if store else genomes.fingerprint(given)


def import_genotypes(source: Source, output: str | Path, *, overwrite: bool = False) -> Store:
    """Stream an alignment into a store, which `run` and `screen` then read without parsing."""
    given, output = as_input(source), Path(output)
    if given_store(given):
        raise InputError(f"{given.source}: already a store; give it to `ccdca run` as it is")
    fingerprint = genomes.fingerprint(given)
    if output.exists() and not overwrite:
        if is_hdf5(output) and (store := Store.open(output)).fingerprint == fingerprint:
            return store
        raise InputError(
            f"{output}: exists, and is not a store of this input; choose another name, or --overwrite"
        )
    return convert(given, output, fingerprint)


def convert(given: Input, output: Path, fingerprint: str) -> Store:
    output.parent.mkdir(parents=True, exist_ok=True)
    write_store(output, genomes.read_genotypes(given, output.parent), genomes.source_name(given), fingerprint)
    return Store.open(output)
