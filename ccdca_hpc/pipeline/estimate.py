"""What a run will cost, from timing a little of its own work on this machine."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from ccdca_hpc.kernels.genome import STRIP, padded
from ccdca_hpc.pairs.tiles import Measure
from ccdca_hpc.pipeline.ancestry import Ancestry
from ccdca_hpc.pipeline.cohort import Cohort
from ccdca_hpc.pipeline.relating import has_dense_matches
from ccdca_hpc.pipeline.screening import screen_measure
from ccdca_hpc.pipeline.searched_share import searched_share
from ccdca_hpc.plm.implicit import MOST_RUNS, ImplicitMatches
from ccdca_hpc.plm.readout import called_alleles
from ccdca_hpc.runtime.progress import duration
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.scoring.coupling import Coupling
from ccdca_hpc.settings.analysis import CCPLM, CCPLM_PAIRS, Settings

PROBE_COLUMNS = 256
PROBE_LOCI = 8192
ITERATIONS = 9
SAMPLE_FLOPS = 2500
"""An iteration's work for each sample besides the product with K, as flops of that product."""
TILE_OVERHEAD = 1.4
"""Preparing sides, reducing tiles and waiting on memory, none of which the probe sees."""
LOCI_PER_PAIR = 1.0
"""Loci that compression keeps for each top pair: from a tenth, in large linked blocks, up to two."""
LONG_SECONDS = 1800


def fitted_share(cohort: Cohort, top_pairs: int | None) -> float:
    return min(1.0, LOCI_PER_PAIR * top_pairs / len(cohort.genotypes)) if top_pairs else 1.0


def fitted_contrasts(cohort: Cohort) -> int:
    return int((cohort.genotypes.planes.alleles[cohort.patterns.loci()] - 1).sum(dtype=np.int64))


def full_run_seconds(
    runner: Runner, cohort: Cohort, ancestry: Ancestry, settings: Settings
) -> dict[str, float]:
    """Core-seconds of the long stages, if every locus is fitted."""
    seconds = dict(runner.lead(lambda: _whole_stages(cohort, ancestry, settings)))
    seconds["screen"] *= searched_share(runner, cohort, ancestry, settings, settings.statistic)
    if seconds["select"] and settings.pairs_asked:
        seconds["select"] *= searched_share(runner, cohort, ancestry, settings, settings.compressor)
    return seconds


def _whole_stages(cohort: Cohort, ancestry: Ancestry, settings: Settings) -> dict[str, float]:
    planes, patterns = cohort.genotypes.planes, cohort.patterns
    typical = int(np.searchsorted([block.stop for block in patterns.blocks], len(patterns) // 2, "right"))
    rows = patterns.blocks[typical]
    columns = slice(rows.start, min(rows.stop, rows.start + PROBE_COLUMNS))
    pairs = TILE_OVERHEAD * len(patterns) ** 2 / 2 / (rows.stop - rows.start) / (columns.stop - columns.start)

    def screen_seconds(statistic: str) -> float:
        screen: Measure = screen_measure(cohort, ancestry, settings, statistic)
        sides = screen.side(rows), screen.side(columns)
        return pairs * _seconds(lambda: screen.tile(*sides))

    depth = int(planes.alleles[patterns.loci(rows)[0]]) - 1

    def any_alpha(block: slice) -> list[np.ndarray]:
        return [
            np.ones((depth, padded(block.stop - block.start) // STRIP, planes.samples, STRIP), np.float32)
        ]

    coupling = Coupling(planes, patterns, called_alleles, any_alpha)
    fitted, partners = coupling.side(columns), coupling.side(rows)
    contrasts = fitted_contrasts(cohort)
    square = np.ones((512, 512), np.float32)
    flop_seconds = _seconds(lambda: square @ square) / (2 * 512**3)
    dense = settings.preset == CCPLM or has_dense_matches(planes.samples)
    product = 2 * planes.samples**2 * flop_seconds if dense else _implicit_product_seconds(cohort, settings)
    return {
        "screen": screen_seconds(settings.statistic),
        "select": screen_seconds(settings.compressor) if settings.compressor != settings.statistic else 0,
        "fit": contrasts * ITERATIONS * (product + planes.samples * SAMPLE_FLOPS * flop_seconds),
        "score": (2 if settings.by_coupling else 3)
        * pairs
        * (contrasts / len(patterns) / depth) ** 2
        * _seconds(lambda: fitted.couplings_to(partners)),
    }


def compressed_seconds(full: dict[str, float], share: float) -> dict[str, float]:
    return {
        "screen": full["screen"],
        "select": full["select"] * (share < 1),
        "fit": share * full["fit"],
        "score": share**2 * full["score"],
    }


def announce(runner: Runner, cohort: Cohort, ancestry: Ancestry, settings: Settings) -> None:
    full = full_run_seconds(runner, cohort, ancestry, settings)
    runner.expected = compressed_seconds(full, fitted_share(cohort, settings.pairs_asked))
    cores = runner.world.size * runner.threads
    seconds = sum(runner.expected.values()) / cores
    message = (
        f"Estimated time from the start, on {cores} core{'s' * (cores > 1)}: {duration(max(seconds, 1))}."
    )
    shorter = sum(compressed_seconds(full, fitted_share(cohort, CCPLM_PAIRS)).values()) / cores
    if seconds > max(LONG_SECONDS, 2 * shorter):
        message += f" With --top-pairs {CCPLM_PAIRS}: {duration(shorter)}, but it would find fewer links."
    runner.say(message)


def _implicit_product_seconds(cohort: Cohort, settings: Settings) -> float:
    """For one vector."""
    loci, samples = cohort.patterns.loci(), cohort.genotypes.planes.samples
    some = cohort.genotypes.planes.take(loci[:: -(-len(loci) // PROBE_LOCI)])
    matrix, strip = ImplicitMatches.of(some, np.ones(len(some))), np.ones((STRIP, samples), np.float32)
    runs = max(1, sum(len(chunk.runs) for chunk in matrix.chunks))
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
