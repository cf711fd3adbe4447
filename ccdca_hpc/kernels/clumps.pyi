from numpy.typing import NDArray

def assign(
    first: NDArray,
    second: NDArray,
    near: NDArray,
    band_rows: int,
    offsets: NDArray,
    rows: NDArray,
    columns: NDArray,
    links: NDArray,
    clump: NDArray,
) -> None: ...
