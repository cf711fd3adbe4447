"""The state of a job, kept in its folder for `ccdca status`."""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from ccdca_hpc.atomic import atomic_path
from ccdca_hpc.errors import InputError
from ccdca_hpc.runtime.folder import Folder
from ccdca_hpc.runtime.journal import scan

FILE_NAME = "status.json"
ERROR_FILE = "part-{}.error"
SAVE_SECONDS = 1.0


@dataclass
class StageStatus:
    name: str
    key: str
    tasks: int
    done: int = 0
    seconds: float = 0.0
    """Wall time in the latest launch. Stages that run side by side share it, as they share the cores."""
    cpu_seconds: float = 0.0
    """Inside tasks, summed over ranks and threads."""
    longest_task_seconds: float = 0.0
    checkpoint_seconds: float = 0.0
    checkpoint_bytes: int = 0
    follows: list[int] = field(default_factory=list)
    """The stages that it waited for, by their places in the list."""
    turn: int = 0
    """Of stages that are ready together, those with the lowest get cores first."""

    def seconds_on(self, cores: int) -> float:
        """The wall time that these tasks would take: they go in waves, and none can be split."""
        waves = -(-self.tasks // cores) / max(1, self.tasks)
        return max(self.longest_task_seconds, waves * (self.cpu_seconds + self.checkpoint_seconds))


@dataclass
class Status:
    state: str = "running"
    """One of running, done, stopped, failed and killed."""
    ranks: int = 1
    threads: int = 1
    stages: list[StageStatus] = field(default_factory=list)
    seconds_left: float | None = None
    last_error: str | None = None
    between_tasks_seconds: float = 0.0
    """CPU time that the first rank spends outside stages, start-up included."""
    barriers: int = 0
    """How often the ranks waited for each other."""
    updated: float = 0.0

    def save(self, folder: Folder, *, now: bool = False) -> None:
        """At most once a second. A status that cannot be saved is no reason to lose a run."""
        if now or time.time() > self.updated + SAVE_SECONDS:
            self.updated = time.time()
            with suppress(OSError):
                partial = folder.work / f"{FILE_NAME}.new"
                partial.write_text(json.dumps(asdict(self)))
                partial.replace(folder.work / FILE_NAME)

    @classmethod
    def read(cls, path: Path) -> Self:
        folder = Folder(path)
        try:
            running = folder.in_use()
            saved = json.loads((folder.work / FILE_NAME).read_bytes())
            status = cls(**saved | {"stages": [StageStatus(**stage) for stage in saved["stages"]]})
        except (FileNotFoundError, NotADirectoryError, ValueError, TypeError, KeyError) as error:
            raise InputError(f"{path}: no run has left its status there; give the folder of -o") from error
        if status.state != "done":
            # Journals know of tasks that ended after the last save, and of those of a job array.
            found = {(r.stage.hex(), r.task) for file in folder.journals() for r in scan(file, verify=False)}
            for stage in (stage for stage in status.stages if stage.key):
                stage.done = sum((stage.key, task) in found for task in range(stage.tasks))
            if running:
                status.state = "running"
            else:
                status.state, status.seconds_left = (
                    "killed" if status.state == "running" else status.state,
                    None,
                )
            for path in folder.work.glob(ERROR_FILE.format("*")):
                with suppress(FileNotFoundError):
                    status.last_error, status.state = path.read_text(), "running" if running else "failed"
        return status


def leave_error(folder: Folder, part: int, message: str) -> None:
    """For a part of a job array, which may not write the status itself."""
    with suppress(OSError), atomic_path(folder.work / ERROR_FILE.format(part)) as partial:
        partial.write_text(message)


def clear_errors(folder: Folder, part: int | str = "*") -> None:
    for path in folder.work.glob(ERROR_FILE.format(part)):
        path.unlink(missing_ok=True)


def status(folder: str | Path) -> Status:
    """The stages, tasks done, time left and last error of the job in a folder. Safe while it runs."""
    return Status.read(Path(folder))
