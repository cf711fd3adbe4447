import numpy as np
import pytest

from ccdca_hpc.model.carriers import pack_rows
from ccdca_hpc.screen.hashing import Buckets, CarrierSets, Hasher, rounds_needed


@pytest.mark.parametrize(("frequency", "opposite"), [(0.02, False), (0.3, False), (0.3, True), (0.5, True)])
def test_a_hash_agrees_as_often_as_the_weighted_jaccard_index(frequency, opposite):
    rng = np.random.default_rng(0)
    weights, x = 1 / rng.integers(1, 20, 500), rng.random(500) < frequency
    y = np.where(rng.random(500) < 0.3, rng.random(500) < frequency, x)
    bits = pack_rows(np.stack([x, y ^ opposite]))
    hasher = Hasher(bits, weights, CarrierSets.of(bits, weights, np.arange(2)))
    first, second = hasher.closest_sets(np.array([0]), np.array([1]))
    sides = [(x, y), (~x, ~y)] if frequency == 0.5 else [(x, y)]
    jaccard = max(weights[a & b].sum() / weights[a | b].sum() for a, b in sides)
    assert hasher.similarity(first, second) == pytest.approx(jaccard)
    keys = np.array([hasher.keys(2, [seed]) for seed in range(1500)])
    agreement = (keys[:, :, first[0]] == keys[:, :, second[0]]).mean(0)
    assert agreement == pytest.approx([jaccard, jaccard**2], abs=0.04)


def test_buckets_give_each_colliding_pair_once():
    keys = np.random.default_rng(0).integers(40, size=100).astype(np.uint64)
    found = np.hstack([np.stack(batch) for batch in Buckets(keys).batches(17)]).T
    assert sorted(found.tolist()) == np.argwhere(np.triu(keys == keys[:, None], 1)).tolist()


def test_rounds_needed():
    assert rounds_needed(np.array([0.5]), 1, 0.9, 100) == 4
    assert rounds_needed(np.array([0.9, 0.0]), 2, 0.9, 100) is None
