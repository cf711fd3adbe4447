"""The life of a job: join the ranks, take the folder, run, and leave both in order."""

import json
import resource
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from ccdca_hpc.errors import InputError, Stopped, describe
from ccdca_hpc.runtime.folder import Folder
from ccdca_hpc.runtime.keys import plain
from ccdca_hpc.runtime.progress import Progress, listener
from ccdca_hpc.runtime.resources import cores_per_rank
from ccdca_hpc.runtime.runner import ArrayNext, Runner
from ccdca_hpc.runtime.signals import stopping_on_signals
from ccdca_hpc.runtime.status import clear_errors, leave_error
from ccdca_hpc.runtime.world import join_world
from ccdca_hpc.settings.execution import Execution
from ccdca_hpc.version import VERSION


@contextmanager
def open_job(
    output: str | Path,
    command: str,
    fingerprint: Callable[[], str],
    settings: Mapping[str, Any],
    execution: Execution | None = None,
) -> Iterator[Runner]:
    """A runner that resumes the work in `output`, unless that came from other input or settings.

    `fingerprint` hashes the input, on the first rank alone. `settings` maps the names of options to values.
    """
    execution = execution or Execution()
    folder, owner, part = Folder(Path(output)), False, execution.array_part()
    # Each mapped checkpoint holds a file open.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)

    def take_folder(digest: str) -> tuple[dict[str, Any], list[Path]]:
        nonlocal owner
        provenance = {"version": VERSION, "command": command, "fingerprint": digest, "settings": settings}
        provenance = json.loads(json.dumps(provenance, default=plain))
        if part:
            folder.lock(shared=True)
            folder.check(provenance)
            clear_errors(folder, part[0])
        else:
            folder.lock(shared=False)
            folder.adopt(provenance, overwrite=execution.overwrite)
            owner = True
            clear_errors(folder)
            runner.status.save(folder, now=True)
        return provenance, folder.journals()

    # BLAS keeps to one thread, whose order of sums is fixed; tasks are what runs in parallel.
    with stopping_on_signals(), threadpool_limits(1):
        world = join_world()
        threads = execution.threads or cores_per_rank(world.ranks_on_node, world.ranks_on_cores)
        runner = Runner(world, threads, folder, execution, listener.get() or Progress())
        try:
            # Two steps, or a hash that outlives Ctrl-C would go on to lock the folder.
            digest = runner.lead(fingerprint)
            runner.provenance, journals = runner.lead(lambda: take_folder(digest))
            runner.recover(journals)
            yield runner
            runner.status.state, runner.status.seconds_left = "done", 0
        except BaseException as error:
            runner.status.state = "stopped" if isinstance(error, Stopped) else "failed"
            if not isinstance(error, ArrayNext):
                runner.status.last_error = describe(error) or repr(error)
            if part and runner.provenance and not isinstance(error, Stopped):
                leave_error(folder, part[0], f"part {execution.part}: {runner.status.last_error}")
            world.leave(error)
            if owner and isinstance(error, InputError):
                folder.disown()
            raise
        finally:
            runner.close()
            if owner:
                runner.status.save(folder, now=True)
            folder.unlock()
