"""What a rank needs of memory, known before any long stage starts."""

from dataclasses import dataclass
from typing import Self

from ccdca_hpc.errors import InputError
from ccdca_hpc.pairs.patterns import BLOCK_CONTRASTS
from ccdca_hpc.pipeline.relating import MARKERS, has_dense_matches
from ccdca_hpc.plm.dual import MOST_EIGENVECTORS
from ccdca_hpc.plm.implicit import MOST_RUNS
from ccdca_hpc.runtime.progress import size
from ccdca_hpc.runtime.resources import memory_per_rank
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.settings.analysis import CCPLM, DEFAULT_ROWS, ScreenSettings, Settings

LIBRARIES = 150 << 20
PLANES_PER_LOCUS = 2.1
RUNS_PER_CALL = 0.025
LOCUS_BYTES = 300
ROW_BYTES = 1000
"""For each row listed: its candidates, its evidence and its text."""


@dataclass(frozen=True)
class Footprint:
    """Peak resident bytes, counting in full the mapped arrays that the ranks of a node share."""

    resident: float
    serial: float
    """The largest serial step."""
    per_thread: float
    genotypes: float
    """Mapped from checkpoints. Where they do not fit, a rank holds only those of its tasks."""

    @classmethod
    def of(cls, samples: int, loci: int, settings: ScreenSettings) -> Self:
        fits, block = isinstance(settings, Settings), min(loci, BLOCK_CONTRASTS)
        shared: float
        relating: float
        if settings.preset == CCPLM or has_dense_matches(samples):
            shared, relating = (1 + fits) * 4 * samples**2, 12 * samples**2
        else:
            markers = (PLANES_PER_LOCUS + 1) * min(loci, MARKERS) * samples / 8
            model = 10 * min(MOST_RUNS, RUNS_PER_CALL * loci * samples) + 12 * MOST_EIGENVECTORS * samples
            shared, relating = markers + fits * model, max(3 * markers, fits * 2 * model)
        rows = max(
            settings.pairs_asked or 0, settings.max_rows if isinstance(settings, Settings) else DEFAULT_ROWS
        )
        return cls(
            LIBRARIES + LOCUS_BYTES * loci + shared,
            max(relating, ROW_BYTES * min(rows, loci * loci / 2)),
            20 * block * block + block * samples * (16 if fits else 4) + 8 * loci,
            (PLANES_PER_LOCUS + 1) * loci * samples / 8,
        )

    def streaming(self, threads: int) -> float:
        """No task runs beside a serial step."""
        return self.resident + max(self.serial, threads * self.per_thread)

    def with_threads(self, threads: int) -> float:
        return self.streaming(1) + (threads - 1) * self.per_thread + self.genotypes


def fit_in_memory(runner: Runner, samples: int, loci: int, settings: ScreenSettings) -> None:
    """Use no more threads than the cap allows, and refuse a job that cannot fit on one."""
    world, footprint = runner.world, Footprint.of(samples, loci, settings)
    cap = runner.execution.memory_bytes() or memory_per_rank(world.ranks_on_node)
    if (least := int(world.exchange([cap]).min())) < (needed := footprint.streaming(1)):
        raise InputError(
            f"{samples:,} samples × {loci:,} loci need about {size(needed)} for each rank, "
            f"but the cap is {size(least)}; ask for {size(1.1 * needed)} (--memory, or SLURM's --mem), "
            "or run fewer ranks on a node, with more threads"
        )
    if is_tight := footprint.with_threads(runner.threads) > cap:
        runner.stream()
    if world.exchange([is_tight]).any():
        runner.overlaps = False
    if footprint.streaming(runner.threads) > cap:
        runner.use_threads(max(1, int((cap - footprint.resident) // footprint.per_thread)))
        runner.say(f"Using {runner.threads} threads for each rank, to stay within {size(cap)}.")
