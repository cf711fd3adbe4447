import numpy as np
import pytest
from scipy.cluster.hierarchy import is_valid_linkage, leaves_list, linkage
from scipy.spatial.distance import squareform

from ccdca_hpc.model.clades import upgma
from ccdca_hpc.model.population import Population


def matches_of(seed, samples, loci):
    states = np.random.default_rng(seed).integers(0, 2, (samples, loci))
    return (states[:, None] == states).sum(2).astype(np.float32)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("loci", [1, 4, 12, 300])
def test_each_join_is_of_the_nearest_clades_by_their_mean_distance(seed, loci):
    matches = matches_of(seed, samples := 2 + 2 * seed, loci)
    tree, clades = upgma(matches), np.eye(samples, 2 * samples - 1)
    assert is_valid_linkage(tree)
    unjoined = list(range(samples))
    for node, (left, right, height, size) in enumerate(tree.tolist(), samples):
        shares = clades / clades.sum(0).clip(1)
        means = shares.T @ (loci - matches) @ shares + np.diag(np.full(2 * samples - 1, np.inf))
        assert height == pytest.approx(means[int(left), int(right)])
        assert height == pytest.approx(means[np.ix_(unjoined, unjoined)].min())
        clades[:, node] = clades[:, int(left)] + clades[:, int(right)]
        assert size == clades[:, node].sum()
        unjoined = [*(other for other in unjoined if other not in (left, right)), node]


def test_the_tree_and_its_order_are_scipys():
    rng = np.random.default_rng(0)
    distances = rng.permutation(200 * 199 // 2) * 512.0 + rng.integers(0, 512, 200 * 199 // 2)
    matches, expected = (2.0**24 - squareform(distances)).astype(np.float32), linkage(distances, "average")
    assert np.allclose(upgma(matches), expected, rtol=1e-12)
    assert np.array_equal(Population.from_matches(matches, np.arange(200), 0.9).order, leaves_list(expected))


def test_one_sample_has_no_joins():
    assert upgma(np.ones((1, 1), np.float32)).shape == (0, 4)
