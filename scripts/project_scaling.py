"""Projects the parallel efficiency of a run on all loci of a large store. Nothing here runs on many ranks.

LARGE is a finished run with --top-pairs and --compress-by mi on that store, and FULL a finished run on all loci
of a smaller one with as many samples. Every stage is taken from LARGE as measured, but for two. The fit is scaled
to all its loci, and the score has FULL's cost for each pair of loci. One rank has one core.
"""

import argparse
import math
from dataclasses import replace
from pathlib import Path

import ccdca_hpc
from ccdca_hpc.pairs.patterns import BLOCK_CONTRASTS
from ccdca_hpc.pairs.tiles import plan_tiles
from ccdca_hpc.pipeline.search import GUESS_SURPLUS
from ccdca_hpc.runtime.runner import MERGE_WIDTH
from ccdca_hpc.runtime.status import StageStatus

STAGE_SECONDS = 0.03
"""Assumed: a round to deal the tasks, and one to learn that they are done."""
RECORD_BYTES = 100
"""What all ranks are told of each task."""
BYTES_PER_SECOND = 2e9
"""Assumed, for messages and for each node's reads and writes."""


def uncompressed(large: Path, full: Path) -> list[StageStatus]:
    about, smaller = (ccdca_hpc.read_results(folder, tables=False).summary for folder in (large, full))
    measured = {stage.name: stage for stage in ccdca_hpc.status(large).stages}
    stages = [
        stage
        for name, stage in measured.items()
        if not name.startswith(("score", "compress")) and name != "fit"
    ]

    fit, more = measured["fit"], about["loci"] / about["fitted_loci"]
    scaled = {name: more * getattr(fit, name) for name in ("cpu_seconds", "checkpoint_bytes")}
    stages.append(replace(fit, tasks=math.ceil(more * fit.tasks), **scaled))

    tiles = sum(s.cpu_seconds for s in ccdca_hpc.status(full).stages if s.name in ("score pilot", "score"))
    tasks = len(plan_tiles([slice(0)] * math.ceil(about["patterns"] / BLOCK_CONTRASTS), about["samples"]))
    stages.append(
        StageStatus("score", "", tasks, cpu_seconds=tiles * (about["patterns"] / smaller["patterns"]) ** 2)
    )
    # The last merge of LARGE takes two full lists; each level of the tree takes all the surplus.
    level = measured["score result"].cpu_seconds * GUESS_SURPLUS / 2
    while tasks > 1:
        tasks = math.ceil(tasks / MERGE_WIDTH)
        stages.append(StageStatus("score merge", "", tasks, cpu_seconds=level))
    return stages


def wall_seconds(stage: StageStatus, ranks: int) -> float:
    # Measured checkpoint times include waiting for a shared core, so bytes stand in for them.
    saved = replace(stage, checkpoint_seconds=stage.checkpoint_bytes / BYTES_PER_SECOND)
    return saved.seconds_on(ranks) + (ranks > 1) * (
        STAGE_SECONDS + stage.tasks * RECORD_BYTES / BYTES_PER_SECOND
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("large", type=Path, metavar="LARGE")
    parser.add_argument("full", type=Path, metavar="FULL")
    args = parser.parse_args()
    stages = uncompressed(args.large, args.full)
    replicated = ccdca_hpc.status(args.large).between_tasks_seconds
    shared = sum(stage.checkpoint_bytes for stage in stages if stage.name in ("patterns", "histories", "fit"))

    def total(ranks: int) -> float:
        return (
            replicated + (ranks > 1) * shared / BYTES_PER_SECOND + sum(wall_seconds(s, ranks) for s in stages)
        )

    print(f"{len(stages)} stages; every node reads {shared / 1e9:.1f} GB; {replicated:.1f} s between tasks")
    for ranks in (1, 16, 64, 256, 1024):
        print(f"{ranks:>5} ranks: {total(ranks):8.1f} s, efficiency {total(1) / ranks / total(ranks):.0%}")
    lost = sorted(((wall_seconds(s, 1024) - wall_seconds(s, 1) / 1024, s.name) for s in stages), reverse=True)
    print(
        "most time lost at 1,024 ranks:", ", ".join(f"{name} {seconds:.1f} s" for seconds, name in lost[:10])
    )


if __name__ == "__main__":
    main()
