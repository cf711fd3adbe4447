"""What a run will cost, from timing a little of its own work on this machine."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ccdca_hpc.kernels.genome import STRIP, padded
from ccdca_hpc.pairs.tiles import Blocks, Measure, TilePlan, narrowed, plan_tiles
from ccdca_hpc.pipeline.ancestry import Ancestry
from ccdca_hpc.pipeline.cohort import Cohort
from ccdca_hpc.pipeline.relating import has_dense_matches
from ccdca_hpc.pipeline.scoring import link_measure
from ccdca_hpc.pipeline.screening import Screens
from ccdca_hpc.pipeline.searched_share import searched_tiles
from ccdca_hpc.plm.implicit import MOST_RUNS, ImplicitMatches
from ccdca_hpc.plm.readout import called_alleles
from ccdca_hpc.runtime.progress import duration
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.scoring.coupling import Coupling
from ccdca_hpc.settings.analysis import CCPLM, CCPLM_PAIRS, Settings

PROBE_COLUMNS = 256
MOST_PROBES = 8
TASKS_PER_PROBE = 32
PROBE_LOCI = 8192
ITERATIONS = 9
SAMPLE_FLOPS = 2500
"""An iteration's work for each sample besides the product with K, as flops of that product."""
TILE_OVERHEAD = 1.3
"""Preparing sides, reducing tiles and waiting on memory, none of which a probe sees."""
LOCI_PER_PAIR = 1.0
"""Loci that compression keeps for each top pair: from a tenth, in large linked blocks, up to two."""
CALL_SECONDS = 1.1e-8
"""Of the search for short-range pairs."""
ROW_SECONDS = 3e-5
"""For each row listed: merges, findings and outputs. About a third of that is serial."""
LONG_SECONDS = 1800

Probe = Callable[[], float]
"""Gives its part of a stage's core-seconds."""


def fitted_share(cohort: Cohort, top_pairs: int | None) -> float:
    return min(1.0, LOCI_PER_PAIR * top_pairs / len(cohort.genotypes)) if top_pairs else 1.0


def fitted_contrasts(cohort: Cohort) -> int:
    return int((cohort.genotypes.planes.alleles[cohort.patterns.loci()] - 1).sum(dtype=np.int64))


def full_run_seconds(
    runner: Runner, cohort: Cohort, ancestry: Ancestry, settings: Settings, screens: Screens
) -> dict[str, float]:
    """Core-seconds of the long stages, if every locus is fitted."""
    probes: dict[str, list[Probe]] = {"select": []}
    for screen in filter(None, (screens.listing, screens.selecting)):
        probes[screen.name] = _tile_probes(*searched_tiles(screen, ancestry, settings))
    probes["fit"] = [partial(_fit_seconds, cohort, settings)]
    plan = plan_tiles(cohort.patterns.blocks, cohort.genotypes.planes.samples)
    probes["score"] = _tile_probes(link_measure(_any_coupling(cohort), ancestry, settings), plan, 1)
    tasks = [(stage, probe) for stage, some in probes.items() for probe in some]
    seconds = dict.fromkeys(probes, 0.0)
    measured = runner.map("estimate", len(tasks), lambda task: tasks[task][1]())
    for (stage, _), part in zip(tasks, measured, strict=True):
        seconds[stage] += part
    return seconds


def compressed_seconds(full: dict[str, float], share: float) -> dict[str, float]:
    return {
        "screen": full["screen"],
        "select": full["select"],
        "fit": share * full["fit"],
        "score": share**2 * full["score"],
    }


