"""Where the result of each finished task lies."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.runtime.journal import Place, Reader, Record

T = TypeVar("T")

Places = NDArray[np.int64]
"""[task, (journal, offset, size)]. An unfinished task has the size 0."""


class TaskResults(Generic[T]):
    """A stage's results by task number, each loaded when it is asked for."""

    def __init__(self, folder: Path, journals: list[str], places: Places) -> None:
        self._reader, self._journals, self._places = Reader(folder), journals, places

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, task: int) -> T:
        return self._reader.load(self._place(task))

    def __iter__(self) -> Iterator[T]:
        return (self[task] for task in range(len(self)))

    def map_ends(self, lengths: list[int]) -> memoryview:
        """So many bytes from the end of each record, side by side."""
        return self._reader.map_ends([self._place(task) for task in range(len(self))], lengths)

    def _place(self, task: int) -> Place:
        journal, offset, size = self._places[task].tolist()
        return Place(self._journals[journal], offset, size)


class Ledger:
    def __init__(self, folder: Path, journals: list[str]) -> None:
        """`journals` are those of this launch's ranks, whose numbers they keep."""
        self._folder, self._journals = folder, journals
        self._recovered: dict[bytes, list[tuple[int, ...]]] = defaultdict(list)
        self._places: dict[bytes, Places] = {}

    def recover(self, file: str, records: Iterable[Record]) -> None:
        for record in records:
            self._recovered[record.stage].append(
                (record.task, len(self._journals), record.offset, record.size)
            )
        self._journals.append(file)

    def places(self, key: bytes, count: int) -> Places:
        """For the caller to complete."""
        if key not in self._places:
            found = np.array(self._recovered.pop(key, []), np.int64).reshape(-1, 4)
            self._places[key] = np.zeros((count, 3), np.int64)
            self._places[key][found[:, 0]] = found[:, 1:]
        return self._places[key]

    def results(self, key: bytes) -> TaskResults:
        return TaskResults(self._folder, self._journals, self._places[key])
