"""Projects `ccdca run` on all loci of a large store to many ranks. Nothing here runs on many ranks.

    python scripts/project_scaling.py STORE WORK

The run is made once, in WORK, with its three long stages thinned: see thinned_run.py. Its checkpoints give the CPU
time and result size of every task, and its status what each stage waits for. Those tasks are replayed: see replay.py.
What every rank does between tasks, start-up included, is added in full.

Left out: the start and polling of MPI, the CPU time of file systems, and ranks that slow each other by sharing memory.
"""

import argparse
import timeit
from pathlib import Path

import numpy as np
from measured_stages import read_stages
from replay import NODE_RANKS, Cluster, Replay
from thinned_run import run_thinned

import ccdca_hpc
from ccdca_hpc.runtime.schedule import ROUND_SECONDS, Batch, Scheduler
from ccdca_hpc.runtime.workers import Workers
from ccdca_hpc.runtime.world import World

RANKS = (1, 16, 64, 256, 1024)
CLUSTERS = {
    "as assumed": Cluster(),
    "with cores 1.5 times as fast": Cluster(core_speed=1.5),
    "with rounds twice as long, and 0.5 ms to open a file": Cluster(0.06, 2 * ROUND_SECONDS, 0.0005),
    "with a file system of 8 GB/s": Cluster(bytes_per_second=8e9),
}


def dealing_seconds(ranks: int, tasks: int, seconds: float) -> float:
    """What each rank spends in the real scheduler during a run that long, but for MPI."""
    rounds = 1 + int(seconds / ROUND_SECONDS)
    counters = np.zeros((ranks, 5), np.int64)
    counters[1 : 2 + tasks // rounds, 1] = 1  # the ranks that want a task; this one never does
    world = World()
    world.size, world.nodes, world.exchange = ranks, np.arange(ranks) // NODE_RANKS, lambda _: counters
    scheduler = Scheduler(world, Workers(1))
    scheduler.add(Batch(world, range(tasks + rounds), int, neighbourly=True))
    return timeit.timeit(scheduler.round, number=rounds)


def project(store: Path, path: Path, timeline: bool) -> None:
    status, stages = ccdca_hpc.status(path), read_stages(path, store.stat().st_size)
    tasks = sum(len(stage.sizes) for stage in stages)
    # Of the latest launch's barriers, those that belong to no stage.
    others = status.barriers - sum(bool(stage.checkpoint_bytes or not stage.key) for stage in status.stages)
    print(f"{len(stages)} stages, {tasks:,} tasks; {status.between_tasks_seconds:.2f} s between tasks")
    for name, cluster in CLUSTERS.items():
        print(name)
        seconds = {}
        for ranks in RANKS:
            replay = Replay(stages, ranks, cluster)
            seconds[ranks] = replay.now + status.between_tasks_seconds / cluster.core_speed
            if ranks > 1:
                seconds[ranks] += cluster.barrier_seconds * others + dealing_seconds(ranks, tasks, replay.now)
            print(
                f"{ranks:>7} ranks: {seconds[ranks]:7.1f} s, efficiency {seconds[1] / ranks / seconds[ranks]:.1%}"
            )
        for number, began in replay.began.items() if timeline else ():
            work = stages[number].seconds.sum() / ranks
            print(f"{stages[number].name:>32} {began:6.2f} to {replay.ended[number]:5.2f} s; work {work:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("store", type=Path, metavar="STORE")
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("--timeline", action="store_true", help="show each stage on the most ranks")
    args = parser.parse_args()
    run_thinned(args.store, args.work)
    project(args.store, args.work, args.timeline)


if __name__ == "__main__":
    main()
