"""The adaptive cluster expansion as a way to rank pairs: strongly penalised, and without Monte Carlo."""

from contextlib import suppress

import numpy as np

from ccdca_hpc.ace.expansion import Expansion, Rules, expand
from ccdca_hpc.ace.problem import Penalty, Problem
from ccdca_hpc.ace.table import ClusterTable, LimitReached
from ccdca_hpc.errors import InputError
from ccdca_hpc.methods.result import PottsFit
from ccdca_hpc.model import compression
from ccdca_hpc.model.alphabet import Alphabet
from ccdca_hpc.model.observations import MISSING, Observations
from ccdca_hpc.model.potts import PottsModel
from ccdca_hpc.model.sites import Sites
from ccdca_hpc.settings.ace import GROUP_BELOW, Expanding
from ccdca_hpc.settings.methods import Fitting
from ccdca_hpc.tasks import TaskMap

GAMMA = 0.05
THRESHOLDS = 10 ** np.arange(0, -3.1, -0.25)
CHEAP_CLUSTERS = 20_000


def fit_clusters(data: Observations, settings: Fitting, map_tasks: TaskMap) -> PottsFit:
    samples, grouping = data.effective_samples, _group_rare_states(data)
    gamma = settings.coupling_penalty / samples if settings.coupling_penalty else GAMMA
    called = data.states != MISSING
    states = np.where(called, grouping.encode(data.states * called), MISSING)
    grouped = Observations.of(compression.sites_of(grouping), states, data.weights)
    problem = Problem(grouped.frequencies(), samples, Penalty(gamma))
    table = ClusterTable(problem, map_tasks=map_tasks)
    expansion = _expand(table, settings.threshold)
    model = problem.listing.model(expansion.parameters)
    details = {
        "coupling_penalty": gamma * samples,
        "threshold": expansion.threshold,
        "clusters": expansion.selected_count,
    }
    warning = f"The entropies of {table.unconverged:,} clusters did not converge; raise the penalty."
    warnings = [warning] if table.unconverged else []
    return PottsFit(
        _ungrouped(model, grouping, data.sites), data.single, details, warnings, not warnings, model
    )


def _expand(table: ClusterTable, threshold: float | None) -> Expansion:
    """At the given threshold, or else at the lowest that needs few clusters of three sites or more."""
    table.most_clusters = CHEAP_CLUSTERS if threshold is None else Expanding.max_clusters
    found = None
    with suppress(LimitReached):
        for tried in THRESHOLDS.tolist() if threshold is None else [threshold]:
            found = expand(table, tried, Rules(most_configurations=Expanding.max_configurations))
    if found is None:
        raise InputError(f"ACE needs more than {table.most_clusters:,} clusters; give a higher --threshold")
    return found


def _group_rare_states(data: Observations) -> Alphabet:
    """Its symbols are the states of the data, and each site's commonest comes first."""
    counts = np.zeros((len(data.sites), int(data.sites.sizes.max())))
    counts[np.arange(counts.shape[1]) < data.sites.sizes[:, None]] = data.single
    symbols = tuple(map(str, range(counts.shape[1])))
    grouping = compression.compress(symbols, counts, compression.kept_by_frequency(counts, GROUP_BELOW))
    return compression.with_references_first(
        grouping, grouping.state_of[np.arange(len(counts)), counts.argmax(1)]
    )


def _ungrouped(model: PottsModel, grouping: Alphabet, sites: Sites) -> PottsModel:
    """Each member of a grouped state takes its couplings, and its own share of the field's weight."""
    member = sites.site_of, np.arange(sites.total) - sites.starts[sites.site_of]
    index = model.sites.starts[sites.site_of] + grouping.state_of[member]
    shares = grouping.shares[member]
    shares /= np.bincount(index, shares)[index]
    return PottsModel(sites, model.fields[index] + np.log(shares), model.couplings[index].take(index, 1))
