"""`ccdca report` and `ccdca export`: all from results.h5, with no new fit."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ccdca_hpc.atomic import PARTIAL, move_files
from ccdca_hpc.errors import InputError
from ccdca_hpc.pipeline.annotating import annotation_steps, with_annotation
from ccdca_hpc.pipeline.side_files import read_side_files
from ccdca_hpc.report.contents import loci_of
from ccdca_hpc.report.export import export_files
from ccdca_hpc.report.files import output_pieces, remove_outdated, write_files
from ccdca_hpc.runtime.folder import Folder
from ccdca_hpc.settings.report import ExportSettings, ReportSettings
from ccdca_hpc.store.results import FILE_NAME, Results, read_results, write_results


def write_report(
    results: str | Path,
    output: str | Path | None = None,
    settings: ReportSettings | None = None,
    *,
    annotation: str | Path | None = None,
    overwrite: bool = False,
) -> Results:
    """Write the tables, figures and page of a run again, by default beside its results.h5, which is updated.

    `results` is that file or its folder. A side file or threshold that is not given again stays as it was.
    """
    folder = Path(output) if output else folder_of(Path(results))
    with _held(folder):
        old = _read_run(results)
        alleles = old["loci"]["major"], old["loci"]["minor"]
        samples = old["samples"]["name"].tolist()
        side = read_side_files(
            annotation, settings or ReportSettings(), loci_of(old), lambda: alleles, samples
        )
        new = with_annotation(old, side, (step() for step in annotation_steps(old, side)))
        pieces = output_pieces(new, new.tables)
        if not (overwrite or _holds_run(folder, old)):
            _refuse_existing(folder, [FILE_NAME, *(piece.name for piece in pieces)])
        with _staged(folder) as staging:
            write_results(staging / FILE_NAME, new)
            write_files(staging, ((piece.name, piece.make()) for piece in pieces))
            remove_outdated(folder, pieces)
        return new


def export_results(
    results: str | Path,
    output: str | Path,
    settings: ExportSettings | None = None,
    *,
    overwrite: bool = False,
) -> list[Path]:
    """Write files for other programs, each program's in a folder of its own under `output`. Returns their paths."""
    folder, files = Path(output), export_files(_read_run(results), settings or ExportSettings())
    if not overwrite:
        _refuse_existing(
            folder, [name for name, content in files.items() if _differs(folder / name, content)]
        )
    with _staged(folder) as staging:
        write_files(staging, files.items())
    return [folder / name for name in files]


def folder_of(results: Path) -> Path:
    return results if results.is_dir() else results.parent


def _read_run(path: str | Path) -> Results:
    results = read_results(path)
    if "calls" not in results.tables:
        raise InputError(
            f"{path}: holds results of `ccdca {results.provenance.get('command')}`; give those of `ccdca run`"
        )
    return results


def _holds_run(folder: Path, results: Results) -> bool:
    return (folder / FILE_NAME).exists() and read_results(
        folder, tables=False
    ).provenance == results.provenance


def _differs(path: Path, content: bytes) -> bool:
    return not path.is_file() or path.read_bytes() != content


def _refuse_existing(folder: Path, names: list[str]) -> None:
    for name in names:
        if (folder / name).exists():
            raise InputError(f"{folder / name}: exists; choose another folder, or add --overwrite")


@contextmanager
def _held(path: Path) -> Iterator[None]:
    """Keeps jobs out of a run's folder, or refuses if one is running there."""
    folder = Folder(path)
    if folder.work.is_dir():
        folder.lock(shared=False)
    try:
        yield
    finally:
        folder.unlock()


@contextmanager
def _staged(folder: Path) -> Iterator[Path]:
    """An empty folder, whose files move into `folder` once all of them are whole."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file; give a folder to -o")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=PARTIAL, dir=folder) as staging:
        yield Path(staging)
        move_files(Path(staging), folder)