def listed_rows(cohort: Cohort, settings: Settings) -> int:
    return min(max(settings.max_rows, settings.pairs_asked or 0), len(cohort.genotypes) ** 2 // 2)


def closing_seconds(cohort: Cohort, settings: Settings, cores: int) -> float:
    """The wall time of findings and outputs."""
    calls = len(cohort.genotypes.samples) * len(cohort.genotypes)
    return ROW_SECONDS * listed_rows(cohort, settings) * (1 + 2 / cores) / 3 + CALL_SECONDS * calls / cores


def announce(
    runner: Runner, cohort: Cohort, ancestry: Ancestry, settings: Settings, screens: Screens
) -> None:
    full = full_run_seconds(runner, cohort, ancestry, settings, screens)
    expected = compressed_seconds(full, fitted_share(cohort, settings.pairs_asked))
    runner.expected.update(expected)
    cores = runner.world.size * runner.threads
    closing = closing_seconds(cohort, settings, cores)
    seconds = closing + sum(expected.values()) / cores
    message = (
        f"Estimated time from the start, on {cores} core{'s' * (cores > 1)}: {duration(max(seconds, 1))}."
    )
    # The choice of loci is a second screen, about as long as the first.
    selecting = full | {"select": full["select"] or full["screen"]}
    shorter = closing + sum(compressed_seconds(selecting, fitted_share(cohort, CCPLM_PAIRS)).values()) / cores
    if seconds > max(LONG_SECONDS, 2 * shorter):
        message += f" With --top-pairs {CCPLM_PAIRS}: {duration(shorter)}, but it would find fewer links."
    runner.say(message)


def _tile_probes(measure: Measure, plan: TilePlan, share: float) -> list[Probe]:
    tiles, pairs = plan.sample(min(MOST_PROBES, 1 + len(plan) // TASKS_PER_PROBE))

    def probe(tile: Blocks) -> float:
        rows, columns = narrowed(tile, PROBE_COLUMNS)
        sides, cells = (
            (measure.side(rows), measure.side(columns)),
            (rows.stop - rows.start) * (columns.stop - columns.start),
        )
        return TILE_OVERHEAD * share * pairs / len(tiles) / cells * _seconds(lambda: measure.tile(*sides))

    return [partial(probe, tile) for tile in tiles]


def _any_coupling(cohort: Cohort) -> Coupling:
    planes, patterns = cohort.genotypes.planes, cohort.patterns

    def alpha(block: slice) -> list[np.ndarray]:
        contrasts, strips = (
            int(planes.alleles[patterns.loci(block)[0]]) - 1,
            padded(block.stop - block.start) // STRIP,
        )
        return [np.ones((contrasts, 1, planes.samples, STRIP), np.float32)] * strips

    return Coupling(planes, patterns, called_alleles, alpha)


def _fit_seconds(cohort: Cohort, settings: Settings) -> float:
    samples, square = cohort.genotypes.planes.samples, np.ones((512, 512), np.float32)
    flop_seconds = _seconds(lambda: square @ square) / (2 * 512**3)
    dense = settings.preset == CCPLM or has_dense_matches(samples)
    product = 2 * samples**2 * flop_seconds if dense else _implicit_product_seconds(cohort, settings)
    return fitted_contrasts(cohort) * ITERATIONS * (product + samples * SAMPLE_FLOPS * flop_seconds)


def _implicit_product_seconds(cohort: Cohort, settings: Settings) -> float:
    """For one vector."""
    loci, samples = cohort.patterns.loci(), cohort.genotypes.planes.samples
    some = cohort.genotypes.planes.take(loci[:: -(-len(loci) // PROBE_LOCI)])
    matrix, strip = ImplicitMatches.of(some, np.ones(len(some))), np.ones((STRIP, samples), np.float32)
    runs = max(1, sum(len(chunk.runs.runs) for chunk in matrix.chunks))
    growth = len(loci) / len(some)
    return (
        _seconds(lambda: strip @ matrix)
        / STRIP
        * (min(growth, MOST_RUNS / runs) if settings.pairs_asked else growth)
    )


def _seconds(work: Callable[[], Any]) -> float:
    work()
    start = time.thread_time()
    work()
    return time.thread_time() - start
