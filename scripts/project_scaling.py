"""Projects `ccdca run` on all loci of a large store to many ranks. Nothing here runs on many ranks.

    python scripts/project_scaling.py STORE WORK

The run is made once, in WORK, with its three long stages thinned: see thinned_run.py. Its checkpoints give the CPU
time and result size of every task, and its status what each stage waits for. Those tasks are replayed: see replay.py.
What every rank does between tasks, start-up included, is added in full.

Left out: the start and polling of MPI, the CPU time of file systems, and ranks that slow each other by sharing memory.
"""

import argparse
import timeit
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from replay import NODE_RANKS, Cluster, Replay, Stage
from thinned_run import THINNED, run_thinned

import ccdca_hpc
from ccdca_hpc.model.matches import sample_blocks
from ccdca_hpc.pairs.tiles import plan_tiles
from ccdca_hpc.runtime import fetching, journal
from ccdca_hpc.runtime.folder import Folder
from ccdca_hpc.runtime.schedule import ROUND_SECONDS, Batch, Scheduler, stretches
from ccdca_hpc.runtime.workers import Workers
from ccdca_hpc.runtime.world import World

RANKS = (1, 16, 64, 256, 1024)
CLUSTERS = {
    "as assumed": Cluster(),
    "with cores 1.5 times as fast": Cluster(core_speed=1.5),
    "with rounds twice as long, and 0.5 ms to open a file": Cluster(0.06, 2 * ROUND_SECONDS, 0.0005),
    "with a file system of 8 GB/s": Cluster(bytes_per_second=8e9),
}
SOURCES = {
    "filter": ["import"],
    "hash loci": ["filter"],
    "arrange": ["filter"],
    "couplings of links": ["fit"],
    "write": ["report", "report of correlations"],
}
"""The stages whose results a stage's tasks share out to read."""
JOINING = (
    "patterns",
    "compare samples sum",
    "tree",
    "couplings",
    "linkage",
    "table of loci",
    "short range result",
)
"""Like merges, they share out the stage that they follow."""
GLANCING = {"tally": "filter", "histories": "trace loci", "convergence": "fit"}
"""They load those results too, but read few of their bytes."""
STACKED = ("arrange", "trace loci")
"""Arrays that are read at random. A task is taken to wait for the whole of each that its stage follows."""
WITHOUT_STACKED = ("precondition", "histories")
NEIGHBOURLY = ("score", "compare samples")


def read_stages(path: Path, store_bytes: int = 0) -> list[Stage]:
    listed, folder, records = ccdca_hpc.status(path).stages, Folder(path), defaultdict(dict)
    for file in folder.journals():
        for record in journal.scan(file, verify=False):
            records[record.stage.hex()][record.task] = record
    saved = {stage.name: records[stage.key] for stage in listed}
    written = {name: sum(record.size for record in found.values()) for name, found in saved.items()}
    written["import"], counts = store_bytes, {stage.name: stage.tasks for stage in listed}
    written["write"] = sum(file.stat().st_size for file in path.iterdir())
    load = journal.Reader(folder.work).load
    samples = len(load(saved["tree"][0]).order)
    plan, blocks = plan_tiles(load(saved["patterns"][0])[1].blocks, samples), len(sample_blocks(samples))
    sources = SOURCES | {
        s.name: [listed[s.follows[-1]].name] for s in listed if "merge" in s.name or s.name in JOINING
    }
    shared_out = {*STACKED, *(name for names in sources.values() for name in names)}

    def fit_of(tasks: Iterable[int]) -> dict:
        return {("fit", block.start): written["fit"] / len(plan.blocks) for block in plan.blocks_of(tasks)}

    def fit_ahead(nodes: np.ndarray, node: int) -> dict:
        most = int(fetching.MOST_BYTES / written["fit"] * len(plan.blocks))
        return dict(islice(fit_of(stretches(len(plan), nodes)[node]).items(), most))

    def needs(name: str, tasks: int, stacked: set[str], task: int) -> dict:
        pieces = {array: written[array] for array in sorted(stacked) if name not in WITHOUT_STACKED}
        if name == "score":
            return pieces | fit_of([task])
        if name == "compare samples":
            return {("filter", task // blocks): written["filter"] * blocks / tasks}
        return pieces | {(name, source, task): written[source] / tasks for source in sources.get(name, ())}

    def loaded(name: str) -> float:
        if name == "score":
            blocks_read = np.mean([len(fit_of([task])) for task in range(len(plan))])
            return blocks_read * counts["fit"] / len(plan.blocks)
        if name == "compare samples":
            return counts["filter"] * blocks / counts[name]
        names = [GLANCING[name]] if name in GLANCING else sources.get(name, ())
        return sum(np.ceil(counts[source] / counts[name]) for source in names)

    stages, stacked = [], []
    for stage in listed:
        name, costs = stage.name, [(stage.cpu_seconds, (stage.name == "write") * written["write"])]
        if stage.key:
            costs = [(record.seconds, record.size) for _, record in sorted(records[stage.key].items())]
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
                loaded(name),
                is_read_by_all=bool(stage.key) and name not in shared_out,
                is_fetched=name in STACKED,
                fetches=fit_ahead if name == "score guess" else None,
            )
        )
    return stages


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
