"""A fitted model, from wherever `sample` and `check` are given it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.ace.problem import Penalty
from ccdca_hpc.errors import InputError
from ccdca_hpc.formats.ace_files import read_parameters
from ccdca_hpc.model.alphabet import Alphabet
from ccdca_hpc.model.family import Family
from ccdca_hpc.model.gauge import consensus_states
from ccdca_hpc.model.potts import PottsModel
from ccdca_hpc.model.sites import Floats, Integers
from ccdca_hpc.pipeline.potts_data import Data, fingerprint, name_of
from ccdca_hpc.store import potts
from ccdca_hpc.store.hdf5 import is_hdf5
from ccdca_hpc.store.results import FILE_NAME, Results, read_results

ModelSource = str | Path | Results | PottsModel
"""The results of `ace` or `contacts`, as a folder, a file or an object; a .j file; or a model itself."""


@dataclass(frozen=True, eq=False)
class Fitted:
    model: PottsModel
    alphabet: Alphabet
    start: Floats  # the frequencies from which chains begin
    columns: NDArray[np.int64]  # each site's match column, from 1
    width: int  # of the alignment that was fitted, which with a focus sequence has more columns
    penalty: Penalty | None = None  # of a fit by ACE, in whose gauge state 0 is the reference
    gap_rules: dict[str, Any] = field(default_factory=dict)  # the options that treat gaps as the fit did

    @property
    def consensus(self) -> Integers:
        """As indices into the symbols."""
        sites, alphabet = self.model.sites, self.alphabet
        return (self.start[alphabet.state_of + sites.starts[:, None]] * alphabet.shares).argmax(axis=1)

    def at_sites(self, family: Family, data: Data) -> Family:
        """Samples may have the model's sites alone, or all columns of the alignment that it was fitted to."""
        given, sites = family.codes.shape[1], len(self.columns)
        if given not in (sites, self.width):
            among = f" of {self.width:,} columns" if self.width > sites else ""
            raise InputError(
                f"{name_of(data)}: {given:,} sites, where the model has {sites:,}{among}; "
                "give samples in the model's columns"
            )
        codes = family.codes if given == sites else family.codes[:, self.columns - 1]
        return replace(family, codes=codes, columns=self.columns, numbers=self.columns)


def check_apart(source: ModelSource, output: str | Path) -> None:
    """With --overwrite, results in the model's own folder would take the model's place."""
    if (
        isinstance(source, str | Path)
        and (fit := _fit_beside(source))
        and fit.parent.resolve() == Path(output).resolve()
    ):
        raise InputError(
            f"{output}: holds the model, which the results would replace; give -o another folder"
        )


def model_fingerprint(source: ModelSource) -> str:
    if isinstance(source, str | Path):
        if Path(source).is_dir():
            return fingerprint(Path(source) / FILE_NAME)
        return fingerprint(source, None if is_hdf5(Path(source)) else _fit_beside(source))
    fitted = load_model(source)
    return fingerprint(fitted.model.fields, fitted.model.couplings, fitted.alphabet.state_of, fitted.start)


def load_model(source: ModelSource) -> Fitted:
    if isinstance(source, PottsModel):
        return _with_alphabet(source)
    if not isinstance(source, Results) and not (Path(source).is_dir() or is_hdf5(Path(source))):
        if ".p" in Path(str(source).lower()).suffixes[-2:]:
            raise InputError(f"{source}: holds frequencies, not a model; give the .j file")
        return _from_listing(source)
    results = source if isinstance(source, Results) else read_results(source)
    if potts.TABLE not in results.tables:
        place = "the given results" if isinstance(source, Results) else source
        raise InputError(
            f"{place}: holds no Potts model; give the results of `ccdca ace` or `ccdca contacts`"
        )
    fitted = _with_alphabet(potts.stored_model(results))
    fitted = replace(fitted, start=results[potts.TABLE].get("frequencies", fitted.start))
    match results.provenance["command"]:
        case "ace":
            rules = {name: results.provenance["settings"][name] for name in ("max_gaps", "longest_gap")}
            return replace(fitted, penalty=Penalty(**results.summary["penalty"]), gap_rules=rules)
        case "contacts":
            columns, width = results["sites"]["column"], results.summary["columns"]
            return replace(
                fitted, columns=columns, width=width, gap_rules={"max_gaps": 1, "longest_gap": width}
            )
    return fitted


def _fit_beside(path: str | Path) -> Path | None:
    """The results with a model in this folder, or in this file's folder."""
    results = (Path(path) if Path(path).is_dir() else Path(path).parent) / FILE_NAME
    with suppress(InputError):
        if read_results(results, tables=False).provenance["command"] in ("ace", "contacts", "simulate"):
            return results
    return None


def _from_listing(path: str | Path) -> Fitted:
    """A .j file numbers each site's states from its reference. Only the fit's results tell what they stand for."""
    model, results = read_parameters(path), _fit_beside(path)
    if results and Path(path).name == "model.j":
        fitted = load_model(results)
        if (
            np.array_equal(fitted.model.sites.sizes, model.sites.sizes)
            and np.allclose(fitted.model.fields, model.fields)
            and np.allclose(fitted.model.couplings, model.couplings)
        ):
            return replace(fitted, model=replace(model, alphabet=fitted.model.alphabet))
    return replace(_with_alphabet(model), penalty=Penalty(0))


def _with_alphabet(model: PottsModel) -> Fitted:
    """Without an alphabet, states are known by their numbers. Chains begin in the states of largest field."""
    sites = model.sites
    numbers, last = np.arange(sites.sizes.max()), sites.sizes[:, None] - 1
    numbered = Alphabet(tuple(map(str, numbers)), np.minimum(numbers, last), (numbers <= last).astype(float))
    start = sites.one_hot(consensus_states(sites, model.fields)[None])[0].astype(float)
    return Fitted(model, model.alphabet or numbered, start, np.arange(1, len(sites) + 1), len(sites))
