"""Checks the replay against the real scheduler, with tasks that sleep, so that a few cores can stand for many.

    mpiexec -n 16 python scripts/check_replay.py WORK SCRATCH

WORK is that of project_scaling.py. Each rank gets as many of its tasks as one of 1,024 would. This checks turns
and the waiting for rounds. It cannot check the file system, or how late a round comes on a core that is busy.
"""

import argparse
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

from measured_stages import read_stages
from project_scaling import RANKS
from replay import Cluster, Replay, Stage

from ccdca_hpc import Execution
from ccdca_hpc.runtime.job import open_job
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.runtime.workers import Turn


def share_of(stage: Stage, ranks: int) -> Stage:
    naps = stage.seconds[:: RANKS[-1] // ranks]
    return replace(stage, seconds=naps, sizes=0 * naps, needs=no_reading, fetches=None)


def no_reading(_task: int) -> dict:
    return {}


def sleep_through(runner: Runner, stages: list[Stage]) -> None:
    """The main strand keeps its long stages, and every other gets a strand of its own."""
    awaiting = []

    def run(number: int) -> None:
        stage = stages[number]
        for earlier in stage.follows:
            awaiting[earlier]()
        naps = stage.seconds.tolist()
        runner.map(
            str(number), len(naps), lambda task: time.sleep(naps[task]), long=bool(stage.turn), after=[]
        )

    for number, stage in enumerate(stages):
        if stage.turn == Turn.LONG:
            run(number)
            awaiting.append(lambda: None)
        else:
            awaiting.append(runner.start(partial(run, number)).result)
    for wait in awaiting:
        wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("scratch", type=Path, metavar="SCRATCH")
    args = parser.parse_args()
    execution = Execution(threads=1, overwrite=True)
    with open_job(args.scratch, "sleep", lambda: str(time.time()), {}, execution) as runner:
        ranks = runner.world.size
        stages = runner.lead(lambda: [share_of(stage, ranks) for stage in read_stages(args.work)])
        started = time.monotonic()
        sleep_through(runner, stages)
        seconds = time.monotonic() - started
    if runner.world.rank == 0:
        print(
            f"{ranks} ranks took {seconds:.2f} s; the replay gives {Replay(stages, ranks, Cluster()).now:.2f} s"
        )


if __name__ == "__main__":
    main()
