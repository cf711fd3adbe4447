"""The one task mechanism. A pipeline is plain code that every rank executes, calling `map` and `once`."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.errors import Stopped
from ccdca_hpc.runtime import fetching, journal
from ccdca_hpc.runtime.folder import Folder
from ccdca_hpc.runtime.keys import stage_key
from ccdca_hpc.runtime.ledger import Ledger, Places, TaskResults
from ccdca_hpc.runtime.monitor import Monitor
from ccdca_hpc.runtime.progress import Progress
from ccdca_hpc.runtime.schedule import Batch, Scheduler, stretches
from ccdca_hpc.runtime.status import StageStatus, Status
from ccdca_hpc.runtime.strands import Strand, Strands
from ccdca_hpc.runtime.workers import Turn, Workers
from ccdca_hpc.runtime.world import World
from ccdca_hpc.settings.execution import MERGE, Execution
from ccdca_hpc.tasks import Team

T = TypeVar("T")

MERGE_WIDTH = 32
NANOSECOND = 1e-9


class PartDone(Stopped):
    """One part of a job array has done its share."""

    exit_code = 0


class ArrayNext(Stopped):
    """The merge of a job array has reached a long stage."""

    exit_code = 76


class Runner:
    """Made by `open_job`."""

    def __init__(
        self, world: World, threads: int, folder: Folder, execution: Execution, progress: Progress
    ) -> None:
        self.world, self.folder, self.execution = world, folder, execution
        self.provenance: dict[str, Any] = {}
        self.status = Status(ranks=world.size, threads=threads)
        self.overlaps = execution.part is None and world.size * threads > 1
        """Whether strands run side by side, on all ranks alike. An array's jobs must meet the stages in one order."""
        self._journal, self._workers = journal.Journal(folder.work), Workers(threads)
        self._progress = progress
        self._ledger = Ledger(folder.work, world.gather(self._journal.name))
        self._scheduler, self._strands = Scheduler(world, self._workers), Strands(self._await_any)
        self._monitor = Monitor(self.status, progress, self._save_status)
        self._left_tasks = 0.0

    @property
    def threads(self) -> int:
        return self._workers.threads

    @property
    def expected(self) -> dict[str, float]:
        """Estimated core-seconds of long stages, by name, for the time left."""
        return self._monitor.expected

    def say(self, message: str) -> None:
        if self.world.rank == 0:
            self._progress.say(message)

    def start(self, steps: Callable[[], T]) -> Strand[T]:
        """Let some steps of the pipeline run beside those that follow. Their long stages only fill idle cores.

        They may share nothing that changes, but can await the `result` of an earlier strand.
        """
        strand = Strand(self._strands, steps)
        if not self.overlaps:
            self._strands.wait(strand.has_ended)
        return strand

    def map(
        self,
        name: str,
        count: int,
        task: Callable[[int], T],
        *,
        settings: object = None,
        after: Sequence[str] | None = None,
        long: bool = False,
        neighbourly: bool = False,
    ) -> TaskResults[T]:
        """Run task(0) … task(count − 1) across ranks and threads, except those saved by an earlier launch.

        Saved results are reused while the input, `settings` and the stages named in `after` (by default all that
        this strand has awaited) stay the same. So `settings` must hold every setting that the tasks read. Results
        may hold arrays, built-in containers and our own dataclasses. A job array shares only `long` stages.
        If tasks with close numbers read the same checkpoints, `neighbourly` keeps them on one node.
        """
        key = self._key(name, count, settings, after)
        stage, places = self._begin(name, key, count), self._ledger.places(key, count)
        pending = np.flatnonzero(places[:, 2] == 0).tolist()
        stage.done = count - len(pending)
        if long:
            stage.turn = Turn.LONG if self._strands.in_main else Turn.FILLER
        if pending:
            if long and self.execution.part == MERGE:
                raise ArrayNext(f"{name}: {len(pending):,} tasks are ready for a job array")
            if part := self.execution.array_part():
                pending = [number for number in pending if long and number % part[1] == part[0]]
            if long:
                self.folder.commit()
            self._run(stage, places, pending, task, neighbourly)
            if part:
                raise PartDone(f"part {self.execution.part} is done")
        return self._ledger.results(key)

    def once(
        self, name: str, step: Callable[[], T], *, settings: object = None, after: Sequence[str] | None = None
    ) -> T:
        """A serial step, saved like any task. Every rank gets its result."""
        return self.map(name, 1, lambda _: step(), settings=settings, after=after)[0]

    def together(self, name: str, step: Callable[[Team], T], *, settings: object = None) -> T:
        """A step that all ranks run in lockstep. Only its result is saved, which must be the same on each."""
        key = self._key(name, 1, settings, None)
        stage, places, started = self._begin(name, key, 1), self._ledger.places(key, 1), time.monotonic()

        def share(count: int, part: Callable[[int], None]) -> None:
            batch = Batch(self.world, range(count), lambda number: _timed(part, number)[1])
            self._monitor.watch(stage, batch, counts=False)
            self._await(batch)
            stage.cpu_seconds += NANOSECOND * self.world.exchange([sum(batch.results)]).sum()

        if places[0, 2]:
            stage.done = 1
        elif self.execution.array_part():
            raise PartDone(f"part {self.execution.part} is done")
        else:
            result = step(Team(share, self.world.add_up))
            self._run(stage, places, [0], lambda _: result, False)
            stage.seconds = time.monotonic() - started
        return self._ledger.results(key)[0]

    def reduce(self, name: str, results: TaskResults[T], merge: Callable[[Iterator[T]], T]) -> T:
        """Merge the results of the stage `name` along a tree whose shape depends only on their number."""
        while len(results) > 1:

            def merge_group(group: int, parts: TaskResults[T] = results) -> T:
                return merge(parts[n] for n in range(len(parts))[group * MERGE_WIDTH :][:MERGE_WIDTH])

            previous, name = name, name + ("+" if "merge" in name else " merge")
            results = self.map(name, -(-len(results) // MERGE_WIDTH), merge_group, after=[previous])
        return results[0]

    def lead(self, step: Callable[[], T], name: str | None = None) -> T:
        """Run a step on the first rank at every launch, and hand its small result to all. A name shows it."""
        batch = Batch(self.world, [0], lambda _: _timed(step))
        if stage := name and self._begin(name, b"", 1):
            self._monitor.watch(stage, batch)
        self._await(batch, on_first_rank=True)
        value, nanoseconds = self.world.broadcast(batch.results)[0]
        if stage:
            stage.cpu_seconds = stage.longest_task_seconds = NANOSECOND * nanoseconds
        else:
            self.status.between_tasks_seconds += NANOSECOND * nanoseconds
        return value

    def publish(self, write: Callable[[Path], object]) -> None:
        """Let `write` make the output files in an empty folder; they replace the earlier ones only if it ends."""
        if self.execution.array_part():
            raise PartDone("no tasks are left")
        self.lead(lambda: self.folder.publish(write), "write")

    def own_stretch(self, count: int) -> range:
        """The tasks of a `neighbourly` stage that this node will start on."""
        return stretches(count, self.world.nodes)[self.world.nodes[self.world.rank]]

    def fetch(self, pieces: Iterable[T], load: Callable[[T], Iterable[NDArray]]) -> None:
        """Read mapped results ahead of the tasks that need them, if other nodes wrote some and memory allows."""
        if self.world.nodes.any() and not self.streaming:
            fetching.fetch(self.world, pieces, load)

    def stream(self) -> None:
        """Hand back the pages of mapped checkpoints after each task, so that they need not fit in memory."""
        self._journal.streaming = True

    @property
    def streaming(self) -> bool:
        return self._journal.streaming

    def use_threads(self, threads: int) -> None:
        self._workers.threads = self.status.threads = threads

    def close(self) -> None:
        """Tasks in flight are left to end by themselves, unsaved."""
        self._workers.close()
        self._strands.close()
        self._journal.close()

    def recover(self, files: list[Path]) -> None:
        """Find the tasks that earlier launches finished. Ranks share the work of checking them."""
        if files:
            batch = Batch(
                self.world, range(len(files)), lambda n: (files[n].name, list(journal.scan(files[n])))
            )
            self._await(batch)
            for found in self.world.gather(batch.results):
                for file, records in found:
                    self._ledger.recover(file, records)

    def _key(self, name: str, count: int, settings: object, after: Sequence[str] | None) -> bytes:
        job, keys = [self.provenance[part] for part in ("version", "fingerprint")], self._strands.past.keys
        keys[name] = stage_key(
            [job, name, count, settings], [keys[one] for one in (keys if after is None else after)]
        )
        return keys[name]

    def _begin(self, name: str, key: bytes, count: int) -> StageStatus:
        past = self._strands.past
        stage = StageStatus(name, key.hex(), count, follows=sorted(past.latest))
        past.latest = {len(self.status.stages)}
        self._monitor.begin(stage)
        return stage

    def _await(self, batch: Batch, *, on_first_rank: bool = False) -> None:
        self._scheduler.add(batch, on_first_rank=on_first_rank)
        self._strands.wait(batch.has_ended)
        self.status.barriers += 1

    def _await_any(self) -> None:
        self.status.between_tasks_seconds += time.thread_time() - self._left_tasks
        has_ended = False
        while not has_ended:
            has_ended = self._scheduler.round()
            if self.world.rank == 0:
                self._monitor.update()
        self._left_tasks = time.thread_time()

    def _save_status(self) -> None:
        if not self.execution.array_part():
            self.status.save(self.folder)

    def _run(
        self,
        stage: StageStatus,
        places: Places,
        pending: list[int],
        task: Callable[[int], object],
        neighbourly: bool,
    ) -> None:
        key = bytes.fromhex(stage.key)

        def work(number: int) -> tuple[int, ...]:
            (result, computing), start = _timed(task, number), time.monotonic_ns()
            record = self._journal.append(key, number, result, NANOSECOND * computing)
            return number, self.world.rank, record.offset, record.size, computing, time.monotonic_ns() - start

        batch = Batch(self.world, pending, work, Turn(stage.turn), neighbourly)
        self._monitor.watch(stage, batch)
        self._await(batch)
        syncing = time.monotonic()
        if batch.results and self.world.size > 1:
            self._journal.sync()
        rows = self.world.exchange_rows(np.array(batch.results, np.int64).reshape(-1, 6), batch.finished)
        places[rows[:, 0]] = rows[:, 1:4]
        sizes, computing, saving = rows[:, 3:].T
        stage.cpu_seconds += NANOSECOND * int(computing.sum())
        stage.longest_task_seconds = NANOSECOND * int(computing.max(initial=0))
        stage.checkpoint_seconds += NANOSECOND * int(saving.sum()) + time.monotonic() - syncing
        stage.checkpoint_bytes += int(sizes.sum())


def _timed(work: Callable[..., T], *arguments: int) -> tuple[T, int]:
    """With its CPU time, in nanoseconds."""
    start = time.thread_time_ns()
    return work(*arguments), time.thread_time_ns() - start
