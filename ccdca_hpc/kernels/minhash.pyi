from numpy.typing import NDArray

def first_carriers(
    bits: NDArray,
    rows: NDArray,
    inverted: NDArray,
    sparse: NDArray,
    orders: NDArray,
    ranks: NDArray,
    firsts: NDArray,
) -> None: ...
