"""Time and memory by stage of compressed runs on a simulated population, with either search. Linux only.

python scripts/benchmark_scale.py WORK --samples 3000 --loci 1000000 --pairs 12000 --top-pairs 10000
python scripts/benchmark_scale.py WORK --store pneumo.h5 --command screen
"""

import argparse
import re
import resource
import subprocess
import sys
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np

from ccdca_hpc.errors import InputError
from ccdca_hpc.pipeline.simulate_store import STORE_NAME, simulate_store
from ccdca_hpc.runtime.folder import WORK
from ccdca_hpc.runtime.status import status
from ccdca_hpc.settings.simulate import LargePopulation
from ccdca_hpc.store.results import Table, read_results

SIZES = {"samples": 3000, "loci": 100_000, "pairs": 12_000, "top-pairs": 10_000, "ranks": 2}
GROUPS = {
    "relate": "compare|markers|relatives|groups|clades|trunk|graft|tree",
    "prepare": "import|estimate|filter|tally|arrange|patterns|trace|histories|.*linkage|describe|table",
    "sample": "(screen|select) sample",
    "screen": "screen|aracne",
    "select": "select",
    "fit": "compress|count runs|match all|precondition|fit|convergence",
    "score": "score|rank|couplings",
    "findings": "",
}


def group_of(stage: str) -> str:
    return next(group for group, pattern in GROUPS.items() if re.match(pattern, stage))


def resident_bytes(pid: int) -> list[tuple[int, int]]:
    """For a process and its descendants: all resident memory, and the part that is not mapped from files."""
    try:
        sizes = dict(re.findall(r"(\w+):\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text()))
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        own = 1024 * int(sizes["VmRSS"]), 1024 * int(sizes["RssAnon"])
    except (OSError, KeyError):
        return []
    return [own, *(size for child in children for size in resident_bytes(int(child)))]


def measure(command: list[str], folder: Path) -> None:
    """Memory is sampled, and counts for the stage that began last, which is known to within a second."""
    peaks: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2))
    before, started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.monotonic()
    with subprocess.Popen([*command, "-o", str(folder)], stdout=sys.stderr) as job:
        while job.poll() is None:
            time.sleep(0.25)
            with suppress(InputError, IndexError, OSError):
                group = group_of(latest_stage(folder))
                peaks[group] = np.max([peaks[group], *resident_bytes(job.pid)], 0)
    if job.returncode:
        sys.exit(job.returncode)
    seconds: Counter[str] = Counter()
    for stage in status(folder).stages:
        seconds[group_of(stage.name)] += stage.cpu_seconds
    for group in (group for group in GROUPS if group in seconds):
        resident, private = peaks[group] / 1e9
        print(f"  {group:10}{seconds[group]:9.1f} CPU s {resident:6.2f} GB, {private:.2f} private")
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    print(f"  {'in all':10}{used:9.1f} CPU s, {time.monotonic() - started:.0f} s of wall time")


def latest_stage(folder: Path) -> str:
    return re.findall(r'"name": "([^"]*)"', (folder / WORK / "status.json").read_text())[-1]


def pairs_of(table: Table, count: int | None = None) -> set[tuple[int, int]]:
    return set(zip(table["pos1"][:count].tolist(), table["pos2"][:count].tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--store", type=Path, help="in place of a simulation")
    parser.add_argument("--command", default="run", choices=["run", "screen"])
    parser.add_argument("--memory", default="8G")
    parser.add_argument("--searches", nargs="+", default=["approximate", "exact"])
    for name, default in SIZES.items():
        parser.add_argument("--" + name, type=int, default=default)
    parser.epilog = "Other options go to ccdca."
    options, others = parser.parse_known_args()
    options.work.mkdir(parents=True, exist_ok=True)
    store, planted = options.store or options.work / "data" / STORE_NAME, set()
    if not options.store:
        population = LargePopulation(options.samples, options.loci, options.pairs, seed=1)
        planted = pairs_of(simulate_store(population, store.parent))

    listed = {}
    for search in options.searches:
        print(search, flush=True)
        launch = ["mpiexec", "-n", str(options.ranks), sys.executable, "-m", "ccdca_hpc", options.command]
        choices = (
            f"--top-pairs {options.top_pairs} --search {search} --threads 1 --memory {options.memory}".split()
        )
        measure([*launch, str(store), *choices, *others], options.work / search)
        results = read_results(options.work / search)
        listed[search] = pairs_of(results["correlations"])
        print(f"  {results.summary['loci']:,} loci; {results.provenance.get('searches', '')}")
        for name in {"correlations", "links"} & results.tables.keys() if planted else ():
            found = len(planted & pairs_of(results[name], options.top_pairs))
            print(f"  {found:,} of the top {options.top_pairs:,} {name} are planted", flush=True)
    if len(listed) == 2:
        print(f"true recall {len(listed['exact'] & listed['approximate']) / len(listed['exact']):.4f}")


if __name__ == "__main__":
    main()
