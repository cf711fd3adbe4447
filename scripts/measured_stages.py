"""The stages of a thinned run, with the cost of each task and what it reads, for the replay."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from replay import Stage
from thinned_run import THINNED

import ccdca_hpc
from ccdca_hpc.model.matches import sample_blocks
from ccdca_hpc.pairs.tiles import plan_tiles
from ccdca_hpc.runtime import fetching, journal
from ccdca_hpc.runtime.folder import Folder
from ccdca_hpc.runtime.schedule import stretches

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
    plan, blocks = (
        plan_tiles(load(saved["patterns"][0]).patterns.blocks, samples),
        len(sample_blocks(samples)),
    )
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
