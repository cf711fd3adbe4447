from numpy.typing import NDArray

def assign(
    first: NDArray,
    second: NDArray,
    near: NDArray,
    offsets: NDArray,
    columns: NDArray,
    links: NDArray,
    clump: NDArray,
) -> None: ...
