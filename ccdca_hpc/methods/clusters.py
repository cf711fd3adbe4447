"""The adaptive cluster expansion at one threshold, strongly penalised, as its authors use it to rank pairs."""

import numpy as np

from ccdca_hpc.ace.expansion import Rules, expand
from ccdca_hpc.ace.problem import Penalty, Problem
from ccdca_hpc.ace.table import ClusterTable, LimitReached
from ccdca_hpc.errors import InputError
from ccdca_hpc.methods.result import PottsFit
from ccdca_hpc.model import compression
from ccdca_hpc.model.alphabet import Alphabet
from ccdca_hpc.model.observations import MISSING, Observations
from ccdca_hpc.model.potts import PottsModel
from ccdca_hpc.model.sites import Sites
from ccdca_hpc.settings.ace import MIN_FREQUENCY, Expanding
from ccdca_hpc.settings.methods import Fitting
from ccdca_hpc.tasks import TaskMap

GAMMA = 1.0
THRESHOLD = 1e-3


def fit_clusters(data: Observations, settings: Fitting, map_tasks: TaskMap) -> PottsFit:
    samples, grouping = data.effective_samples, _group_rare_states(data)
    gamma = settings.coupling_penalty / samples if settings.coupling_penalty else GAMMA
    threshold = THRESHOLD if settings.threshold is None else settings.threshold
    called = data.states != MISSING
    states = np.where(called, grouping.encode(data.states * called), MISSING)
    grouped = Observations.of(compression.sites_of(grouping), states, data.weights)
    problem = Problem(grouped.frequencies(), samples, Penalty(gamma))
    table = ClusterTable(problem, map_tasks=map_tasks)
    table.most_clusters = Expanding.max_clusters
    try:
        expansion = expand(table, threshold, Rules(most_configurations=Expanding.max_configurations))
    except LimitReached:
        raise InputError(
            f"the threshold {threshold:g} needs more than {Expanding.max_clusters:,} clusters; raise --threshold"
        ) from None
    details = {
        "coupling_penalty": gamma * samples,
        "threshold": threshold,
        "clusters": expansion.selected_count,
    }
    model = _ungrouped(problem.listing.model(expansion.parameters), grouping, data.sites)
    warning = f"The entropies of {table.unconverged:,} clusters did not converge; raise the penalty."
    return PottsFit(model, data.single, details, [warning] * bool(table.unconverged), not table.unconverged)


def _group_rare_states(data: Observations) -> Alphabet:
    """Its symbols are the states of the data, and each site's commonest comes first."""
    counts = np.zeros((len(data.sites), int(data.sites.sizes.max())))
    counts[np.arange(counts.shape[1]) < data.sites.sizes[:, None]] = data.single
    symbols = tuple(map(str, range(counts.shape[1])))
    grouping = compression.compress(symbols, counts, compression.kept_by_frequency(counts, MIN_FREQUENCY))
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
