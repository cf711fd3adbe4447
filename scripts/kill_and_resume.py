"""Kills MPI runs with SIGKILL at random moments, resumes them, and compares them with an undisturbed run.

Each kill is aimed at a randomly chosen stage, so that short stages get as many as long ones.
It hits one rank or all, and each launch has one to three ranks. Linux only.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import ccdca_hpc
from ccdca_hpc.runtime.journal import scan
from ccdca_hpc.simulate.population import GENOME_LENGTH, simulate_population

KILLS_PER_RUN = 10


def launch(store: Path, output: Path, ranks: int) -> subprocess.Popen:
    line = ["mpiexec", "-n", str(ranks), sys.executable, "-m", "ccdca_hpc", "run", store, "-o", output]
    return subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def ranks_of(pid: int) -> list[int]:
    """The processes at the ends of the tree below a launcher."""
    children = []
    with suppress(OSError):
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [rank for child in children for rank in ranks_of(int(child)) or [int(child)]]


def saved_tasks(output: Path) -> int:
    return len({record[:2] for path in output.glob("*/*.tasks") for record in scan(path, verify=False)})


def results_of(output: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in output.glob("*.tsv")}


def kill_once(store: Path, output: Path, after_tasks: int, rng: random.Random) -> bool:
    """False if the run ended first."""
    started = time.time()
    job, state = launch(store, output, rng.randint(1, 3)), output / "ccdca-work/status.json"
    while job.poll() is None and not (state.exists() and state.stat().st_mtime > started):
        time.sleep(0.005)
    while job.poll() is None and saved_tasks(output) < after_tasks:
        time.sleep(0.002)
    time.sleep(rng.uniform(0, 0.02))
    ranks = ranks_of(job.pid)
    for rank in ranks if rng.random() < 0.5 else rng.sample(ranks, min(1, len(ranks))):
        with suppress(ProcessLookupError):
            os.kill(rank, signal.SIGKILL)
    return job.wait(60) != 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--samples", type=int, default=300)
    parser.add_argument("--loci", type=int, default=8000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--folder", type=Path, help="where to keep temporary files")
    args = parser.parse_args()
    rng, hits = random.Random(args.seed), Counter[str]()

    with tempfile.TemporaryDirectory(dir=args.folder) as temporary:
        store, output = Path(temporary) / "snps.h5", Path(temporary) / "out"
        population = simulate_population(args.samples, args.loci, 10, args.seed)
        given = ccdca_hpc.Input(
            population.letters, positions=population.positions, genome_length=GENOME_LENGTH
        )
        ccdca_hpc.import_genotypes(given, store)
        ccdca_hpc.run(store, output)
        expected, stages = results_of(output), ccdca_hpc.status(output).stages
        # Stages overlap, so the moments of each are the places of its tasks in the journal.
        keys = [record.stage.hex() for path in output.glob("*/*.tasks") for record in scan(path)]
        moments = [
            (
                stage.name,
                [place for place, key in enumerate(keys) if key == stage.key] or [len(keys) * bool(number)],
            )
            for number, stage in enumerate(stages)
        ]

        runs = 0
        while hits.total() < args.kills:
            shutil.rmtree(output)
            chosen = rng.sample(moments, min(KILLS_PER_RUN, args.kills - hits.total()))
            for after_tasks, name in sorted((rng.choice(tasks), name) for name, tasks in chosen):
                hits[name] += kill_once(store, output, after_tasks, rng)
            runs += 1
            if launch(store, output, rng.randint(1, 3)).wait() != 0 or results_of(output) != expected:
                sys.exit(f"run {runs} differs from the undisturbed one")

    print(
        f"{hits.total()} kills in {runs} runs, aimed at {len(+hits)} of {len(stages)} stages: all results are equal"
    )


if __name__ == "__main__":
    main()
