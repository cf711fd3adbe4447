"""results.h5: named tables and arrays, a summary, and how they were made."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ccdca_hpc.store import hdf5

KIND = "results"
FILE_NAME = "results.h5"

Table = dict[str, NDArray]
"""Arrays by name, in order. In a table of rows they are its columns."""


@dataclass(frozen=True)
class Results:
    """What a command found. `results["links"]["pos1"]` is a column of a table."""

    provenance: dict[str, Any]
    """Version, command, settings and the input's fingerprint."""
    summary: dict[str, Any] = field(default_factory=dict)
    """Counts and estimates, as JSON can hold them."""
    tables: dict[str, Table] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def __getitem__(self, table: str) -> Table:
        return self.tables[table]


def datasets(tables: dict[str, Table]) -> dict[str, NDArray]:
    return {f"{name}/{key}": values for name, table in tables.items() for key, values in table.items()}


def write_results(
    path: Path, results: Results, encoded: Mapping[str, Callable[[], hdf5.Encoded]] | None = None
) -> None:
    """`encoded` gives its `datasets`, if tasks have encoded them."""
    with hdf5.create(path, KIND) as file:
        about = {
            "provenance": results.provenance,
            "summary": results.summary,
            "warnings": results.warnings,
            "tables": {name: list(table) for name, table in results.tables.items()},
        }
        hdf5.write_json(file, "about", about)
        for name, values in datasets(results.tables).items():
            hdf5.write_encoded(file, name, encoded[name]() if encoded else hdf5.encode(values))


def table_names(path: Path) -> list[str]:
    with hdf5.open_to_read(path, KIND) as file:
        return list(hdf5.read_json(file, "about")["tables"])


def read_results(path: str | Path, *, tables: bool = True) -> Results:
    """Read a results.h5, given its path or its folder; without `tables`, only what it says of itself."""
    path = Path(path)
    with hdf5.open_to_read(path / FILE_NAME if path.is_dir() else path, KIND) as file:
        about = hdf5.read_json(file, "about")
        read = {
            name: {column: hdf5.read_array(file[name], column) for column in columns}
            for name, columns in about["tables"].items()
            if tables
        }
        return Results(about["provenance"], about["summary"], read, about["warnings"])
