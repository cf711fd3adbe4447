"""Progress on standard error: bars on a terminal, plain lines in a log."""

import sys
from typing import Any

import click

from ccdca_hpc.runtime.progress import Progress, duration

QUIET_SECONDS = 0.5
"""A stage that ends sooner is not worth a line."""
LOG_SECONDS = 30


class Console(Progress):
    def __init__(self) -> None:
        self._logged: dict[str, float] = {}
        self._rows: dict[str, Any] = {}
        self._bars: Any = None

    def say(self, message: str) -> None:
        if self._bars:
            self._bars.console.out(message, highlight=False)
        else:
            click.echo(message, err=True)

    def advance(self, stage: str, done: int, total: int, seconds: float, seconds_left: float | None) -> None:
        slow = seconds > QUIET_SECONDS
        note = f"{done:,} of {total:,} tasks" + (
            "" if seconds_left is None else f", {duration(seconds_left)} left"
        )
        if done == total:
            self._end(stage)
            if slow:
                self.say(f"{stage}: done in {duration(seconds)}")
        elif slow and sys.stderr.isatty():
            self._draw(stage, done, total, note)
        elif seconds > self._logged.get(stage, 0) + LOG_SECONDS:
            self._logged[stage] = seconds
            self.say(f"{stage}: {note}")

    def close(self) -> None:
        if self._bars:
            self._bars.stop()
        self._bars, self._rows = None, {}

    def _end(self, stage: str) -> None:
        self._logged.pop(stage, None)
        if stage in self._rows:
            self._bars.remove_task(self._rows.pop(stage))
        if not self._rows:
            self.close()

    def _draw(self, stage: str, done: int, total: int, note: str) -> None:
        if self._bars is None:
            from rich import console, progress

            columns = "{task.description}", progress.BarColumn(), "{task.fields[note]}"
            self._bars = progress.Progress(*columns, console=console.Console(stderr=True), transient=True)
            self._bars.start()
        if stage not in self._rows:
            self._rows[stage] = self._bars.add_task(stage, total=total if total > 1 else None, note=note)
        self._bars.update(self._rows[stage], completed=done, note=note)
