import numpy as np
import pytest

from ccdca_hpc.runtime import journal, stacking
from tests.runtime.jobs import job_in, under_mpi


def stack(folder, words):
    made = []

    def make(rows):
        made.append(rows)
        return [words[rows], np.arange(len(words))[rows]]

    with job_in(folder, threads=2) as runner:
        stacked, columns = stacking.stack_rows(runner, "stack", words.shape, make, [])
        assert np.array_equal(*columns(), np.arange(len(words)))
    return stacked, made


@pytest.fixture(autouse=True)
def small_tasks(monkeypatch):
    monkeypatch.setattr(stacking, "TASK_BYTES", journal.PAGE)


@pytest.mark.parametrize(
    "shape", [(1, 1), (8192, 1), (8193, 1), (1000, 47), (512, 64), (3, 8191), (2, 30_000)]
)
def test_rows_are_whole_wherever_pages_end(tmp_path, shape):
    words = np.random.default_rng(0).integers(0, 2**64, shape, np.uint64)
    stacked, made = stack(tmp_path, words)
    assert len(made) == -(-words.nbytes // journal.PAGE)
    assert np.array_equal(stacked, words)
    assert not stacked.flags.writeable
    again, made = stack(tmp_path, words)
    assert (np.array_equal(again, words), made) == (True, [])


def test_a_huge_array_needs_no_more_mappings(tmp_path, monkeypatch):
    monkeypatch.setattr(stacking, "MOST_TASKS", 3)
    words = np.arange(470_000, dtype=np.uint64).reshape(-1, 47)
    stacked, made = stack(tmp_path, words)
    assert (np.array_equal(stacked, words), len(made)) == (True, 3)


def test_a_damaged_page_is_made_again(tmp_path):
    words = np.arange(47_000, dtype=np.uint64).reshape(-1, 47)
    stack(tmp_path, words)
    (path,) = tmp_path.glob("*/*.tasks")
    record, data = list(journal.scan(path))[2], bytearray(path.read_bytes())
    data[record.offset + record.size - 9] ^= 1
    path.write_bytes(data)
    stacked, made = stack(tmp_path, words)
    assert (np.array_equal(stacked, words), len(made)) == (True, 1)


def test_every_rank_sees_the_rows_of_the_others(tmp_path):
    under_mpi(
        tmp_path,
        """
        import numpy as np
        from ccdca_hpc.runtime.stacking import stack_rows
        words = np.arange(47 * 30_000, dtype=np.uint64).reshape(-1, 47)
        assert np.array_equal(stack_rows(runner, "stack", words.shape, lambda rows: [words[rows]], [])[0], words)
        """,
    )
