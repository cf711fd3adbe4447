import numpy as np
import pytest

from ccdca_hpc.ace import groups
from ccdca_hpc.ace.grouping import connect
from ccdca_hpc.ace.groups import Carriers, fit_group
from ccdca_hpc.ace.permutation import permute_within_lineages
from ccdca_hpc.tasks import in_turn


def chain(rng, samples, sites, flip=0.15):
    """Each site copies the one before, so only neighbours are coupled: by 2 ln((1 − flip)/flip)."""
    changes = rng.random((samples, sites)) < np.r_[0.5, [flip] * (sites - 1)]
    return (changes.cumsum(axis=1) % 2).astype(np.uint8)


def unrelated(states):
    return Carriers(states, np.ones(len(states)), np.arange(len(states)))


def fitted(carriers):
    return fit_group(carriers, np.zeros((2 * carriers.states.shape[1],) * 2), 0)


def test_findings_connect_through_one_block():
    same_block, correlation = np.eye(9, dtype=bool), np.eye(9)
    for i, j, r in ((1, 2, -0.9), (3, 4, 0.5), (5, 6, 0.1)):
        same_block[i, j] = same_block[j, i] = True
        correlation[i, j] = correlation[j, i] = r
    findings = np.array([[0, 1], [2, 3], [6, 7], [4, 5], [0, 8]])
    found = connect(findings, same_block, correlation, largest=5)
    assert [found.loci[found.sites(group)].tolist() for group in range(len(found))] == [
        [0, 1, 3, 4, 5],
        [6, 7],
    ]
    assert (found.site_of[2], found.sign[2], found.site_of[8]) == (found.site_of[1], -1, -1)


def test_the_ends_of_a_chain_are_within_two_error_bars_of_zero():
    fits = [fitted(unrelated(chain(np.random.default_rng(seed), 400, 3))) for seed in range(100)]
    couplings, errors = np.array([(fit.couplings, fit.errors) for fit in fits]).transpose(1, 0, 2)
    covered = np.abs(couplings - 2 * np.log(0.85 / 0.15) * np.array([1, 0, 1])) < 2 * errors
    assert (covered.mean(axis=0) >= 0.9).all()
    assert errors.mean(axis=0) == pytest.approx(couplings.std(axis=0), rel=0.25)


def test_copies_within_lineages_do_not_shrink_error_bars():
    states = chain(np.random.default_rng(0), 200, 3)
    copied = Carriers(states.repeat(10, axis=0), np.full(2000, 0.1), np.arange(200).repeat(10))
    assert (fitted(copied).errors > 0.9 * fitted(unrelated(states)).errors).all()


def test_monte_carlo_agrees_with_the_exact_fit(monkeypatch):
    carriers = unrelated(chain(np.random.default_rng(1), 300, 8))
    exact = fitted(carriers)
    monkeypatch.setattr(groups, "LARGEST_EXACT", 0)
    sampled = fitted(carriers)
    assert sampled.converged
    assert (np.abs(sampled.couplings - exact.couplings) < 0.5 * exact.errors).all()


def test_a_chain_stands_out_and_shared_ancestry_does_not():
    rng, lineage = np.random.default_rng(2), np.arange(20).repeat(30)
    inherited = (rng.integers(2, size=20)[lineage, None] ^ (rng.random((600, 3)) < 0.05)).astype(np.uint8)
    carriers = Carriers(np.hstack([chain(rng, 600, 3), inherited]), np.ones(600), lineage)
    tested = permute_within_lineages(carriers, [np.arange(3), np.arange(3, 6)], in_turn)
    assert abs(tested.entropies[1]) > abs(tested.entropies[0])
    assert tested.p[0] <= 0.05 < tested.p[1]
