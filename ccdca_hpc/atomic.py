"""Files that appear whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PARTIAL = ".partial-"


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yields a temporary name, with the same suffix, that becomes `path` if the block succeeds."""
    partial = path.with_name(f"{PARTIAL}{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        yield partial
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    except OSError as error:
        if error.filename is None or PARTIAL in str(error.filename):
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def move_files(source: Path, folder: Path) -> None:
    """Each file under `source` takes the place of its namesake under `folder`. Other files there stay."""
    for path in sorted(source.rglob("*")):
        target = folder / path.relative_to(source)
        if path.is_dir():
            target.mkdir(exist_ok=True)
        else:
            path.replace(target)
