"""What was understood of an input, gathered while it streams by."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.loci import Replicon

CONSTANT = "constant"


@dataclass
class Reading:
    source: str
    format: str = "array"
    ploidy: int = 1
    has_positions: bool = True
    replicons: list[Replicon] = field(default_factory=list)
    """Those met so far. Lengths and topology are settled at the end."""
    declared: dict[str, int | None] = field(default_factory=dict)
    """All sequences that a header names, with their lengths."""
    circular: dict[str, bool] = field(default_factory=dict)
    """Where a file states it."""
    weights: NDArray[np.float64] | None = None
    left_out: dict[str, int] = field(default_factory=dict)
    """Columns or records, by reason."""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def leave_out(self, count: int | np.integer, reason: str) -> None:
        if count:
            self.left_out[reason] = self.left_out.get(reason, 0) + int(count)
