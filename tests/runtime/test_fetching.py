import mmap
import sys
from pathlib import Path

import numpy as np
import pytest

from ccdca_hpc.runtime import fetching
from ccdca_hpc.runtime.world import World
from tests.helpers import execute, launcher, tables_of


def rank_of_three(rank):
    world = World()
    world.nodes, world.ranks_on_node, world.rank = np.array([0, 1, 0, 1, 0, 1]), 3, rank
    return world


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_ranks_of_a_node_fetch_every_page_between_them():
    def resident():
        return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE

    content, before = np.frombuffer(mmap.mmap(-1, 96 << 20), np.uint8), resident()
    for share, rank in enumerate((1, 3, 5), 1):
        fetching.fetch(rank_of_three(rank), np.split(content, 12), lambda part: [part]).join()
        assert resident() - before == pytest.approx(share * content.nbytes / 3, abs=8 << 20)


def test_no_more_is_fetched_than_a_node_can_keep(monkeypatch):
    monkeypatch.setattr(fetching, "MOST_BYTES", 6000)
    loaded = []
    fetching.fetch(
        rank_of_three(2), range(99), lambda n: loaded.append(n) or [np.zeros(1000, np.uint8)]
    ).join()
    assert loaded == [1, 4]


def test_two_nodes_fetch_the_fit_and_give_the_same_tables(small_input, undisturbed, tmp_path):
    script = """
import os, numpy as np
from ccdca_hpc import cli
from ccdca_hpc.runtime import fetching, world
joined, fetch = world.join_world(), fetching.fetch
joined.nodes, joined.ranks_on_node = np.arange(2), 1
fetching.fetch = lambda *given: fetch(*given).join() or os.write(2, f"{given[2].__name__}\\n".encode())
cli.main()
"""
    done = execute(
        [*launcher(2), sys.executable, "-c", script, "run", *map(str, small_input), "-o", tmp_path]
    )
    assert done.stderr.count("alpha\n") == 2
    assert "Traceback" not in done.stderr
    assert tables_of(tmp_path) == tables_of(undisturbed)
