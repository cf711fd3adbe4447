"""Times the genome pipeline beside SpydrPick and a plain NumPy solver, in one run.

    python scripts/benchmark.py --alignment snps.fasta.xz --positions snps.pos \
        --spydrpick PATH/SpydrPick --sketch PATH/dual_plm.py

The alignment is a real one of your choice; the Maela-size population is simulated. A peer that is not
given is left out. Times are CPU seconds unless they are called wall times.
"""

import argparse
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.linalg import helmert
from threadpoolctl import threadpool_limits
from xopen import xopen

import ccdca_hpc
from ccdca_hpc.kernels.dispatch import chosen
from ccdca_hpc.pipeline.fitting import PENALTY_PER_LOCUS, TOLERANCE
from ccdca_hpc.pipeline.start import genome_job
from ccdca_hpc.plm.dual import DualProblem
from ccdca_hpc.simulate.population import GENOME_LENGTH, simulate_population

JOBS = ("screen", "pairs", "fit", "real", "compressed", "full", "ranks")
PEER_COLUMNS = 6000
FIT_LOCI = 256


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.cpu:.1f} s CPU, {self.wall:.1f} s wall, {self.megabytes:.0f} MB"


def timed(*line: object, cwd: Path | None = None) -> Cost:
    start = time.perf_counter()
    job = subprocess.Popen(
        list(map(str, line)), cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, code, usage = os.wait4(job.pid, 0)
    if code:
        sys.exit(f"failed: {line}")
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024)


def ours(command: str, given: ccdca_hpc.Input, output: Path, *more: object, ranks: int = 0) -> Cost:
    shutil.rmtree(output, ignore_errors=True)
    launcher = ["mpiexec", "-n", ranks] if ranks else []
    data = [given.source, "--positions", given.positions, "--genome-length", given.genome_length]
    return timed(
        *launcher, sys.executable, "-m", "ccdca_hpc", command, *data, "--threads", 1, "-o", output, *more
    )


def write_maela(folder: Path) -> None:
    """The whole population, and its first columns for a peer that would take hours on all."""
    population = simulate_population(3000, 100_000, 40, seed=1)
    np.savetxt(folder / "maela.pos", population.positions, "%d")
    for name, columns in (("maela", None), ("first", PEER_COLUMNS)):
        with (folder / f"{name}.fasta").open("wb") as fasta:
            for number, row in enumerate(population.letters, 1):
                fasta.write(b">isolate_%d\n%s\n" % (number, row[:columns].tobytes()))


def compare_screens(real: ccdca_hpc.Input, spydrpick: Path | None, folder: Path) -> None:
    cost = ours("screen", real, folder / "out")
    print(f"screen, real alignment, whole command: {cost}")
    if spydrpick:
        with xopen(real.source, "rb") as packed, (folder / "real.fasta").open("wb") as plain:
            shutil.copyfileobj(packed, plain)
        places = "--mapping-list", real.positions, "--genome-size", real.genome_length
        peer = timed(spydrpick, "-t", 1, *places, "real.fasta", cwd=folder)
        print(f"  SpydrPick: {peer}; ratio {peer.cpu / cost.cpu:.0f}")


def compare_pairs(maela: ccdca_hpc.Input, spydrpick: Path | None, folder: Path) -> None:
    def pairs(source: Path) -> float:
        with genome_job("screen", source, folder / source.stem, ccdca_hpc.ScreenSettings(), None) as (
            _,
            cohort,
        ):
            return len(cohort.genotypes) * (len(cohort.genotypes) - 1) / 2

    cost = ours("screen", maela, folder / "out")
    loci = ccdca_hpc.read_results(folder / "out").summary["loci"]
    stages = [stage for stage in ccdca_hpc.status(folder / "out").stages if stage.name.startswith("screen")]
    each = 2e9 * sum(stage.cpu_seconds for stage in stages) / (loci * (loci - 1))
    print(f"screen, Maela size: {each:.1f} ns a pair; whole command {cost}")
    if spydrpick:
        # A given cut-off and given weights leave it little to do but the MI of all pairs.
        weights = ccdca_hpc.read_results(folder / "out")["samples"]
        order = np.argsort([int(name.split("_")[1]) for name in weights["name"]])
        np.savetxt(folder / "weights.txt", weights["weight"][order][None], "%.10f")
        only_mi = "--mi-threshold", 0.6, "--no-aracne", "--sample-weights", "weights.txt"
        peer = (
            1e9
            * timed(spydrpick, "-t", 1, *only_mi, "first.fasta", cwd=folder).cpu
            / pairs(folder / "first.fasta")
        )
        print(f"  SpydrPick, first {PEER_COLUMNS:,} columns: {peer:.0f} ns a pair; ratio {peer / each:.0f}")


