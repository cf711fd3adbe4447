"""The cluster kernels against plain statements of their formulas."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp, rel_entr

from ccdca_hpc.ace.construction import larger_clusters
from ccdca_hpc.ace.expansion import Rules, expand
from ccdca_hpc.ace.problem import Penalty, Problem
from ccdca_hpc.ace.table import ClusterTable, LimitReached
from ccdca_hpc.ace.uncertainty import features
from ccdca_hpc.kernels.clusters import minimise_whole, newton_steps
from tests.potts_models import exact_frequencies, random_model, sampled_problem


def plain_minimum(problem, free=None):
    table = features(problem.listing, np.indices(problem.sites.sizes).reshape(len(problem.sites), -1).T)
    free = np.ones(table.shape[1]) if free is None else np.asarray(free, float)

    def objective(parameters):
        log_z, pull = logsumexp(table @ parameters), problem.penalty.gradient(problem.listing, parameters)
        gradient = np.exp(table @ parameters - log_z) @ table - problem.listed + pull
        return log_z + parameters @ (pull / 2 - problem.listed), gradient * free

    found = minimize(objective, np.zeros(len(free)), jac=True, method="BFGS", options={"gtol": 1e-9})
    return found.fun, found.x


@pytest.mark.parametrize("gauge_invariant", [False, True])
@pytest.mark.parametrize("sizes", [[2, 2, 2, 2, 2], [3, 2, 5, 4]])
def test_all_clusters_add_up_to_the_whole_minimum(sizes, gauge_invariant):
    problem = sampled_problem(sizes, 1, gauge_invariant=gauge_invariant)
    entropy, parameters = plain_minimum(problem)
    expansion = expand(ClusterTable(problem), 0, Rules())
    assert expansion.computed == 2 ** len(sizes) - 1
    assert expansion.entropy == pytest.approx(entropy, abs=1e-9)
    assert expansion.parameters == pytest.approx(parameters, abs=1e-4)
    direct = np.zeros(len(parameters))
    assert minimise_whole(problem.sites.offsets, problem.frequencies.pair, problem.penalty, direct)
    assert direct == pytest.approx(parameters, abs=1e-4)


def test_the_gaussian_reference_cancels_in_the_whole_sum():
    problem = sampled_problem([2] * 5, 2)
    plain, around = (expand(ClusterTable(problem, gaussian=on), 0, Rules()) for on in (False, True))
    assert around.entropy == pytest.approx(plain.entropy)
    assert around.parameters == pytest.approx(plain.parameters, abs=1e-5)


def test_two_sites_without_a_penalty_follow_the_closed_form():
    frequencies = exact_frequencies(random_model([3, 4], 3))
    table = ClusterTable(Problem(frequencies, 100, Penalty(0)))
    parameters, p = expand(table, 0, Rules()).parameters, frequencies.pair[:3, 3:]
    assert table.levels[1].entropies[0] == pytest.approx(-rel_entr(p, np.outer(p.sum(1), p.sum(0))).sum())
    assert parameters[5:] == pytest.approx(np.log(p[1:, 1:] * p[0, 0] / p[1:, :1] / p[:1, 1:]).ravel())


def test_the_curvature_is_exact_for_two_sites():
    model = random_model([3, 4], 4)
    problem = Problem(exact_frequencies(model), 100, Penalty(0.01))
    states, probabilities = model.enumerate()
    hessian = np.cov(features(problem.listing, states).T, aweights=probabilities, bias=True)
    problem.penalty.add_curvature(problem.listing, hessian)
    gradient, free = np.random.default_rng(0).normal(size=11), np.ones(11, np.uint8)
    (step,) = newton_steps(model.sites.offsets, problem.frequencies.pair, free, 1e-4, 0.01, gradient[None])
    assert step == pytest.approx(np.linalg.solve(hessian, gradient))


@pytest.mark.parametrize("seed", range(3))
def test_the_l0_penalty_finds_the_best_set_of_couplings(seed):
    problem, cost = sampled_problem([3, 2, 2], seed), 0.004
    fields = [1] * problem.listing.field_count
    best, active = min(
        (plain_minimum(problem, fields + list(chosen))[0] + cost * sum(chosen), chosen)
        for chosen in itertools.product([0, 1], repeat=5)
    )
    sparse = replace(problem, penalty=replace(problem.penalty, sparsity=cost))
    expansion = expand(ClusterTable(sparse), -1, Rules())
    assert 0 < sum(active) < 5
    assert expansion.entropy == pytest.approx(best, abs=1e-8)
    assert (np.abs(expansion.parameters[len(fields) :]) > 1e-9).tolist() == list(map(bool, active))


@pytest.mark.parametrize("size", [2, 3, 4])
@pytest.mark.parametrize("share", [0, 0.2, 0.7])
def test_the_counting_rule_finds_what_trying_every_set_does(size, share):
    rng = np.random.default_rng(size)
    selected = [subset for subset in itertools.combinations(range(9), size) if rng.random() < share]
    for required in range(2, size + 2):
        expected = {
            candidate
            for candidate in itertools.combinations(range(9), size + 1)
            if len(set(itertools.combinations(candidate, size)) & set(selected)) >= required
        }
        found = larger_clusters(np.array(selected, np.int32).reshape(-1, size), 9, required)
        assert sorted(map(tuple, found.tolist())) == sorted(expected)


def test_earlier_thresholds_change_nothing():
    problem = sampled_problem([2, 3, 2, 3, 2, 2], 5)
    table = ClusterTable(problem)
    expand(table, 1e-2, Rules(lax=2))
    expand(table, 1e-5, Rules(lax=2))
    reused, fresh = expand(table, 1e-3, Rules(lax=2)), expand(ClusterTable(problem), 1e-3, Rules(lax=2))
    assert (reused.computed, reused.selected_count) == (fresh.computed, fresh.selected_count)
    assert reused.parameters == pytest.approx(fresh.parameters, abs=1e-12)


def test_contacts_are_selected_at_any_threshold():
    table = ClusterTable(sampled_problem([2] * 5, 6))
    expansion = expand(table, 1.0, Rules(contacts=np.array([[3, 1], [0, 4]])))
    assert sorted(table.levels[1].members[expansion.selected[1]].tolist()) == [[0, 4], [1, 3]]


def test_limits_bind():
    table = ClusterTable(sampled_problem([2] * 5, 7))
    expansion = expand(table, 0, Rules(most_configurations=8))
    assert (expansion.largest, expansion.skipped) == (3, 5)
    table.most_clusters = 14
    with pytest.raises(LimitReached):
        expand(table, 0, Rules())
