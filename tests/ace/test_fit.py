from dataclasses import astuple

import numpy as np
import pytest

from ccdca_hpc.ace import uncertainty
from ccdca_hpc.ace.errors import ErrorScale
from ccdca_hpc.ace.fit import fit_ace
from ccdca_hpc.ace.problem import Penalty, Problem
from ccdca_hpc.ace.verdict import Judge
from ccdca_hpc.errors import InputError
from ccdca_hpc.kernels.clusters import minimise_whole
from ccdca_hpc.model.frequencies import Frequencies
from ccdca_hpc.settings.ace import Chains, Expanding
from tests.potts_models import exact_frequencies, exact_samples, random_model, sampled_problem

SIZES = [2, 3, 4, 2, 3, 2, 3]


def true_errors(problem, parameters):
    model = problem.listing.take(exact_frequencies(problem.listing.model(parameters)).pair)
    return ErrorScale(problem).measure(parameters, model, 0 * model).estimate


def optimum(problem):
    parameters = np.zeros(len(problem.listing))
    assert minimise_whole(problem.sites.offsets, problem.frequencies.pair, problem.penalty, parameters)
    return parameters


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "options", [{}, {"no_refine": True}, {"threshold": 1.0}, {"threshold": 1.0, "gauge_invariant": True}]
)
def test_a_confirmed_fit_has_true_errors_below_one(seed, options):
    fit = fit_ace(sampled_problem(SIZES, seed, 2000).frequencies, 2000, Expanding(seed=seed, **options))
    assert fit.converged
    assert not fit.warnings
    assert bool(fit.refinement) != options.get("no_refine", False)
    assert true_errors(fit.problem, fit.parameters).worst < fit.errors.high.worst < 1


def test_the_sweep_ends_on_its_last_line():
    fit = fit_ace(sampled_problem(SIZES, 0, 2000).frequencies, 2000, Expanding(no_refine=True))
    assert fit.sweep.lines[-1] == fit.sweep.best.line
    assert fit.sweep.lines[0].threshold == 1


def test_no_draw_is_lucky_enough_to_pass_a_model_just_above_one():
    problem = sampled_problem(SIZES, 1)
    parameters = optimum(problem)
    while true_errors(problem, parameters).worst < 1:
        parameters[np.argmax(problem.listed)] += 0.005
    judge = Judge(problem, Chains())
    found = [judge.test(parameters) for _ in range(20)]
    assert any(measured.errors.estimate.worst < 1 for measured in found)
    assert not any(measured.passed for measured in found)


@pytest.mark.parametrize(
    ("options", "warning"),
    [
        ({"threshold": 1.0, "max_steps": 1}, "raise --max-steps"),
        ({"threshold": 1.0, "no_refine": True}, "leave out --no-refine"),
        ({"max_clusters": 2, "no_refine": True}, "limit of 2 clusters"),
        ({"max_configurations": 6, "no_refine": True}, "were skipped"),
    ],
)
def test_a_fit_that_falls_short_says_so(options, warning):
    fit = fit_ace(sampled_problem(SIZES, 2, 2000).frequencies, 2000, Expanding(**options))
    assert not fit.converged
    assert warning in " ".join(fit.warnings)


def test_refinement_keeps_the_zeros_of_the_l0_penalty():
    fit = fit_ace(sampled_problem(SIZES, 3, 2000).frequencies, 2000, Expanding(sparsity=5e-4, max_steps=5))
    assert np.array_equal(fit.parameters == 0, np.abs(fit.sweep.best.expansion.parameters) < 1e-9)
    assert 0.05 < np.mean(fit.parameters == 0) < 0.9
    assert np.array_equal(np.isnan(fit.error_bars), fit.parameters == 0)


@pytest.mark.parametrize(
    "options", [{"gamma": 0}, {"gaussian_reference": True}, {"threshold": 0, "max_clusters": 3}]
)
def test_settings_that_cannot_work_are_refused(options):
    with pytest.raises(InputError):
        fit_ace(sampled_problem(SIZES, 0, 50).frequencies, 50, Expanding(**options))


def test_error_bars_match_the_spread_over_data_sets(monkeypatch):
    model, samples = random_model([2, 3, 2, 2], 4, scale=0.4), 3000
    problems = [
        Problem(
            Frequencies.of(model.sites, exact_samples(model, samples, seed)), samples, Penalty(1 / samples)
        )
        for seed in range(300)
    ]
    fits = [optimum(problem) for problem in problems]
    exact = uncertainty.hessian_errors(problems[0], fits[0], [0])
    assert exact == pytest.approx(np.std(fits, axis=0), rel=0.2)
    monkeypatch.setattr(uncertainty, "MOST_ENUMERATED", 0)
    assert uncertainty.hessian_errors(problems[0], fits[0], [0]) == pytest.approx(exact, rel=0.05)


def test_two_site_errors_follow_the_supplement():
    problem = sampled_problem([2, 3, 2, 2], 5)
    p = problem.frequencies.pair + 1 / 300
    v, errors = (1 - p) / (300 * p), uncertainty.two_site_errors(problem)
    assert errors[0] ** 2 == pytest.approx(2 * (v[1, 1] + v[0, 0]) + v[:2, [2, 5, 7]].sum())
    assert errors[6] ** 2 == pytest.approx(v[1, 4] + v[0, 4] + v[1, 2] + v[0, 2])


def test_the_penalty_s_curvature_is_the_slope_of_its_gradient():
    problem = sampled_problem([2, 4, 3], 6, gauge_invariant=True)
    hessian = np.zeros((len(problem.listing),) * 2)
    problem.penalty.add_curvature(problem.listing, hessian)
    parameters = np.random.default_rng(0).normal(size=len(hessian))
    assert hessian @ parameters == pytest.approx(problem.penalty.gradient(problem.listing, parameters))
    assert max(astuple(true_errors(problem, optimum(problem)))[::2]) < 1e-3
