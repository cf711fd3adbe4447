"""A fitted model, from wherever `sample` and `check` are given it."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ccdca_hpc.ace.problem import Penalty
from ccdca_hpc.errors import InputError
from ccdca_hpc.formats.ace_files import read_parameters
from ccdca_hpc.model.alphabet import Alphabet
from ccdca_hpc.model.gauge import consensus_states
from ccdca_hpc.model.potts import PottsModel
from ccdca_hpc.model.sites import Floats, Integers
from ccdca_hpc.pipeline.potts_data import fingerprint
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
    penalty: Penalty | None = None  # of a fit by ACE, in whose gauge state 0 is the reference

    @property
    def consensus(self) -> Integers:
        """As indices into the symbols."""
        sites, alphabet = self.model.sites, self.alphabet
        return (self.start[alphabet.state_of + sites.starts[:, None]] * alphabet.shares).argmax(axis=1)


def model_fingerprint(source: ModelSource) -> str:
    if isinstance(source, str | Path):
        return fingerprint(Path(source) / FILE_NAME if Path(source).is_dir() else source)
    fitted = load_model(source)
    return fingerprint(fitted.model.fields, fitted.model.couplings, fitted.alphabet.state_of, fitted.start)


def load_model(source: ModelSource) -> Fitted:
    if isinstance(source, PottsModel):
        return _with_alphabet(source)
    if not isinstance(source, Results) and not (Path(source).is_dir() or is_hdf5(Path(source))):
        if ".p" in Path(str(source).lower()).suffixes[-2:]:
            raise InputError(f"{source}: holds frequencies, not a model; give the .j file")
        return replace(_with_alphabet(read_parameters(source)), penalty=Penalty(0))
    results = source if isinstance(source, Results) else read_results(source)
    if potts.TABLE not in results.tables:
        place = "the given results" if isinstance(source, Results) else source
        raise InputError(
            f"{place}: holds no Potts model; give the results of `ccdca ace` or `ccdca contacts`"
        )
    fitted = _with_alphabet(potts.stored_model(results))
    penalty = Penalty(**results.summary["penalty"]) if results.provenance["command"] == "ace" else None
    return replace(fitted, start=results[potts.TABLE].get("frequencies", fitted.start), penalty=penalty)


def _with_alphabet(model: PottsModel) -> Fitted:
    """Without an alphabet, states are known by their numbers. Chains begin in the states of largest field."""
    sites = model.sites
    numbers, last = np.arange(sites.sizes.max()), sites.sizes[:, None] - 1
    numbered = Alphabet(tuple(map(str, numbers)), np.minimum(numbers, last), (numbers <= last).astype(float))
    start = sites.one_hot(consensus_states(sites, model.fields)[None])[0].astype(float)
    return Fitted(model, model.alphabet or numbered, start)
