"""What a job tells of itself as it runs."""

import logging
from contextvars import ContextVar

log = logging.getLogger("ccdca_hpc")


class Progress:
    """Hears from the first rank only. This one passes messages to `logging`; the command line draws bars."""

    def say(self, message: str) -> None:
        log.info("%s", message)

    def advance(self, stage: str, done: int, total: int, seconds: float, seconds_left: float | None) -> None:
        """Called often while a stage runs, which may be beside others, and with done == total at its end."""


listener: ContextVar[Progress | None] = ContextVar("listener", default=None)


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def size(count: float) -> str:
    """Bytes, in the binary units of SLURM and --memory."""
    return f"{count / 2**20:.0f}M" if count < 2**30 else f"{count / 2**30:.1f}G"
