"""The methods that need only frequencies."""

import numpy as np

from ccdca_hpc.meanfield import ising, potts
from ccdca_hpc.meanfield.precision import precision_matrix
from ccdca_hpc.methods.result import PottsFit
from ccdca_hpc.model.observations import Observations
from ccdca_hpc.settings.methods import Fitting
from ccdca_hpc.tasks import TaskMap

PUBLISHED_PSEUDOCOUNT = 0.5
SINGLE_PRECISION_STATES, SINGLE_PRECISION_PSEUDOCOUNT = 2000, 0.1
"""From both of these on, the inverse is worth halving in time and well enough conditioned for it."""


def default_pseudocount(data: Observations, method: str) -> float:
    """Two-state sites have few parameters, so their pseudocount can fade as the samples outnumber the sites."""
    if method == "mi":
        return 1 / (1 + data.effective_samples)
    if method == "gaussian" or data.sites.sizes.mean() >= 3:
        return PUBLISHED_PSEUDOCOUNT
    return min(PUBLISHED_PSEUDOCOUNT, len(data.sites) / (len(data.sites) + data.effective_samples))


def fit_closed_form(data: Observations, settings: Fitting, map_tasks: TaskMap) -> PottsFit:
    method = settings.method
    share = default_pseudocount(data, method) if settings.pseudocount is None else settings.pseudocount
    frequencies = data.frequencies().with_pseudocount(share, in_place=True)
    single, details = frequencies.single.copy(), {"pseudocount": share}
    if method == "mi":
        return PottsFit(potts.independent_pairs(frequencies), single, details)

    rough = data.sites.total >= SINGLE_PRECISION_STATES and share >= SINGLE_PRECISION_PSEUDOCOUNT
    (stored,) = map_tasks(
        "invert", 1, lambda _: precision_matrix(frequencies, np.float32 if rough else np.float64)
    )
    if method in ("mean-field", "gaussian"):
        form = potts.gaussian if method == "gaussian" else potts.naive_mean_field
        return PottsFit(form(data.sites, single, stored), single, details)
    model, unsolved = (ising.tap if method == "tap" else ising.bethe)(frequencies, stored.astype(np.float64))
    warning = (
        f"The equation of --method {method} has no solution for {unsolved:,} pairs, whose couplings are only "
        "rough; choose plm."
    )
    return PottsFit(model, single, details | {"unsolved_pairs": unsolved}, [warning] if unsolved else [])
