import numpy as np
import pytest
from scipy.optimize import isotonic_regression

from ccdca_hpc.scoring.linkage import falling


@pytest.mark.parametrize("bins", range(1, 40, 3))
def test_the_falling_curve_is_the_isotonic_regression(bins):
    rng = np.random.default_rng(bins)
    values, pairs = rng.normal(size=bins) - np.arange(bins) / 5, rng.integers(30, 5000, bins)
    expected = isotonic_regression(values, weights=pairs, increasing=False).x
    assert np.allclose(falling(values, pairs), expected, rtol=0, atol=1e-12)
    assert (np.diff(falling(values, pairs)) <= 0).all()
