"""A Potts model as the table "model" of results.h5, whichever method fitted it."""

import numpy as np

from ccdca_hpc.model.alphabet import Alphabet
from ccdca_hpc.model.potts import PottsModel
from ccdca_hpc.model.sites import Floats, Sites
from ccdca_hpc.store.results import Results, Table

TABLE = "model"


def model_table(model: PottsModel, single: Floats | None = None) -> Table:
    """`single` holds the data's frequency of each state, from which the sampler starts its chains."""
    table = {
        "sizes": model.sites.sizes,
        "fields": model.fields,
        "couplings": model.couplings[model.sites.upper()].astype(np.float32),
    }
    if single is not None:
        table["frequencies"] = single
    if alphabet := model.alphabet:
        table |= {
            "symbols": np.array(alphabet.symbols),
            "state_of": alphabet.state_of,
            "shares": alphabet.shares,
        }
    return table


def stored_model(results: Results) -> PottsModel:
    """The model in the results of `ace` or `contacts`."""
    table = results[TABLE]
    sites = Sites.of(table["sizes"])
    couplings = np.zeros((sites.total, sites.total))
    couplings[sites.upper()] = table["couplings"]
    alphabet = None
    if "symbols" in table:
        alphabet = Alphabet(tuple(table["symbols"].tolist()), table["state_of"], table["shares"])
    return PottsModel(sites, table["fields"], couplings + couplings.T, alphabet)
