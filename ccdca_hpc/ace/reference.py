"""The Gaussian model as the point around which binary variables are expanded."""

import numpy as np

from ccdca_hpc.ace.problem import Problem
from ccdca_hpc.model.sites import Floats, Integers


def gaussian_reference(problem: Problem, members: Integers) -> tuple[Floats, Floats]:
    """S0, and h0 and J0 as one row, for each of clusters × sites (Cocco and Monasson 2012).

    With v = p(1 − p), the correlation matrix has eigenvalues m and eigenvectors U, and
    n = (m − γ + √((m − γ)² + 4γ)) / 2. Then

    S0 = ½ Σ (ln n + 1 − n)
    J0_ij = Σ_k U_ik U_jk (1 − 1/n_k) / √(v_i v_j)
    h0_i = Σ_{j≠i} J0_ij (c_ij (p_i − ½) / v_i − p_j)
    """
    states, gamma = problem.sites.starts[members] + 1, problem.penalty.couplings
    p = problem.frequencies.single[states]
    connected = problem.frequencies.pair[states[:, :, None], states[:, None]] - p[:, :, None] * p[:, None]
    variances = p * (1 - p)
    scales = np.sqrt(variances[:, :, None] * variances[:, None])
    m, vectors = np.linalg.eigh(connected / scales)
    n = (m - gamma + np.sqrt((m - gamma) ** 2 + 4 * gamma)) / 2
    couplings = (vectors * (1 - 1 / n)[:, None]) @ vectors.mT / scales * (1 - np.eye(members.shape[1]))
    fields = (couplings * (connected * ((p - 0.5) / variances)[:, :, None] - p[:, None])).sum(axis=2)
    first, second = np.triu_indices(members.shape[1], 1)
    return (np.log(n) + 1 - n).sum(axis=1) / 2, np.hstack([fields, couplings[:, first, second]])
