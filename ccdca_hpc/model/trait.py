"""A phenotype of the samples."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Trait:
    name: str
    values: NDArray[np.float64]
    """By sample; NaN where unknown."""
    classes: tuple[str, str] | None = None
    """What 0 and 1 stand for, if the trait is binary."""

    @property
    def known(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.values)
