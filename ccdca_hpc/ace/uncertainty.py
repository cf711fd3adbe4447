"""Error bars on fields and couplings, from the finite size of the data."""

import numpy as np

from ccdca_hpc.ace.problem import Problem
from ccdca_hpc.model.listing import Listing
from ccdca_hpc.model.sites import Floats, Integers
from ccdca_hpc.sampling.chains import CHAINS, Batch, Sampler, independent_states
from ccdca_hpc.sampling.mixing import Mixing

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


def hessian_errors(problem: Problem, parameters: Floats, moments: Floats) -> Floats:
    """δ = √(χ⁻¹ / B) on the diagonal: Eq. 16 of that supplement, with the penalty's curvature added to χ.

    `moments` holds the model's mean product of every two entries of the listing. Couplings that the L0
    penalty set to zero get NaN.
    """
    from scipy.linalg import lapack

    means = moments.diagonal().copy()
    hessian = moments - np.outer(means, means)
    problem.penalty.add_curvature(problem.listing, hessian)
    free = (parameters != 0) | (not problem.penalty.sparsity)
    factor, failed = lapack.dpotrf(hessian[np.ix_(free, free)].T, overwrite_a=True)
    errors = np.full(len(free), np.nan)
    if not failed:
        inverse, _ = lapack.dtrtri(factor, overwrite_c=True)
        errors[free] = np.sqrt(np.einsum("ij,ij->i", inverse, inverse) / problem.samples)
    return errors


def can_enumerate(listing: Listing) -> bool:
    return bool(listing.sites.sizes.prod(dtype=float) <= MOST_ENUMERATED)


def features(listing: Listing, states: Integers) -> Floats:
    """Samples × entries of the listing: 1 where the sample has the entry's states."""
    coded = listing.sites.one_hot(states)
    return np.asarray(coded[:, listing.cells[0]] * coded[:, listing.cells[1]], float)


def exact_moments(listing: Listing, parameters: Floats) -> Floats:
    states, probabilities = listing.model(parameters).enumerate()
    weighted = features(listing, states) * np.sqrt(probabilities)[:, None]
    return weighted.T @ weighted


def sampled_moments(problem: Problem, sampler: Sampler, mixing: Mixing, seed: list[int]) -> Floats:
    samples = np.clip(SAMPLES_PER_DATUM * problem.samples, FEWEST_SAMPLES, MOST_SAMPLES)
    batch = Batch(sampler, independent_states(problem.sites, problem.frequencies.single, seed), seed)
    batch.burn_in(mixing.burn_in)
    return batch.moments(8 * int(samples // (8 * CHAINS)), min(mixing.spacing, 16))
