"""The inverse of the covariance matrix, which every mean-field method starts from."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import get_lapack_funcs

from ccdca_hpc.errors import InputError
from ccdca_hpc.kernels.counts import mirror
from ccdca_hpc.model.frequencies import Frequencies

SMALLEST_PIVOT = 1e-10


def precision_matrix(frequencies: Frequencies, dtype: type = np.float64) -> NDArray[np.floating]:
    """C⁻¹ over all states but each site's state 0, whose rows and columns are 0."""
    sites, single = frequencies.sites, frequencies.single
    matrix: NDArray[np.floating] = np.empty((sites.total, sites.total), dtype)
    for site in range(len(sites)):
        span = sites.span(site)
        matrix[span] = frequencies.pair[span] - single[span, None] * single
    # Cutting the references loose costs less than copying the rest out and back.
    matrix[sites.starts] = matrix[:, sites.starts] = 0
    matrix[sites.starts, sites.starts] = 1
    factorise, invert = get_lapack_funcs(("potrf", "potri"), (matrix,))
    factor, failed = factorise(matrix.T, lower=True, overwrite_a=True, clean=False)
    if failed or factor.diagonal().min() ** 2 < SMALLEST_PIVOT:
        raise InputError(
            "the covariance matrix is singular, as when a state never occurs or two sites are equal; "
            "raise --pseudocount"
        )
    inverse = invert(factor, lower=True, overwrite_c=True)[0].T
    mirror(inverse)
    inverse[sites.starts, sites.starts] = 0
    return inverse
