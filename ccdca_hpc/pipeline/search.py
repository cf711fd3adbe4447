"""The search of tiles for their best pairs, as tasks."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress

import numpy as np

from ccdca_hpc.pairs.tiles import Measure, TileTask, plan_tiles
from ccdca_hpc.pairs.top import Leaders, TopSearch
from ccdca_hpc.runtime.runner import Runner

PILOT_SHARE = 1 / 16
WAVE_ENDS = 2.0 ** np.arange(-6, 1)
"""As shares of the tasks."""
FEWEST_IN_WAVE = 4
LONG_WAVE = 200
"""Tasks that are worth a job array of their own."""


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
    parts = [_sweep(runner, f"{name} pilot", measure, search, tasks[:split], -np.inf, settings, after)]
    if tasks[split:]:
        parts.append(_sweep(runner, name, measure, search, tasks[split:], parts[0].floor, settings, after))
    return runner.once(f"{name} result", lambda: search.merge(parts), after=[f"{name} pilot"])


def search_bounded_tiles(
    runner: Runner,
    name: str,
    measure: Measure,
    search: TopSearch,
    tasks: list[TileTask],
    ceiling: Callable[[slice, list[slice]], float],
    after: str,
) -> Leaders:
    """Tasks go in waves, highest ceiling first. Rows whose ceiling is under the floor so far are left out."""
    by_row = [[ceiling(rows, task.columns) for rows in task.rows] for task in tasks]
    ceilings = np.array([max(rows) for rows in by_row])
    order, start, found = np.argsort(-ceilings, kind="stable"), 0, search.merge([])
    fewest = FEWEST_IN_WAVE if np.isfinite(ceilings).all() else len(tasks)
    for number, end in enumerate(np.unique(np.ceil(WAVE_ENDS * len(tasks)).clip(fewest).astype(int)), 1):
        wave = [
            TileTask(
                list(compress(tasks[task].rows, np.greater(by_row[task], found.floor))), tasks[task].columns
            )
            for task in order[start:end]
            if ceilings[task] > found.floor
        ]
        if not wave:
            break
        stage = f"{name} wave {number}"
        parts = [
            found,
            _sweep(
                runner, stage, measure, search, wave, found.floor, None, [after], long=len(wave) >= LONG_WAVE
            ),
        ]
        start, after = end, f"{stage} result"
        found = runner.once(after, partial(search.merge, parts), after=[stage])
    return found


def _sweep(
    runner: Runner,
    stage: str,
    measure: Measure,
    search: TopSearch,
    tasks: list[TileTask],
    floor: float,
    settings: object,
    after: Sequence[str],
    *,
    long: bool = True,
) -> Leaders:
    def task(number: int) -> Leaders:
        return search.reduce(tasks[number].tiles(measure, read_ahead=runner.streaming), floor)

    key = settings, search.count, search.long_range.min_distance
    results = runner.map(stage, len(tasks), task, settings=key, after=after, long=long)
    return runner.reduce(stage, results, search.merge)
