"""Energies of sequences of symbols, and of their mutations."""

import numpy as np

from ccdca_hpc.model.alphabet import Alphabet
from ccdca_hpc.model.potts import PottsModel
from ccdca_hpc.model.sites import Floats, Integers


def _share_energies(alphabet: Alphabet) -> Floats:
    """−ln share: a symbol has only its part of a grouped state's probability (Barton et al. 2016)."""
    with np.errstate(divide="ignore"):
        return -np.log(alphabet.shares)


def sequence_energies(model: PottsModel, alphabet: Alphabet, codes: Integers) -> Floats:
    """−ln P + a constant, for samples × sites of indices into the symbols."""
    energies = model.energies(alphabet.encode(codes))
    for site_energies, column in zip(_share_energies(alphabet), codes.T, strict=True):
        energies += site_energies[column]
    return energies


def mutation_energies(model: PottsModel, alphabet: Alphabet, codes: Integers) -> Floats:
    """Sites × symbols: the change in one sequence's energy when a site takes a symbol."""
    fields = model.local_fields(alphabet.encode(codes[None]))[0]
    energies = _share_energies(alphabet) - fields[alphabet.state_of + model.sites.starts[:, None]]
    return energies - energies[np.arange(len(codes)), codes, None]
