import numpy as np
import pytest
from scipy.linalg import helmert
from scipy.optimize import minimize
from scipy.special import log_softmax

from ccdca_hpc.kernels.genome import to_strips
from ccdca_hpc.model.planes import MISSING
from ccdca_hpc.pairs.patterns import Patterns, column_hashes
from ccdca_hpc.pairs.tiles import compute_tiles, plan_tiles
from ccdca_hpc.plm.dual import DualProblem
from ccdca_hpc.plm.readout import called_alleles
from ccdca_hpc.scoring.coupling import Coupling
from tests.helpers import random_genotypes


def one_hot(states):
    return (
        (states.T[:, :, None] == np.array([0, 1, 2, 3, MISSING])).reshape(states.shape[1], -1).astype(float)
    )


def direct_fit(states, locus, q, weights, field_penalty, coupling_penalty):
    """The optimum over the couplings themselves."""
    x = np.c_[np.ones(states.shape[1]), one_hot(np.delete(states, locus, 0))]
    y = states[locus][:, None] == np.arange(q)
    w = (weights * y.any(1) / weights.sum())[:, None]
    penalty = np.r_[field_penalty, np.full(x.shape[1] - 1, coupling_penalty)][:, None]

    def objective(flat):
        theta = flat.reshape(-1, q)
        log_p = log_softmax(x @ theta, axis=1)
        gradient = x.T @ (w * (np.exp(log_p) - y)) + 2 * penalty * theta
        return (penalty * theta**2).sum() - (w * y * log_p).sum(), gradient.ravel()

    best = minimize(
        objective, np.zeros(x.shape[1] * q), jac=True, method="L-BFGS-B", options={"ftol": 0, "gtol": 1e-9}
    )
    return best.x.reshape(-1, q)[1:], x[:, 1:]


def prepared(samples, penalty):
    rng = np.random.default_rng(samples)
    genotypes, states = random_genotypes(rng, samples, 40)
    weights, x = rng.uniform(0.1, 1, samples), one_hot(states)
    return genotypes, states, weights, DualProblem.prepare(x @ x.T, weights, penalty / 100, penalty / 2)


@pytest.mark.parametrize(("samples", "penalty"), [(33, 0.003), (150, 0.1), (400, 2)])
def test_the_dual_fit_is_the_direct_fit(simd, samples, penalty):
    genotypes, states, weights, problem = prepared(samples, penalty)
    for q in (2, 3, 4):
        loci = np.flatnonzero(genotypes.planes.alleles == q)[:2]
        fit = problem.fit(states[loci], q, 1e-3, 500)
        assert fit.converged.all()
        for locus, alpha in zip(loci, fit.alpha, strict=True):
            exact, x = direct_fit(states, locus, q, weights, penalty / 100, penalty / 2)
            assert np.linalg.norm(x.T @ alpha.T @ helmert(q) - exact) < 3e-3 * np.linalg.norm(exact)


def test_a_locus_cut_short_is_not_converged():
    genotypes, states, _, problem = prepared(150, 0.1)
    assert not problem.fit(states[genotypes.planes.alleles == 2], 2, 1e-3, 1).converged.any()


def test_coupling_tiles(simd):
    rng = np.random.default_rng(0)
    genotypes, states = random_genotypes(rng, 70, 200)
    planes = genotypes.planes
    patterns = Patterns.find(genotypes, column_hashes(genotypes))
    alpha = [rng.normal(size=(q - 1, 70)).astype(np.float32) for q in planes.alleles]

    def batches(block):
        strips = to_strips(np.stack([alpha[locus] for locus in patterns.loci(block)], 1))
        return [np.ascontiguousarray(strips[:, [n]]) for n in range(strips.shape[1])]

    def block_of(i, j):
        return helmert(planes.alleles[i]).T @ alpha[i] @ (states[j][:, None] == np.arange(planes.alleles[j]))

    for task in plan_tiles(patterns.blocks, 1):
        for rows, columns, values in compute_tiles(Coupling(planes, patterns, called_alleles, batches), task):
            for _ in range(30):
                row, column = rng.integers(rows.stop - rows.start), rng.integers(columns.stop - columns.start)
                i, j = patterns.loci(rows)[row], patterns.loci(columns)[column]
                block = (block_of(i, j) + block_of(j, i).T) / 2
                centred = block - block.mean(0) - block.mean(1, keepdims=True) + block.mean()
                assert values[row, column] == pytest.approx(np.linalg.norm(centred), abs=1e-4)


@pytest.mark.parametrize("states", [2, 3, 5, 64])
def test_the_contrasts_are_helmerts(states):
    assert np.array_equal(called_alleles(states).levels[:, :-1], helmert(states))
