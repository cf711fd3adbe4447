"""One chain of a molecular structure."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Chain:
    name: str
    is_protein: bool
    letters: str
    numbers: tuple[str, ...]
    """Of the residues, with their insertion codes."""
    atoms: NDArray[np.float64]
    """[heavy atom, xyz] in Å, residue by residue."""
    starts: NDArray[np.int64]
    """The first atom of each residue, and their end."""
