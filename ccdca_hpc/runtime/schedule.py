"""Deals tasks to ranks as they fall idle, with no coordinator.

In each round all ranks exchange a few counters, and each works out the same deal from them. Tasks run on
threads meanwhile, so nobody computes less for waiting on a round.
"""

import traceback
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.errors import Stopped, describe
from ccdca_hpc.runtime import signals
from ccdca_hpc.runtime.workers import Turn, Workers
from ccdca_hpc.runtime.world import World

T = TypeVar("T")

ROUND_SECONDS = 0.02


class Batch(Generic[T]):
    """Tasks that start in their order or, if `neighbourly`, on a stretch of its own for each node."""

    def __init__(
        self,
        world: World,
        tasks: Sequence[int],
        work: Callable[[int], T],
        turn: Turn = Turn.SHORT,
        neighbourly: bool = False,
    ) -> None:
        self.tasks, self.turn, self.undealt, self._work = tasks, turn, len(tasks), work
        self._backlog = Backlog(len(tasks), world.nodes if neighbourly else np.zeros_like(world.nodes))
        self.results: list[T] = []
        """This rank's."""
        self.started: list[int] = []
        self.finished = np.zeros(world.size, np.int64)
        """By rank, as of the last round."""
        self.running = 0
        """On all ranks, then."""

    def has_ended(self) -> bool:
        return self.finished.sum() == len(self.tasks)

    def take(self, rank: int) -> int:
        self.undealt -= 1
        return self.tasks[self._backlog.take(rank)]

    def run(self, task: int) -> None:
        self.started.append(task)
        self.results.append(self._work(task))


class Scheduler:
    def __init__(self, world: World, workers: Workers) -> None:
        self._world, self._workers = world, workers
        self._batches: list[Batch] = []
        self._has_news = False

    def add(self, batch: Batch, *, on_first_rank: bool = False) -> None:
        self._batches.append(batch)
        self._has_news = True
        if on_first_rank:
            self._give(batch, [0] * batch.undealt)

    def round(self) -> bool:
        """Whether a batch has ended. All ranks raise if a task fails or one is stopped."""
        world, workers, batches = self._world, self._workers, self._batches
        workers.allow(turn := self._turn())
        outcomes, held = workers.collect(0 if self._has_news else ROUND_SECONDS)
        error = next(filter(None, outcomes), None)
        if error is None and signals.stop_requested():
            error = Stopped(f"stopped by {signals.stop_requested()}; the same command resumes")

        # Spare tasks bridge the time to the next round. They run out near the end, so that all finish together.
        due = [batch for batch in batches if batch.turn == turn]
        spare = min(workers.threads + 2 * len(outcomes), sum(b.undealt for b in due) // (2 * world.size))
        wanted = max(0, workers.threads + spare - held)
        progress = [count for batch in batches for count in (len(batch.results), len(batch.started))]
        holding, wanting, failed, *counts = world.exchange([held, wanted, bool(error), *progress]).T
        if failed.any():
            errors = world.gather(error and _portable(error))
            raise error or next(other for other in errors if other)
        for batch, finished, started in zip(batches, counts[::2], counts[1::2], strict=True):
            batch.finished, batch.running = finished, int((started - finished).sum())

        self._batches = [batch for batch in batches if not batch.has_ended()]
        owners = deal(holding, wanting, world.seats).tolist()
        for batch in sorted(due, key=lambda batch: len(batch.tasks)):
            given, owners = owners[: batch.undealt], owners[batch.undealt :]
            self._give(batch, given)
        self._has_news = self._turn() > turn
        workers.allow(self._turn())
        return len(self._batches) < len(batches)

    def _turn(self) -> Turn:
        return min((batch.turn for batch in self._batches if batch.undealt), default=Turn.FILLER)

    def _give(self, batch: Batch, owners: list[int]) -> None:
        for owner in owners:
            task = batch.take(owner)
            if owner == self._world.rank:
                self._workers.give(batch.turn, partial(batch.run, task))


def stretches(count: int, nodes: NDArray[np.int64]) -> list[range]:
    """The tasks on which each node starts, by its share of the ranks."""
    ends = (np.cumsum(np.bincount(nodes)) * count // len(nodes)).tolist()
    return [range(*span) for span in pairwise([0, *ends])]


class Backlog:
    """The tasks that wait, in a stretch for each node. One that runs out takes over half of the longest."""

    def __init__(self, count: int, nodes: NDArray[np.int64]) -> None:
        self._stretches = [deque(stretch) for stretch in stretches(count, nodes)]
        self._nodes = nodes.tolist()

    def take(self, rank: int) -> int:
        own = self._stretches[self._nodes[rank]]
        if not own:
            longest = max(self._stretches, key=len)
            own.extendleft([longest.pop() for _ in range(-(-len(longest) // 2))])
        return own.popleft()


def deal(
    holding: NDArray[np.int64], wanting: NDArray[np.int64], seat: NDArray[np.int64]
) -> NDArray[np.int64]:
    """The rank that gets each of the next tasks: the one that holds fewest, and of those one on each node in turn."""
    ranks = np.repeat(np.arange(len(wanting)), wanting)
    depth = holding[ranks] + np.arange(len(ranks)) - (np.cumsum(wanting) - wanting)[ranks]
    return ranks[np.lexsort((seat[ranks], depth))]


def _portable(error: BaseException) -> BaseException:
    """Pickling drops a traceback, which an unforeseen error needs."""
    return error if describe(error) else RuntimeError("".join(traceback.format_exception(error)))
