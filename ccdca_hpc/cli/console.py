"""Progress on standard error: bars on a terminal, plain lines in a log."""

import sys
import time
from typing import Any

import click

from ccdca_hpc.runtime.progress import Progress, duration

QUIET_SECONDS = 0.5
"""A stage that ends sooner is not worth a line."""
LOG_SECONDS = 30


class Console(Progress):
    def __init__(self) -> None:
        self._stage: str | None = None
        self._started = self._logged = 0.0
        self._bar: Any = None

    def say(self, message: str) -> None:
        click.echo(message, err=True)

    def advance(self, stage: str, done: int, total: int, seconds_left: float | None) -> None:
        now = time.monotonic()
        if stage != self._stage:
            self._stage, self._started, self._logged = stage, now, now
        slow = now > self._started + QUIET_SECONDS
        left = "" if seconds_left is None else f", {duration(seconds_left)} left"
        if done == total:
            self.close()
            if slow:
                self.say(f"{stage}: done in {duration(now - self._started)}")
        elif slow and sys.stderr.isatty():
            self._draw(stage, done, total, f"{done:,} of {total:,} tasks{left}")
        elif now > self._logged + LOG_SECONDS:
            self._logged = now
            self.say(f"{stage}: {done:,} of {total:,} tasks{left}")

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = self._stage = None

    def _draw(self, stage: str, done: int, total: int, note: str) -> None:
        if self._bar is None:
            from rich import console, progress

            columns = "{task.description}", progress.BarColumn(), "{task.fields[note]}"
            self._bar = progress.Progress(*columns, console=console.Console(stderr=True), transient=True)
            self._bar.add_task(stage, total=total if total > 1 else None, note=note)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=done, note=note)
