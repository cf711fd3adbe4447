"""A small dense data set: a protein or RNA family, a table of states or a binary raster."""

import hashlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

SYMBOLS = {"protein": "-ACDEFGHIKLMNPQRSTVWY", "dna": "-ACGT", "rna": "-ACGU"}
"""The gap comes first, as in plmc."""


@dataclass(frozen=True, eq=False)
class Family:
    kind: str
    """protein, dna, rna, states or binary."""
    symbols: tuple[str, ...]
    codes: NDArray[np.uint8]
    """[sample, site], as indices into `symbols`."""
    names: tuple[str, ...]
    columns: NDArray[np.int64]
    """Each site's match column, from 1."""
    width: int
    """The match columns of the file, with those that the focus sequence lacks."""
    numbers: NDArray[np.int64]
    """Each site's residue number in the focus sequence; without one, its column."""
    has_unknown: NDArray[np.bool_]
    """By sample: whether letters outside the alphabet, such as X, were read as gaps."""
    focus: int | None = None
    """The row of the focus sequence."""

    @property
    def is_alignment(self) -> bool:
        """Sequences are related by descent, and so need reweighting; samples of a time series do not."""
        return self.kind in SYMBOLS

    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr((self.symbols, self.codes.shape, self.width, self.focus)).encode())
        for array in (self.codes, self.columns, self.numbers, self.has_unknown):
            digest.update(array.tobytes())
        return digest.hexdigest()
