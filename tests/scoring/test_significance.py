import numpy as np
import pytest

from ccdca_hpc.scoring.significance import q_values


def descending(values):
    return -np.sort(-values)


def test_a_pareto_null_is_reported_in_one_run_of_twenty():
    rng = np.random.default_rng(0)
    reported = [q_values(descending(1 + rng.pareto(6, 2000)))[0] <= 0.05 for _ in range(1000)]
    assert np.mean(reported) == pytest.approx(0.05, abs=0.02)


@pytest.mark.parametrize("null", ["exponential", "lognormal", "normal"])
def test_lighter_tails_are_reported_less(null):
    rng = np.random.default_rng(1)
    runs = [q_values(descending(np.abs(getattr(rng, null)(size=5000))))[0] <= 0.05 for _ in range(100)]
    assert sum(runs) <= 5


def test_many_real_findings_do_not_hide_each_other():
    rng = np.random.default_rng(2)
    scores = np.r_[descending(rng.uniform(8, 16, 70)), descending(1 + rng.pareto(6, 5000))]
    q = q_values(scores)
    assert (q[:70] <= 0.05).all()
    assert (q <= 0.05).sum() <= 80
    assert (np.diff(q) >= 0).all()


def test_copies_of_a_finding_are_no_further_evidence():
    scores = descending(1 + np.random.default_rng(3).pareto(6, 2000))
    assert np.array_equal(q_values(scores.repeat(30)), q_values(scores).repeat(30))


def test_too_few_findings_are_never_significant():
    assert q_values(np.array([100.0, 1.0, 0.9, 0.0])).tolist() == [1, 1, 1, 1]
    assert len(q_values(np.zeros(0))) == 0
