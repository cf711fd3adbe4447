import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float32]
_Rows = NDArray[np.int64]

def add_rows(offsets: _Rows, members: NDArray[np.uint16], panels: _Floats, out: _Floats) -> None: ...
def to_residuals(
    logits: _Floats, bias: _Floats, calls: _Floats, weights: _Floats, totals: NDArray[np.float64]
) -> float: ...
def subtract_references(
    couplings: _Floats, site_of: _Rows, references: _Rows, centre: _Floats, relative: _Floats, sums: _Floats
) -> float: ...
def finish_gradient(
    sums: _Floats,
    site_of: _Rows,
    references: _Rows,
    centre: _Floats,
    totals: _Floats,
    field_gradient: _Floats,
    couplings: _Floats,
    stiffness: float,
    first_site: int,
    sites: int,
    out: _Floats,
) -> None: ...
def unpack(tiles: _Floats, first: int, panels: _Floats) -> None: ...
def fold(panels: _Floats, first: int, tiles: _Floats) -> None: ...
