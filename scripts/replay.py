"""Replays the tasks of a run on ranks that are not there.

Each rank has one core. When it is idle it takes the next task of the stage whose turn it is, from the real backlog.
It waits for what the task reads and writes, in turn with the others of its node.
"""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np

from ccdca_hpc.runtime.journal import OPEN_FILES
from ccdca_hpc.runtime.schedule import ROUND_SECONDS, Backlog

NODE_RANKS = 32
NODE_BYTES_PER_SECOND = 2e9
"""Assumed, each way between a node and the file system. A node does not read what it wrote itself."""


@dataclass(frozen=True)
class Cluster:
    """All assumed."""

    barrier_seconds: float = 0.03
    """A round to deal a stage's tasks, and one to learn that their results are on disk."""
    round_seconds: float = ROUND_SECONDS
    opening_seconds: float = 0.0
    """Of another rank's journal."""
    bytes_per_second: float = 64e9
    """Each way, for all nodes together."""
    core_speed: float = 1.0
    """Against the core on which the tasks were timed."""


@dataclass(frozen=True)
class Stage:
    name: str
    follows: list[int]
    turn: int
    neighbourly: bool
    seconds: np.ndarray
    sizes: np.ndarray
    """Both by task."""
    needs: Callable[[int], dict[Hashable, float]]
    """The bytes of each piece that a task reads. A node reads a piece once."""
    records: float
    """How many a task loads."""
    is_read_by_all: bool
    """Before any stage that follows it can start."""
    is_fetched: bool
    """By every node, in the background, as one piece that has the stage's name."""
    fetches: Callable[[np.ndarray, int], dict[Hashable, float]] | None = None
    """What a node starts to read in the background as the stage begins, given each rank's node and its own."""


class Replay:
    def __init__(self, stages: list[Stage], ranks: int, cluster: Cluster) -> None:
        self.cluster, self.opening = cluster, cluster.opening_seconds * max(0, 1 - OPEN_FILES / ranks)
        self.stages, self.ranks, self.nodes = stages, ranks, np.arange(ranks) // NODE_RANKS
        self.node_count = self.nodes[-1] + 1
        self.rate = min(NODE_BYTES_PER_SECOND, cluster.bytes_per_second / self.node_count)
        self.began, self.ended = {}, {}
        """By the stage's number."""
        self._backlogs = [Backlog(len(stage.sizes), self.nodes * stage.neighbourly) for stage in stages]
        self._undealt = [len(stage.sizes) for stage in stages]
        self._unsaved = list(self._undealt)
        self._ready, self._idle = [], list(range(ranks))
        self._arrived, self._read_until, self._written_until = {}, defaultdict(float), defaultdict(float)
        self._events, self._serial, self.now = [], itertools.count(), 0.0
        self._begin_stages()
        while self._events:
            self.now, _, action, arguments = heapq.heappop(self._events)
            action(*arguments)

    def _at(self, time: float, action: Callable, *arguments: object) -> None:
        heapq.heappush(self._events, (time, next(self._serial), action, arguments))

    def _begin_stages(self) -> None:
        for number, stage in enumerate(self.stages):
            if number not in self.began and all(earlier in self.ended for earlier in stage.follows):
                self.began[number] = self.now
                for node in range(self.node_count) if stage.fetches else ():
                    for piece, size in stage.fetches(self.nodes, node).items():
                        self._read(node, piece, size / self.rate)
                if self._undealt[number]:
                    heapq.heappush(self._ready, (stage.turn, len(stage.sizes), number))
                else:
                    self._at(self.now, self._end, number)
        idle, self._idle = sorted(self._idle, key=lambda rank: (rank % NODE_RANKS, rank)), []
        for rank in idle:
            self._take(rank, None)

    def _take(self, rank: int, previous: int | None) -> None:
        if not self._ready:
            self._idle.append(rank)
            return
        number, start = self._ready[0][2], self.now
        stage, task = self.stages[number], self._backlogs[number].take(rank)
        # Without a spare task of this stage, the rank waits for the next round.
        if previous is not None and (previous != number or self._undealt[number] < 2 * self.ranks):
            start += (self.ranks > 1) * self.cluster.round_seconds / 2
        self._undealt[number] -= 1
        if not self._undealt[number]:
            heapq.heappop(self._ready)
        for piece, size in stage.needs(task).items():
            start = max(start, self._read(self.nodes[rank], piece, size / self._link(stage)))
        busy = self.opening * stage.records + stage.seconds[task] / self.cluster.core_speed
        self._at(start + busy, self._write, rank, number, task)

    def _link(self, stage: Stage) -> float:
        """One task has its node's whole link."""
        return NODE_BYTES_PER_SECOND if len(stage.sizes) == 1 else self.rate

    def _read(self, node: int, piece: Hashable, seconds: float) -> float:
        if (node, piece) not in self._arrived:
            until = max(self.now, self._read_until[node]) + seconds * (1 - 1 / self.node_count)
            self._arrived[node, piece] = self._read_until[node] = until
        return self._arrived[node, piece]

    def _write(self, rank: int, number: int, task: int) -> None:
        stage, node = self.stages[number], self.nodes[rank]
        until = max(self.now, self._written_until[node]) + stage.sizes[task] / self._link(stage)
        self._written_until[node] = until
        self._at(until, self._saved, rank, number)

    def _saved(self, rank: int, number: int) -> None:
        stage = self.stages[number]
        self._unsaved[number] -= 1
        if not self._unsaved[number]:
            reading = stage.is_read_by_all * (self.node_count > 1) * stage.sizes.sum() / self.rate
            opening = (stage.is_read_by_all or stage.is_fetched) * self.opening * len(stage.sizes)
            barrier = (self.ranks > 1) * self.cluster.barrier_seconds
            self._at(self.now + barrier + opening + reading, self._end, number)
        self._take(rank, number)

    def _end(self, number: int) -> None:
        stage, self.ended[number] = self.stages[number], self.now
        for node in range(self.node_count * stage.is_fetched):
            self._read(node, stage.name, stage.sizes.sum() / self.rate)
        self._begin_stages()
