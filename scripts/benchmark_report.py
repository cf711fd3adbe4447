"""Times each step that follows the ranking, on the results of a finished run.

python scripts/benchmark_report.py OUT
"""

import argparse
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from ccdca_hpc.pipeline.annotating import annotation_steps, with_annotation
from ccdca_hpc.pipeline.side_files import SideFiles
from ccdca_hpc.report.files import output_pieces, write_files
from ccdca_hpc.store.hdf5 import encode
from ccdca_hpc.store.results import FILE_NAME, datasets, read_results, write_results

T = TypeVar("T")
KINDS = {".html": "page", ".svg": "figures", ".png": "figures", ".tsv": "text tables"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    results, side = read_results(parser.parse_args().results), SideFiles()
    seconds: dict[str, list[float]] = defaultdict(list)

    def timed(name: str, step: Callable[[], T]) -> T:
        start = time.process_time()
        made = step()
        seconds[name].append(time.process_time() - start)
        return made

    made = [timed("annotate", step) for step in annotation_steps(results, side)]
    annotated = timed("between stages", lambda: with_annotation(results, side, made))
    files = [
        (piece.name, timed(KINDS[Path(piece.name).suffix], piece.make))
        for piece in timed("between stages", lambda: output_pieces(annotated, annotated.tables))
    ]
    packed = {
        name: partial(replace, timed("results.h5", partial(encode, values)))
        for name, values in datasets(results.tables).items()
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        timed(
            "write", lambda: (write_files(folder, files), write_results(folder / FILE_NAME, results, packed))
        )
    for name, tasks in seconds.items():
        print(f"{name:<16}{sum(tasks):6.2f} CPU s in {len(tasks):3} tasks; longest {max(tasks):.2f}")


if __name__ == "__main__":
    main()