def compare_fits(name: str, given: ccdca_hpc.Input, sketch: Path | None, folder: Path) -> None:
    """Both solve for the same biallelic loci, and each is compared with its own fit at a tighter tolerance."""
    with genome_job("run", given, folder / f"fit-{name}", ccdca_hpc.Settings(), None) as (_, cohort):
        planes, matches = cohort.genotypes.planes, cohort.population.matches
    penalty, weights = PENALTY_PER_LOCUS * len(planes), np.ones(planes.samples)
    loci = np.random.default_rng(0).choice(np.flatnonzero(planes.alleles == 2), FIT_LOCI, replace=False)
    states = np.minimum(planes.states(), 2)

    def measure(label: str, fit) -> float:
        start = time.process_time()
        alpha = fit(loci, TOLERANCE)
        seconds = (time.process_time() - start) / FIT_LOCI
        found, exact = alpha[:16], fit(loci[:16], TOLERANCE / 30)
        error, size = (np.einsum("lan,lan->l", a.astype(float) @ matches, a) for a in (found - exact, exact))
        print(
            f"{label}: {1e3 * seconds:.3f} ms a locus; relative error of J at most {np.sqrt(error / size).max():.1e}"
        )
        return seconds

    problem = DualProblem.prepare(matches, weights, penalty / 100, penalty / 2)
    cost = measure(
        f"fit, {name}",
        lambda some, tolerance: helmert(2).T @ problem.fit(states[some], 2, tolerance, 60).alpha,
    )
    if sketch:
        module = importlib.util.module_from_spec(
            spec := importlib.util.spec_from_file_location("sketch", sketch)
        )
        spec.loader.exec_module(module)
        solver = module.DualPLM(states.T, 3, weights, penalty / 100, penalty / 2)
        peer = measure("  the sketch", lambda some, tolerance: solver.fit(some, tolerance, max_iterations=60))
        print(f"  ratio {peer / cost:.1f}")


def describe_stages(output: Path, total: float) -> None:
    status = ccdca_hpc.status(output)
    serial = status.between_tasks_seconds + sum(
        stage.cpu_seconds for stage in status.stages if stage.tasks == 1
    )
    saving = sum(stage.checkpoint_seconds for stage in status.stages)
    print(
        "  "
        + ", ".join(
            f"{stage.name} {stage.cpu_seconds:.1f}" for stage in status.stages if stage.cpu_seconds > 0.25
        )
    )
    print(
        f"  serial steps {serial / total:.1%}, checkpoints {saving / total:.1%}, "
        f"longest task {max(stage.longest_task_seconds for stage in status.stages):.1f} s, "
        f"disk {sum(path.stat().st_size for path in output.rglob('*')) / 2**20:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--alignment", type=Path, required=True)
    parser.add_argument("--positions", type=Path, required=True)
    parser.add_argument("--genome-length", type=int, default=GENOME_LENGTH)
    parser.add_argument("--spydrpick", type=Path)
    parser.add_argument("--sketch", type=Path, help="a module with a class DualPLM")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    parser.add_argument("--folder", type=Path, help="keep the data and the last run here")
    args = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)

    square = np.ones((2048, 2048), np.float32)
    seconds = min(timeit.repeat(lambda: square @ square, timer=time.process_time, number=1, repeat=3))
    print(f"{chosen()} kernels; a float32 matrix product reaches {2 * 2048**3 / seconds / 1e9:.0f} GFLOPS")
    with tempfile.TemporaryDirectory() as temporary:
        folder = (args.folder or Path(temporary)).resolve()
        folder.mkdir(exist_ok=True)
        out = folder / "out"
        real = ccdca_hpc.Input(args.alignment.resolve(), args.positions.resolve(), args.genome_length)
        maela = ccdca_hpc.Input(folder / "maela.fasta", folder / "maela.pos", GENOME_LENGTH)
        with ProcessPoolExecutor(1) as apart:  # a command's peak memory counts that of its parent
            apart.submit(write_maela, folder).result()
        if "screen" in args.jobs:
            compare_screens(real, args.spydrpick, folder)
        if "real" in args.jobs:
            print(f"run, real alignment: {ours('run', real, out)}")
            print(f"  on 2 ranks: {ours('run', real, out, ranks=2)}")
            print(
                f"  on 2 ranks with --top-pairs 30000: {ours('run', real, out, '--top-pairs', 30000, ranks=2)}"
            )
        if "compressed" in args.jobs:
            print(f"run --top-pairs 30000, Maela size: {ours('run', maela, out, '--top-pairs', 30000)}")
        if "full" in args.jobs or "ranks" in args.jobs:
            print(f"run, Maela size: {(one := ours('run', maela, out))}")
            describe_stages(out, one.cpu)
        if "ranks" in args.jobs:
            print(
                f"  on 2 ranks: {(two := ours('run', maela, out, ranks=2))}; ratio {one.wall / two.wall:.2f}"
            )
        if "pairs" in args.jobs:
            compare_pairs(maela, args.spydrpick, folder)
        if "fit" in args.jobs:
            compare_fits("real alignment", real, args.sketch, folder)
            compare_fits("Maela size", maela, args.sketch, folder)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
