"""The search of tiles for their best pairs, as tasks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from ccdca_hpc.pairs.tiles import Measure, TileTask, plan_tiles
from ccdca_hpc.pairs.top import Leaders, TopSearch
from ccdca_hpc.runtime.runner import Runner

PILOT_SHARE = 1 / 16
MOST_PILOT_PAIRS = 20_000_000
"""Each task of a pilot saves the whole count. Beyond this many in all, a guessed floor is tried first."""
GUESS_TILES = 32
GUESS_SURPLUS = 3
FEWEST_GUESS_PAIRS = 3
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
    if split * search.count > MOST_PILOT_PAIRS:
        floor = _guess_floor(runner, f"{name} guess", measure, search, tasks, settings, after)
        found = _sweep(runner, name, measure, search, tasks, floor, settings, after)
        # Only the count-th best pair can raise the floor, so then the guess lost nothing.
        if found.floor > floor:
            runner.once(f"{name} result", tuple, after=[name])
            return found
    parts = [_sweep(runner, f"{name} pilot", measure, search, tasks[:split], -np.inf, settings, after)]
    if tasks[split:]:
        parts.append(_sweep(runner, name, measure, search, tasks[split:], parts[0].floor, settings, after))
    return runner.once(f"{name} result", lambda: search.merge(parts), after=[f"{name} pilot"])


def _guess_floor(
    runner: Runner, stage: str, measure: Measure, search: TopSearch, tasks: list[TileTask], settings: object,
    after: Sequence[str],
) -> float:  # fmt: skip
    """A value that probably leaves a few times the pairs asked for: the median of what single tiles suggest."""
    all_pairs, probes = len(search.long_range.patterns) ** 2 / 2, tasks[:GUESS_TILES]

    def probe(number: int) -> float:
        tile = next(probes[number].tiles(measure))
        share = (tile.rows.stop - tile.rows.start) * (tile.columns.stop - tile.columns.start) / all_pairs
        count = max(FEWEST_GUESS_PAIRS, round(GUESS_SURPLUS * search.count * share))
        return replace(search, count=count, keep_short=False, track_best=False).reduce([tile], -np.inf).floor

    key = settings, search.count, search.long_range.min_distance
    floors = runner.map(stage, len(probes), probe, settings=key, after=after)
    return runner.once(f"{stage} median", lambda: sorted(floors)[len(floors) // 2], after=[stage])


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

    key = settings, search.count, search.long_range.min_distance, floor
    results = runner.map(stage, len(tasks), task, settings=key, after=after, long=long)
    return runner.reduce(stage, results, search.merge)
