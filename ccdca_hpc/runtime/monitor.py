"""Follows the stages in progress, for the status, the progress bars and the time left."""

import time
from collections.abc import Callable

from ccdca_hpc.runtime.progress import Progress
from ccdca_hpc.runtime.schedule import Batch
from ccdca_hpc.runtime.status import StageStatus, Status

TELLING_SHARE = 0.05
"""Of a stage's tasks. Fewer say less about the rest than an estimate does."""


class Monitor:
    def __init__(self, status: Status, progress: Progress, save: Callable[[], None]) -> None:
        self._status, self._progress, self._save = status, progress, save
        self.expected: dict[str, float] = {}
        """Estimated core-seconds of long stages, by name."""
        self._begun: set[str] = set()
        self._watched: list[tuple[StageStatus, Batch, int | None]] = []
        self._since = time.monotonic()

    def begin(self, stage: StageStatus) -> None:
        self._status.stages.append(stage)
        self._begun.add(stage.name)

    def watch(self, stage: StageStatus, batch: Batch, *, counts: bool = True) -> None:
        """Unless it `counts`, the batch holds only some parts of the stage's one task."""
        if not self._watched:
            self._since = time.monotonic()
        self._watched.append((stage, batch, stage.done if counts else None))

    def update(self) -> None:
        """After a round. Until a stage begins, the folder and its status may be another job's."""
        if not self._watched:
            return
        now, status = time.monotonic(), self._status
        shares = [batch.running + 0.01 for _, batch, _ in self._watched]
        cores = status.ranks * status.threads
        all_left = sum(seconds for name, seconds in self.expected.items() if name not in self._begun) / cores
        for (stage, batch, before), share in zip(self._watched, shares, strict=True):
            stage.seconds += (now - self._since) * share / sum(shares)
            if before is None:
                self._progress.advance(stage.name, 0, 1, stage.seconds, None)
                continue
            finished, count = int(batch.finished.sum()), len(batch.tasks)
            stage.done, left = before + finished, None
            if finished < TELLING_SHARE * count and stage.name in self.expected:
                left = self.expected[stage.name] / cores * (count - finished) / stage.tasks
            elif finished:
                left = stage.seconds * (count - finished) / finished
            all_left += left or 0
            if finished or batch.running:
                self._progress.advance(stage.name, stage.done, before + count, stage.seconds, left)
        self._watched, self._since = [entry for entry in self._watched if not entry[1].has_ended()], now
        status.seconds_left = all_left or None
        self._save()
