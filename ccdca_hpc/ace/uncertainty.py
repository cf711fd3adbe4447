"""Error bars on fields and couplings, from the finite size of the data."""

import numpy as np

from ccdca_hpc.ace.problem import Problem
from ccdca_hpc.model.listing import Listing
from ccdca_hpc.model.sites import Floats, Integers
from ccdca_hpc.sampling.chains import CHAINS, Batches, Sampler, independent_states
from ccdca_hpc.sampling.mixing import check_mixing
from ccdca_hpc.sampling.tables import Digits
from ccdca_hpc.tasks import in_turn

MOST_ENUMERATED = 4096
SAMPLES_PER_DATUM = 10
FEWEST_SAMPLES, MOST_SAMPLES = 32_768, 2_000_000


def two_site_errors(problem: Problem) -> Floats:
    """Eqs. 18 and 19 of the supplement to Barton et al. 2016, with v(p) = (1 − p)/(B p) at p + 1/B:

    δJ_ij(a,b)² = v_ij(a,b) + v_ij(c,b) + v_ij(a,c) + v_ij(c,c), where c is the reference state
    δh_i(a)² = |N − 2| (v_i(a) + v_i(c)) + Σ_{j≠i} (v_ij(a,c) + v_ij(c,c))
    """
    sites, listing, samples = problem.sites, problem.listing, problem.samples
    p = (problem.frequencies.pair.clip(0) + 1 / samples).clip(max=1)
    v = (1 - p) / (samples * p)
    reference = sites.starts[sites.site_of]
    single = v.diagonal().copy()
    v[sites.same_site()] = 0
    fields = abs(len(sites) - 2) * single + v[:, sites.starts].sum(axis=1)
    v += v[reference]
    v += v[:, reference]
    np.fill_diagonal(v, fields + fields[reference])
    return np.sqrt(listing.take(v))


def hessian_errors(problem: Problem, parameters: Floats, seed: list[int]) -> Floats:
    """δ = √(χ⁻¹ / B) on the diagonal: Eq. 16 of that supplement.

    Couplings that the L0 penalty set to zero are held there, and get NaN.
    """
    from scipy.linalg import lapack  # inverts in place

    hessian = hessian_at(problem, parameters, seed)
    held = np.flatnonzero((parameters == 0) & bool(problem.penalty.sparsity))
    hessian[held], hessian[:, held], hessian[held, held] = 0, 0, 1
    factor, singular = lapack.dpotrf(hessian.T, overwrite_a=True)
    if singular:
        return np.full(len(hessian), np.nan)
    errors = np.sqrt(lapack.dpotri(factor, overwrite_c=True)[0].diagonal() / problem.samples)
    errors[held] = np.nan
    return errors


def hessian_at(problem: Problem, parameters: Floats, seed: list[int]) -> Floats:
    """χ: the model's covariance of the listing's entries, plus the penalty's curvature."""
    hessian = _moments(problem, parameters, seed)
    hessian -= np.outer(hessian.diagonal(), hessian.diagonal())
    problem.penalty.add_curvature(problem.listing, hessian)
    return hessian


def features(listing: Listing, states: Integers) -> Floats:
    """Samples × entries of the listing: 1 where the sample has the entry's states."""
    coded = listing.sites.one_hot(states, bool)
    return (coded[:, listing.cells[0]] * coded[:, listing.cells[1]]).astype(float)


def _moments(problem: Problem, parameters: Floats, seed: list[int]) -> Floats:
    """The model's mean product of every two entries, by enumeration or else by Monte Carlo."""
    listing, single = problem.listing, problem.frequencies.single
    if listing.sites.sizes.prod(dtype=float) <= MOST_ENUMERATED:
        states, probabilities = listing.model(parameters).enumerate()
        weighted = features(listing, states) * np.sqrt(probabilities)[:, None]
        return weighted.T @ weighted
    sampler = Sampler.of(Digits.of(listing), parameters)
    mixing = check_mixing(sampler, single, seed, in_turn, most_sweeps=256)
    samples = np.clip(SAMPLES_PER_DATUM * problem.samples, FEWEST_SAMPLES, MOST_SAMPLES)
    batch = Batches(sampler, independent_states(problem.sites, single, seed, range(1)), seed, range(1))
    batch.burn_in(mixing.burn_in)
    return batch.moments(8 * int(samples // (8 * CHAINS)), min(mixing.spacing, 16))
