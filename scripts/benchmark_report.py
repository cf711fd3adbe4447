"""Times each step that follows the ranking, on the results of a finished run.

python scripts/benchmark_report.py OUT
"""

import argparse
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ccdca_hpc.pipeline.annotating import annotation_tables
from ccdca_hpc.pipeline.side_files import SideFiles
from ccdca_hpc.report.files import output_pieces
from ccdca_hpc.store.results import read_results, write_results

T = TypeVar("T")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    results = read_results(parser.parse_args().results)
    seconds: Counter[str] = Counter()

    def timed(name: str, step: Callable[[], T]) -> T:
        start = time.process_time()
        made = step()
        seconds.update({name: time.process_time() - start})
        return made

    timed("genes and gene pairs (serial)", lambda: annotation_tables(results, SideFiles()))
    with tempfile.TemporaryDirectory() as folder:
        timed("results.h5 (serial)", lambda: write_results(Path(folder) / "results.h5", results))
    for piece in timed("page", lambda: output_pieces(results)):
        timed(
            {".html": "page", ".svg": "figures", ".png": "figures"}.get(Path(piece.name).suffix, "tables"),
            piece.make,
        )
    for name, spent in [*seconds.items(), ("all", seconds.total())]:
        print(f"{name:<32}{spent:6.2f} CPU s")


if __name__ == "__main__":
    main()
