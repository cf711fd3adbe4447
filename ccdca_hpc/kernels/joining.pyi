from numpy.typing import NDArray

def join_nearest(
    distances: NDArray, unjoined: NDArray, chain: NDArray, sizes: NDArray, joins: NDArray
) -> None: ...
