"""A large array whose rows come from many tasks. It is mapped from their checkpoints, so no rank has to join it."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.ragged import spans
from ccdca_hpc.runtime.journal import PAGE, Paged
from ccdca_hpc.runtime.runner import Runner

TASK_BYTES = 1 << 22
MOST_TASKS = 4096
"""Each is a mapping, of which Linux allows a process 65,530."""


def stack_rows(
    runner: Runner,
    name: str,
    shape: tuple[int, int],
    make: Callable[[slice], Sequence[NDArray]],
    after: Sequence[str],
) -> tuple[NDArray[np.uint64], Callable[[], Iterator[NDArray]]]:
    """`make` gives some rows of words, then any columns with an entry for each. The second result joins those.

    Only whole pages can be mapped, so a row that lies in two tasks' pages is made by both.
    """
    row_bytes = 8 * shape[1]
    count = -(-shape[0] * row_bytes // PAGE)
    pages = spans(count, max(TASK_BYTES // PAGE, -(-count // MOST_TASKS)))

    def task(number: int) -> Paged:
        start, stop = PAGE * pages[number].start, PAGE * pages[number].stop
        first, skipped = divmod(start, row_bytes)
        words, *columns = make(slice(first, min(shape[0], -(-stop // row_bytes))))
        own = words.reshape(-1).view(np.uint8)[skipped:][: stop - start]
        if len(own) < stop - start:
            own = np.pad(own, (0, stop - start - len(own)))
        return Paged([column[skipped > 0 :] for column in columns], own)

    results = runner.map(name, len(pages), task, after=after)
    mapped = results.map_ends([PAGE * (span.stop - span.start) for span in pages])
    words = np.frombuffer(mapped, np.uint64, shape[0] * shape[1]).reshape(shape)
    runner.fetch(np.array_split(words.reshape(-1), len(pages)), lambda part: [part])
    return words, lambda: map(np.concatenate, zip(*(result.rest for result in results), strict=True))
