"""Where genotypes come from, and how to read them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ccdca_hpc.settings.option import Options, option

if TYPE_CHECKING:
    from numpy.typing import NDArray


@dataclass(frozen=True)
class Input(Options):
    source: str | Path | NDArray
    """An alignment, a store, or a samples × loci array of letters or of integers (negative where missing)."""

    positions: str | Path | NDArray | None = option(
        None, Path, "The 1-based genome position of each column, one a line.", metavar="FILE"
    )
    genome_length: int | None = option(
        None, int, "Length of the circular chromosome, for distances across its origin.", metavar="BP", low=1
    )
    sample_names: Sequence[str] | None = None
    """For the rows of an array."""
