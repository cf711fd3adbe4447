import numpy as np

from ccdca_hpc.model import gaps

ROWS = ["A--AA---", "-AAAAAA-", "------A-", "CCCCCCC-", "CCCCCCC-"]
CODES = np.array([["-AC".index(letter) for letter in row] for row in ROWS], np.uint8)


def test_fragments_are_judged_on_the_sites_that_most_fill():
    assert gaps.fragments(CODES == 0, 4 / 7).tolist() == [False, False, True, False, False]


def test_only_long_runs_are_filled():
    missing = gaps.in_long_runs(CODES == 0, 2)
    assert [np.flatnonzero(row).tolist() for row in missing] == [[5, 6, 7], [], [0, 1, 2, 3, 4, 5], [], []]
    filled = gaps.filled_from_columns(CODES, missing, np.array([0, 0, 0, 1.0, 1]))
    assert filled[[0, 2]].tolist() == [[1, 0, 0, 1, 1, 2, 2, 0], [2, 2, 2, 2, 2, 2, 1, 0]]
    assert (filled[~missing] == CODES[~missing]).all()
