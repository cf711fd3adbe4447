"""Weights and the tree: from one matrix of matches while that is small, and from its rows in turn beyond."""

from collections.abc import Callable
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model import clades, matches
from ccdca_hpc.model.clades import Relatives, Tree
from ccdca_hpc.model.planes import Planes
from ccdca_hpc.model.population import Population, enough_matches
from ccdca_hpc.model.ragged import spans
from ccdca_hpc.runtime.runner import Runner

MOST_DENSE_SAMPLES = 8192
"""No stage holds a matrix of more samples than this, except in the published method."""
MARKERS = 16_384
"""The loci at which more samples are compared. An identity near 0.9 then has a standard error of 0.002."""
MOST_LEAVES = 4096
"""Of one UPGMA."""
SHRINKING = 8
GROUPS_TO_A_TASK = 256
COMPARING_TASKS = 768
"""With fewer blocks of samples, the loci are split too. Each task leaves a megabyte."""


def has_dense_matches(samples: int) -> bool:
    return samples <= MOST_DENSE_SAMPLES


def compare_samples(
    runner: Runner, name: str, samples: int, chunks: int, chunk: Callable[[int], Planes], after: list[str]
) -> Callable[[], NDArray[np.float32]]:
    """Count the blocks of the matrix of matches. The result assembles it, for the one step that needs it whole."""
    blocks = matches.sample_blocks(samples)
    groups = spans(chunks, -(-chunks * len(blocks) // max(COMPARING_TASKS, len(blocks))))

    def count(task: int) -> NDArray[np.float32]:
        group, block = divmod(task, len(blocks))
        return matches.count_matches(filter(len, map(chunk, range(chunks)[groups[group]])), *blocks[block])

    def add_up(block: int) -> NDArray[np.float32]:
        return reduce(np.add, (parts[task] for task in range(block, len(parts), len(blocks))))

    parts = runner.map(name, len(groups) * len(blocks), count, after=after, neighbourly=True)
    counts = runner.map(f"{name} sum", len(blocks), add_up, after=[name]) if len(groups) > 1 else parts
    return lambda: matches.assemble(samples, counts)


def relate_many(runner: Runner, markers: Callable[[], Planes], identity: float) -> Callable[[], Population]:
    """Memory grows as the samples do, and time as their square."""

    def transpose() -> tuple[NDArray[np.uint32], int]:
        planes = markers()
        return matches.one_hot(planes, slice(0, planes.samples)), len(planes)

    states, loci = runner.once("markers", transpose)

    def find_relatives(among: NDArray[np.int64], level: int) -> Callable[[], Relatives]:
        rows, enough = spans(len(among), matches.BLOCK_SAMPLES), enough_matches(identity, loci)
        found = runner.map(
            f"relatives {level}",
            len(rows),
            lambda task: Relatives.find(states, among, rows[task], enough),
            settings=identity,
        )
        return lambda: Relatives.concatenate(list(found))

    def tree_of(among: NDArray[np.int64], relatives: Callable[[], Relatives], level: int) -> Tree:
        groups = runner.once(
            f"groups {level}",
            lambda: relatives().groups(max(MOST_LEAVES, len(among) // SHRINKING), MOST_LEAVES // 2),
        )
        batches = spans(len(groups), GROUPS_TO_A_TASK)
        resolved = runner.map(
            f"clades {level}",
            len(batches),
            lambda task: [clades.resolve(states[among[group]]) for group in groups[batches[task]]],
        )
        trees, middles = zip(*(clade for batch in resolved for clade in batch), strict=True)
        typical = among[[group[middle] for group, middle in zip(groups, middles, strict=True)]]
        if len(typical) > MOST_LEAVES:
            top = tree_of(typical, find_relatives(typical, level + 1), level + 1)
        else:
            top = runner.once("trunk", lambda: clades.resolve(states[typical])[0])
        return runner.once(f"graft {level}", lambda: clades.graft(top, groups, trees))

    everyone = np.arange(len(states))
    relatives = find_relatives(everyone, 1)
    tree = tree_of(everyone, relatives, 1)
    return lambda: Population.from_relatives(relatives(), tree, loci)
