import numpy as np
import pytest

from ccdca_hpc.model import compression

COUNTS = np.array([[3.0, 60, 0, 35, 2], [0, 0, 100, 0, 0], [25, 25, 25, 25, 0]])


def test_rare_symbols_share_a_state():
    alphabet = compression.compress(tuple("-ACGT"), COUNTS, compression.kept_by_frequency(COUNTS, 0.05))
    assert alphabet.state_of.tolist() == [[0, 1, 0, 2, 0], [0, 0, 1, 0, 0], [0, 1, 2, 3, 3]]
    assert alphabet.shares[0] == pytest.approx(np.array([3, 5.2, 0.2, 5.2, 2]) / 5.2)
    assert compression.state_frequencies(alphabet, COUNTS)[:5] == pytest.approx([0.05, 0.6, 0.35, 0, 1])
    moved = compression.with_references_first(alphabet, np.array([2, 1, 0]))
    assert moved.state_of[0].tolist() == [1, 2, 1, 0, 1]


@pytest.mark.parametrize(
    ("share", "kept"), [(0, [1, 1, 1]), (0.7, [1, 1, 2]), (0.9, [2, 1, 3]), (1, [3, 1, 3])]
)
def test_the_fewest_states_that_hold_a_share_of_the_entropy(share, kept):
    assert compression.kept_by_entropy(COUNTS, share).tolist() == kept
