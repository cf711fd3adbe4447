"""Projects `ccdca run` on all loci of a large store to many ranks. Nothing here runs on many ranks.

    python scripts/project_scaling.py STORE WORK

The run is made once, in WORK, with its three long stages thinned: see thinned_run.py. Its checkpoints give the CPU
time and result size of every task, and its status what each stage waits for. Those tasks are replayed: see replay.py.
What every rank does between tasks, start-up included, is added in full.

Left out: the start and polling of MPI, the opening of files, and ranks that slow each other by sharing memory.
"""

import argparse
import timeit
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from replay import BARRIER_SECONDS, NODE_RANKS, Replay, Stage
from thinned_run import THINNED, run_thinned

import ccdca_hpc
from ccdca_hpc.model.matches import sample_blocks
from ccdca_hpc.pairs.tiles import plan_tiles
from ccdca_hpc.runtime import journal
from ccdca_hpc.runtime.folder import Folder
from ccdca_hpc.runtime.schedule import ROUND_SECONDS, Batch, Scheduler
from ccdca_hpc.runtime.workers import Turn, Workers
from ccdca_hpc.runtime.world import World

RANKS = (1, 16, 64, 256, 1024)
FILE_SYSTEMS = {"fast": 64e9, "slow": 8e9}
"""Assumed: bytes a second for all nodes together."""
SOURCES = {
    "hash loci": ["filter"],
    "patterns": ["hash loci"],
    "compare samples sum": ["compare samples"],
    "tree": ["compare samples sum"],
    "arrange": ["filter"],
    "couplings of links": ["fit"],
    "couplings": ["couplings of links"],
    "linkage": ["sample linkage"],
    "table of loci": ["describe loci"],
    "short range result": ["short range"],
    "write": ["report", "report of correlations"],
}
"""The stages whose results a stage's tasks share out to read. A merge reads the stage before it."""
STACKED = ("arrange", "trace loci")
"""Arrays that are read at random. A task is taken to wait for the whole of each that its stage follows."""
WITHOUT_STACKED = ("precondition", "histories")
NEIGHBOURLY = ("score", "compare samples")


def read_stages(path: Path) -> list[Stage]:
    listed, folder, records = ccdca_hpc.status(path).stages, Folder(path), defaultdict(dict)
    for file in folder.journals():
        for record in journal.scan(file, verify=False):
            records[record.stage.hex()][record.task] = record
    saved = {stage.name: records[stage.key] for stage in listed}
    written = {name: sum(record.size for record in found.values()) for name, found in saved.items()}
    load = journal.Reader(folder.work).load
    samples = len(load(saved["tree"][0]).order)
    plan, blocks = plan_tiles(load(saved["patterns"][0])[1].blocks, samples), len(sample_blocks(samples))
    sources = SOURCES | {s.name: [listed[s.follows[-1]].name] for s in listed if "merge" in s.name}
    shared_out = {*STACKED, *(name for names in sources.values() for name in names)}

    def needs(name: str, tasks: int, stacked: set[str], task: int) -> dict:
        pieces = {array: written[array] for array in sorted(stacked) if name not in WITHOUT_STACKED}
        if name == "score":
            starts = dict.fromkeys(block.start for tile in plan[task] for block in tile)
            return pieces | {("fit", start): written["fit"] / len(plan.blocks) for start in starts}
        if name == "compare samples":
            return {("filter", task // blocks): written["filter"] * blocks / tasks}
        return pieces | {(name, source, task): written[source] / tasks for source in sources.get(name, ())}

    stages, stacked = [], []
    for stage in listed:
        name, found = stage.name, [records[stage.key][task] for task in range(stage.tasks * bool(stage.key))]
        costs = [(record.seconds, record.size) for record in found] if stage.key else [(stage.cpu_seconds, 0)]
        (seconds, sizes), step = np.array(costs).reshape(-1, 2).T, THINNED.get(name, 1)
        before = set().union(*(stacked[earlier] for earlier in stage.follows))
        stacked.append(before | {name}.intersection(STACKED))
        stages.append(
            Stage(
                name,
                stage.follows,
                stage.turn,
                name in NEIGHBOURLY,
                seconds[np.arange(len(seconds)) // step * step],
                sizes,
                partial(needs, name, stage.tasks, before),
                is_read_by_all=name not in shared_out,
                is_fetched=name in STACKED,
            )
        )
    return stages


def dealing_seconds(ranks: int, tasks: int, seconds: float) -> float:
    """What each rank spends in the real scheduler during a run that long, but for MPI."""
    rounds = int(seconds / ROUND_SECONDS)
    counters = np.zeros((ranks, 5), np.int64)
    counters[1 : 2 + tasks // rounds, 1] = 1  # the ranks that want a task; this one never does
    world = World()
    world.size, world.nodes, world.exchange = ranks, np.arange(ranks) // NODE_RANKS, lambda _: counters
    scheduler = Scheduler(world, Workers(1))
    scheduler.add(Batch(range(tasks + rounds), int, Turn.LONG, world.nodes))
    return timeit.timeit(scheduler.round, number=rounds)


def project(path: Path, timeline: bool) -> None:
    status, stages = ccdca_hpc.status(path), read_stages(path)
    tasks = sum(len(stage.sizes) for stage in stages)
    # Of the latest launch's barriers, those that belong to no stage.
    others = status.barriers - sum(bool(stage.checkpoint_bytes or not stage.key) for stage in status.stages)
    print(f"{len(stages)} stages, {tasks:,} tasks; {status.between_tasks_seconds:.2f} s between tasks")
    for name, file_system in FILE_SYSTEMS.items():
        print(f"a {name} file system")
        seconds = {}
        for ranks in RANKS:
            replay = Replay(stages, ranks, file_system)
            seconds[ranks] = replay.now + status.between_tasks_seconds
            if ranks > 1:
                seconds[ranks] += BARRIER_SECONDS * others + dealing_seconds(ranks, tasks, replay.now)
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
    project(args.work, args.timeline)


if __name__ == "__main__":
    main()
