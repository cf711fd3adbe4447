"""The search of all tiles for their best pairs, as tasks."""

from collections.abc import Sequence

import numpy as np

from ccdca_hpc.pairs.tiles import Measure, TileTask, plan_tiles
from ccdca_hpc.pairs.top import Leaders, TopSearch
from ccdca_hpc.runtime.runner import Runner

PILOT_SHARE = 1 / 16


def search_tiles(
    runner: Runner,
    name: str,
    measure: Measure,
    search: TopSearch,
    samples: int,
    *,
    settings: object,
    after: Sequence[str],
) -> Leaders:
    """A pilot share of the tiles gives a floor, so the rest save about 16 K pairs in all, not K each.

    Later stages can name `name + " result"` in their `after`.
    """
    tasks = plan_tiles(search.long_range.patterns.blocks, samples)
    split = int(np.ceil(PILOT_SHARE * len(tasks)))
    key = settings, search.count, search.long_range.min_distance

    def sweep(stage: str, part: list[TileTask], floor: float, after: Sequence[str]) -> Leaders:
        def task(number: int) -> Leaders:
            return search.reduce(part[number].tiles(measure), floor)

        results = runner.map(stage, len(part), task, settings=key, after=after, long=True)
        return runner.reduce(stage, results, search.merge)

    parts = [sweep(f"{name} pilot", tasks[:split], -np.inf, after)]
    if tasks[split:]:
        parts.append(sweep(name, tasks[split:], parts[0].floor, after))
    return runner.once(f"{name} result", lambda: search.merge(parts), after=[f"{name} pilot"])
