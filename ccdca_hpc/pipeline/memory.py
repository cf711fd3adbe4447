"""What a rank needs of memory, known before any long stage starts."""

from dataclasses import dataclass
from typing import Self

from ccdca_hpc.errors import InputError
from ccdca_hpc.pairs.patterns import BLOCK_CONTRASTS
from ccdca_hpc.runtime.progress import size
from ccdca_hpc.runtime.resources import memory_per_rank
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.settings.analysis import DEFAULT_ROWS, ScreenSettings, Settings

LIBRARIES = 150 << 20
PLANES_PER_LOCUS = 2.1
LOCUS_BYTES = 300
ROW_BYTES = 1000
"""For each row listed: its candidates, its evidence and its text."""


@dataclass(frozen=True)
class Footprint:
    """Peak resident bytes, counting in full the mapped arrays that the ranks of a node share."""

    resident: float
    serial: float
    """The largest serial step, which runs while no task does."""
    per_thread: float

    @classmethod
    def of(cls, samples: int, loci: int, settings: ScreenSettings) -> Self:
        fits = isinstance(settings, Settings)
        planes, square, block = (
            PLANES_PER_LOCUS * loci * samples / 8,
            4 * samples**2,
            min(loci, BLOCK_CONTRASTS),
        )
        rows = max(
            settings.pairs_asked or 0, settings.max_rows if isinstance(settings, Settings) else DEFAULT_ROWS
        )
        return cls(
            LIBRARIES + planes + LOCUS_BYTES * loci + (1 + fits) * square,
            max(planes, 3 * square, ROW_BYTES * min(rows, loci * loci / 2)),
            20 * block * block + block * samples * (16 if fits else 2) + 8 * loci,
        )

    def with_threads(self, threads: int) -> float:
        return self.resident + max(self.serial, threads * self.per_thread)


def fit_in_memory(runner: Runner, samples: int, loci: int, settings: ScreenSettings) -> None:
    """Use no more threads than the cap allows, and refuse a job that cannot fit on one."""
    world, footprint = runner.world, Footprint.of(samples, loci, settings)
    cap = runner.execution.memory_bytes() or memory_per_rank(world.ranks_on_node)
    if (least := int(world.exchange([cap]).min())) < (needed := footprint.with_threads(1)):
        raise InputError(
            f"{samples:,} samples × {loci:,} loci need about {size(needed)} for each rank, "
            f"but the cap is {size(least)}; ask for {size(1.1 * needed)} (--memory, or SLURM's --mem), "
            "or run fewer ranks on a node, with more threads"
        )
    if footprint.with_threads(runner.threads) > cap:
        runner.use_threads(max(1, int((cap - footprint.resident) // footprint.per_thread)))
        runner.say(f"Using {runner.threads} threads for each rank, to stay within {size(cap)}.")
