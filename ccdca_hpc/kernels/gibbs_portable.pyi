from numpy.typing import NDArray

def run_chains(
    tables: NDArray,
    firsts: NDArray,
    digit_of: NDArray,
    places: NDArray,
    digits: NDArray,
    states: NDArray,
    generators: NDArray,
    spacing: int,
    planes: NDArray,
) -> None:
    """Advances `states`. Every `spacing` sweeps, planes[listed state, record] gets a bit for each chain."""

def count_pairs(planes: NDArray, rows: NDArray, columns: NDArray, counts: NDArray) -> None:
    """Adds the bits that two planes share to each count. A plane is a multiple of 512 bits, up to 2²⁴."""
